"""Cuts a circuit into steps. Steps of the same shape will share one C function."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fantosoc.masking.circuit import GADGETS, PRODUCTS, Circuit, Op
from fantosoc.masking.emit.registers import ONES
from fantosoc.support.groups import grouped

# Their constants belong to the step, not to its shape. A refresh's is 0 if it is skipped.
WITH_CONSTANT = (Op.XOR_CONSTANT, Op.REFRESH)

_MIN_PARTS_TO_LOOP = 8  # equal parts outside any box; fewer are quicker as straight code
# On two shares. Spills and hardening may more than double a step, which must still fit 4 KiB.
MAX_STEP_INSTRUCTIONS = 360
_MAX_STRAIGHT_SLOTS = 96  # in a crowded cache, each load of a slot needs several instructions
_CALL_INSTRUCTIONS = 12  # a gadget's call, and the share loop after it


class Assignment(NamedTuple):
    op: Op
    operands: tuple[int, ...]  # an earlier operation's index, or ~n for input n
    constant: int  # 0 for those WITH_CONSTANT


class Shape(NamedTuple):
    inputs: int
    operations: tuple[Assignment, ...]
    outputs: tuple[int, ...]

    def number_of(self, *ops: Op) -> int:
        return sum(operation.op in ops for operation in self.operations)

    def instructions(self, shares: int, flat: bool) -> int:
        """Estimate the length of its code, on a CPU with no rotation."""
        count, pairs = self.number_of, shares * (shares - 1) // 2
        per_share = len(self.operations) - count(*GADGETS) + 2 * count(Op.ROTATE_LEFT)
        per_share += self.inputs + len(self.outputs)
        if not flat:
            return per_share + _CALL_INSTRUCTIONS * count(*GADGETS)
        per_share += 2 * count(Op.OR) - count(Op.XOR_CONSTANT)
        gadgets = count(*PRODUCTS) * (shares**2 + 5 * pairs) + count(Op.REFRESH) * 3 * pairs
        return shares * per_share + gadgets

    @property
    def fits_cache(self) -> bool:
        """Tell whether it does on two shares. With no gadget, it may take a share at a time."""
        return self.instructions(2, flat=self.number_of(*GADGETS) > 0) <= MAX_STEP_INSTRUCTIONS


MOVE = Shape(1, (), (~0,))


class Step(NamedTuple):
    shape: Shape
    name: str
    inputs: tuple[int, ...]  # values of the circuit
    outputs: tuple[int, ...]
    constants: tuple[int, ...]  # one for each operation WITH_CONSTANT


class _Partitioner:
    def __init__(self, circuit: Circuit) -> None:
        self._gates = circuit.gates
        # The last gate that reads each needed value. What a segment hands on is read after all.
        self._last_use = {
            value: len(self._gates) for segment in circuit.segments for value in segment.carried
        }
        for index in reversed(range(len(self._gates))):
            if index in self._last_use:
                for value in self._gates[index].operands:
                    self._last_use.setdefault(value, index)

    def regions(self) -> Iterator[list[int]]:
        """Yield the needed gates, split wherever a segment or a box begins or ends."""
        gates = self._gates
        needed = [index for index in sorted(self._last_use) if gates[index].op is not Op.INPUT]
        for _, group in itertools.groupby(needed, lambda n: (gates[n].segment, gates[n].box)):
            yield list(group)

    def _components(self, region: list[int]) -> list[list[int]]:
        """Find by union-find the sets of gates that a wire or a common operand joins."""
        parents: dict[int, int] = {}

        def root(value: int) -> int:
            while (parent := parents.get(value, value)) != value:
                parents[value] = value = parents.get(parent, parent)
            return value

        for index in region:
            for value in self._gates[index].operands:
                parents[root(value)] = index
        return list(grouped((root(index), index) for index in region).values())

    def _step(self, members: Sequence[int]) -> Step:
        local = {index: position for position, index in enumerate(members)}
        inputs: list[int] = []
        operations, constants = [], []
        for index in members:
            op, operands, constant, _, _, box = self._gates[index]
            for value in operands:
                if value not in local:
                    local[value] = ~len(inputs)
                    inputs.append(value)
            if op in (Op.REFRESH, Op.SKIPPED_REFRESH):
                op, constant = Op.REFRESH, ONES if op is Op.REFRESH else 0
            if op in WITH_CONSTANT:
                constants.append(constant)
                constant = 0
            operations.append(Assignment(op, tuple(map(local.__getitem__, operands)), constant))
        outputs = tuple(index for index in members if self._last_use[index] > members[-1])
        shape = Shape(len(inputs), tuple(operations), tuple(local[index] for index in outputs))
        return Step(shape, box.name if box else "", tuple(inputs), outputs, tuple(constants))

    def steps(self, region: list[int]) -> Iterator[Step]:
        by_shape: dict[Shape, list[tuple[Step, list[int]]]] = defaultdict(list)
        for part in self._components(region):
            step = self._step(part)
            by_shape[step.shape].append((step, part))
        rest: list[int] = []
        for shape, group in by_shape.items():
            repeats = len(group) >= (2 if group[0][0].name else _MIN_PARTS_TO_LOOP)
            if repeats and shape.fits_cache:
                yield from (step for step, _ in group)
            else:
                rest += (index for _, part in group for index in part)
        yield from self._halved(sorted(rest)) if rest else ()

    def _halved(self, members: list[int]) -> list[Step]:
        step = self._step(members)
        if step.shape.fits_cache and len(step.inputs + step.outputs) <= _MAX_STRAIGHT_SLOTS:
            return [step]
        return self._halved(members[: len(members) // 2]) + self._halved(
            members[len(members) // 2 :]
        )


def cut(circuit: Circuit) -> list[list[Step]]:
    """Return the steps of each segment, in order. Gates that nothing reads are left out."""
    partitioner = _Partitioner(circuit)
    segments: list[list[Step]] = [[] for _ in circuit.segments]
    for region in partitioner.regions():
        segments[circuit.gates[region[0]].segment] += partitioner.steps(region)
    return segments
