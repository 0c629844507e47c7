"""Writes the C function for one shape: gadgets, with fused share loops between them."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from fantosoc.masking.circuit import GADGETS, Op
from fantosoc.masking.emit.registers import ONES, REGISTER_BITS
from fantosoc.masking.emit.routines import MaskedRoutine
from fantosoc.masking.emit.steps import MAX_STEP_INSTRUCTIONS, WITH_CONSTANT, Assignment, Shape

_BLIND = "const uint32_t blind = BLIND(work);"
_GADGETS = {Op.AND: "step_and", Op.OR: "step_or", Op.REFRESH: "step_refresh"}
_EXPRESSIONS = {
    Op.XOR: "{a} ^ {b}",
    Op.AND_CONSTANT: "{a} & 0x{constant:08x}u",
    Op.ROTATE_LEFT: "{a} << {constant} | {a} >> {rest}",
    Op.SHIFT_LEFT: "{a} << {constant}",
    Op.SHIFT_RIGHT: "{a} >> {constant}",
}


def identifier(name: str) -> str:
    """Whatever the name, nothing but an identifier reaches the C."""
    cleaned = re.sub(r"[^A-Za-z0-9_]", "_", name)
    return cleaned if cleaned[:1].isalpha() else f"circuit_{cleaned}"


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _phases(shape: Shape) -> tuple[list[int], int]:
    """Schedule share loops in even phases and gadgets in odd ones, other work in the last."""
    operations = shape.operations
    phases: list[int] = []
    for op, operands, _ in operations:
        earliest = max((phases[value] for value in operands if value >= 0), default=0)
        phases.append(earliest + (earliest % 2 != (op in GADGETS)))
    last = max(phases, default=0)
    last += last % 2
    feeds_gadget: set[int] = set()
    for index in reversed(range(len(operations))):
        if operations[index].op in GADGETS or index in feeds_gadget:
            feeds_gadget.update(operations[index].operands)
        else:
            phases[index] = last
    return phases, last


class _Shifts(NamedTuple):
    """Two shifts make a rotation, or half of a wider one that joins two registers."""

    value: int
    parts: tuple[int, ...]  # the operations that make it
    left: Assignment
    right: Assignment


def _shifts_into_xors(shape: Shape, shared: Container[int]) -> dict[int, _Shifts]:
    """Find each XOR that is the only reader of a pair of shifts, in their own share loop."""
    reads = Counter(value for operation in shape.operations for value in operation.operands)
    reads.update(shape.outputs)
    candidates: dict[int, _Shifts] = {}
    found: dict[int, _Shifts] = {}
    private: dict[int, Assignment] = {}
    for index, operation in enumerate(shape.operations):
        op, operands, distance = operation
        if op is Op.XOR and (fusable := [value for value in operands if value in candidates]):
            found[index] = candidates[fusable[-1]]
        if reads[index] != 1 or index in shared:
            continue
        private[index] = operation
        terms = {private[value].op: private[value] for value in operands if value in private}
        if op is Op.ROTATE_LEFT:
            wrapped = operation._replace(constant=REGISTER_BITS - distance)
            candidates[index] = _Shifts(index, (index,), operation, wrapped)
        elif op is Op.XOR and terms.keys() == {Op.SHIFT_LEFT, Op.SHIFT_RIGHT}:
            pair = (terms[Op.SHIFT_LEFT], terms[Op.SHIFT_RIGHT])
            candidates[index] = _Shifts(index, (index, *operands), *pair)
    return found


class _RoutineWriter:
    def __init__(self, routine: MaskedRoutine) -> None:
        self._routine, self._operations = routine, routine.shape.operations
        self._phases, self._last = _phases(routine.shape)
        ops = [operation.op for operation in self._operations]
        # Only these need all their shares at once; the others are scalars inside one loop.
        self._arrays = {index for index, op in enumerate(ops) if op in GADGETS}
        for phase, operation in zip(self._phases, self._operations, strict=True):
            self._arrays |= self._made_outside(phase, operation.operands)
        self._arrays |= self._made_outside(self._last, routine.shape.outputs)
        with_constant = [index for index, op in enumerate(ops) if op in WITH_CONSTANT]
        self._constants = dict(zip(with_constant, routine.constants, strict=True))
        self._fused = _shifts_into_xors(routine.shape, self._arrays)

    def _made_outside(self, phase: int, values: Iterable[int]) -> set[int]:
        return {value for value in values if value >= 0 and self._phases[value] != phase}

    def _whole(self, value: int) -> str:
        return f"OPERAND(in{~value})" if value < 0 else f"v{value}"

    def _share(self, value: int) -> str:
        if value < 0:
            return f"SHARE(in{~value}, i)"
        return self._whole(value) + ("[i]" if value in self._arrays else "")

    def _constant(self, index: int) -> str:
        fixed = self._constants[index]
        return f"c{index}" if fixed is None else "ALL_ONES" if fixed == ONES else f"0x{fixed:x}u"

    def _expression(self, index: int) -> str:
        op, operands, constant = self._operations[index]
        a, b = self._share(operands[0]), self._share(operands[-1])
        if shifts := self._fused.get(index):
            terms = (f"{self._share(shift.operands[0])}, {shift.constant}" for shift in shifts[2:])
            return f"XOR_SHIFTED({b if operands[0] == shifts.value else a}, {', '.join(terms)})"
        if op is Op.XOR_CONSTANT:
            return a if self._constants[index] == 0 else f"{a} ^ ({self._constant(index)} & first)"
        return _EXPRESSIONS[op].format(a=a, b=b, constant=constant, rest=REGISTER_BITS - constant)

    def _gadget(self, index: int) -> str:
        op, operands, _ = self._operations[index]
        arguments = [self._whole(value) for value in (index, *operands)]
        arguments += [self._constant(index)] if op is Op.REFRESH else []
        return f"{_GADGETS[op]}(flat, {', '.join(arguments)}, masks);"

    def _share_loop(self, members: list[int], phase: int) -> list[str]:
        absorbed = {part for shifts in self._fused.values() for part in shifts.parts}
        lines = [
            f"{'' if index in self._arrays else 'const uint32_t '}{self._share(index)} = "
            f"{self._expression(index)};"
            for index in members
            if index not in absorbed
        ]
        if phase == self._last:
            outputs = enumerate(self._routine.shape.outputs)
            lines += (
                f"SET_SHARE(out{number}, i, {self._share(value)});" for number, value in outputs
            )
        return ["STEP_SHARES(i, first, flat) {", *indented(lines), "}"] if lines else []

    def _declarations(self) -> Iterator[str]:
        inputs = self._routine.shape.inputs
        for number, (column, offset) in enumerate(self._routine.addresses):
            base = "work" if column is None else f"slots_from(work, at[{column}])"
            if number < inputs:
                yield f"const uint32_t *in{number} = SLOT({base}, {offset});"
            else:
                yield f"uint32_t *out{number - inputs} = SLOT({base}, {offset});"
        varying = [index for index, fixed in self._constants.items() if fixed is None]
        for number, index in enumerate(varying):
            yield f"const uint32_t c{index} = (uint32_t)constants[{number}];"
        yield from (f"shared_word v{index};" for index in sorted(self._arrays))

    def body(self) -> Iterator[str]:
        yield from self._declarations()
        members = defaultdict(list)
        for index, phase in enumerate(self._phases):
            members[phase].append(index)
        for phase in range(self._last + 1):
            if phase % 2:
                yield from map(self._gadget, members[phase])
            else:
                yield from self._share_loop(members[phase], phase)


def _parameters(routine: MaskedRoutine) -> dict[str, str]:
    return {
        "work": "uint32_t *",
        **({"at": "const slot *", "entries": "uint32_t "} if routine.columns else {}),
        **({"constants": "const constant *"} if None in routine.constants else {}),
        **({"masks": "mask_supply *"} if routine.shape.number_of(*GADGETS) else {}),
    }


def call(routine: MaskedRoutine, table: str, rows: int, offset: int) -> str:
    """Write a call of the routine. `offset` counts from the constants of the stage."""
    entries = str(rows * len(routine.columns))
    special = {"at": table, "entries": entries, "constants": f"constants + {offset}"}
    arguments = (special.get(name, name) for name in _parameters(routine))
    text = f"{identifier(routine.name)}({', '.join(arguments)})"
    gadgets = rows * routine.shape.number_of(*GADGETS)
    return f"WITH_MASKS({gadgets}, {text});" if gadgets else f"{text};"


def definition(routine: MaskedRoutine) -> list[str]:
    body = list(_RoutineWriter(routine).body())
    if routine.columns:
        if varying := routine.constants.count(None):
            body.append(f"constants += {varying};")
        body = [f"STEP_ROWS(at, entries, {len(routine.columns)}) {{", *indented(body), "}"]
    parameters = ", ".join(kind + name for name, kind in _parameters(routine).items())
    linkage = "INLINED_STEP" if routine.call_sites == 1 else "NEVER_INLINE"
    fits = int(routine.shape.instructions(2, flat=True) <= MAX_STEP_INSTRUCTIONS)
    # A called gadget would find its two shares side by side in memory, and a miss would join them.
    flat_on_two = "1" if routine.shape.number_of(*GADGETS) else "HAS_STEP_WINDOWS"
    flat = f"SHARES == 2 && {flat_on_two} ? {fits} : SHARES <= {routine.flat_shares}"
    return [
        f"{linkage} void {identifier(routine.name)}({parameters})",
        "{",
        *indented(
            [
                f"enum {{ flat = {flat} }};",
                "MASKED_STEP_OPEN();",
                _BLIND,
                *body,
                "MASKED_STEP_CLOSE();",
            ]
        ),
        "}",
    ]
