"""Chooses values for the public inputs that the user left free.

A *condition* is a wire of the control logic that gates or selects a share or a mask. Two values
that give every condition the same waveform steer the design alike, so one of them is enough.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.glitch import dry_run
from fantosoc.commands.leakage.glitch.circuit import ONE, GateKind, GateNetlist, as_set, members
from fantosoc.commands.leakage.glitch.cones import ShareFlow
from fantosoc.commands.leakage.glitch.kernel import ALL_TRACES, FIXED, Words
from fantosoc.commands.leakage.glitch.roles import InputRoles
from fantosoc.errors import Inconclusive

MAX_ENUMERATED_BITS, MAX_VALUES = 12, 1024
_COPIES = 16  # of each enumerated value, so that what follows a share differs in some
_MIN_TRACES, _SAMPLED_TRACES = 4096, 16384
_PLAIN_VALUES = 4  # zeros, ones and random ones, for the bits that are only data
_MAX_ROUNDS, _MAX_SOLVER_TERMS, _SOLVER_MILLISECONDS = 64, 2_000_000, 10_000
_OPERATORS = ("(and {a} {b})", "(or {a} {b})", "(xor {a} {b})", "(ite {select} {b} {a})")

Bits = NDArray[np.uint8]  # by public input and trace
Levels = dict[tuple[int, int], bool]  # by wire and cycle


class Exploration(NamedTuple):
    activity: dry_run.Activity
    values: list[int]
    is_exhaustive: bool  # every other value steers the design as one of these does
    doubt: str = ""


def _candidates(roles: InputRoles, compared: Sequence[int], found: Sequence[int]) -> Bits:
    """Enumerate the compared bits if they are few. Otherwise mix the values that a solver found."""
    source, bits = np.random.default_rng(0), len(roles.public)
    is_few = len(compared) <= MAX_ENUMERATED_BITS
    traces = max(_COPIES << len(compared), _MIN_TRACES) if is_few else _SAMPLED_TRACES
    rows = source.integers(0, 2, (bits, traces), np.uint8)
    for place, wire in enumerate(compared if is_few else ()):
        rows[roles.public.index(wire)] = np.arange(traces) >> place & 1
    if found and not is_few:
        known = np.array([[value >> bit & 1 for value in found] for bit in range(bits)], np.uint8)
        mutates = source.random((bits, traces // 2)) < np.linspace(-0.05, 0.2, traces // 2)
        rows[:, traces // 2 :] = known[:, np.arange(traces // 2) % len(found)] ^ mutates
    rows[:, :2] = 0, 1
    return rows


def _packed(rows: Bits) -> Words:
    return np.packbits(rows, axis=1, bitorder="little").view(np.uint32)


def _conditions(circuit: GateNetlist, data: int) -> list[int]:
    """List the control wires that meet `data`, a set of leaves, in any gate but an XOR."""
    cones, found = circuit.cones, set[int]()
    for kind, a, b, select in circuit.gates:
        if kind == GateKind.MUX and not cones[select] & data:
            found.update([select] if (cones[a] | cones[b]) & data else [])
        elif kind != GateKind.XOR and (cones[a] | cones[b] | cones[select]) & data:
            found.update(wire for wire in (a, b) if wire > ONE and not cones[wire] & data)
    return sorted(found)


def _choose(
    circuit: GateNetlist, roles: InputRoles, rows: Bits, conditions: list[int], cycles: int
) -> tuple[list[int], bool, Levels]:
    """Return the traces to try, whether they have every behaviour, and what no trace changed.

    If the behaviours are too many, each condition still takes both levels in each cycle.
    """
    behaviour, source = np.zeros(rows.shape[1], np.uint64), np.random.default_rng(0)
    cover, seen, stuck = list(range(_PLAIN_VALUES)), set(), Levels()
    for cycle, simulation in enumerate(dry_run.simulate(circuit, roles, _packed(rows), cycles)):
        for wire, words in zip(conditions, simulation.wires(conditions)[:, FIXED], strict=True):
            if not words.any() or (words == ALL_TRACES).all():
                stuck[wire, cycle] = bool(words[0])
            elif (content := hash(words.tobytes())) not in seen:
                seen.add(content)
                levels = np.unpackbits(words.view(np.uint8), bitorder="little")
                behaviour += levels * source.integers(1 << 64, dtype=np.uint64)
                if (levels[cover] == levels[0]).all():
                    cover.append(int((levels != levels[0]).argmax()))
    firsts = np.unique(behaviour, return_index=True)[1].tolist()
    is_complete = len(firsts) <= MAX_VALUES
    return sorted({*firsts, *cover[:_PLAIN_VALUES]}) if is_complete else cover, is_complete, stuck


def _solve(circuit: GateNetlist, roles: InputRoles, stuck: Levels) -> int | None:
    """Find a public value that gives a stuck condition its other level, if there is one."""
    import z3

    wires = circuit.fan_in({wire for wire, _ in stuck})
    cycles = 1 + max(cycle for _, cycle in stuck)
    if len(wires) * cycles > _MAX_SOLVER_TERMS:
        raise Inconclusive("the logic that compares them is too large for the solver")
    terms = [f"(declare-const p{wire} Bool)" for wire in roles.public]
    public, sources = set(roles.public), dict(zip(circuit.registers, circuit.next, strict=True))
    for cycle in range(cycles):  # control is the same for all shares and masks, so they are 0
        high = {ONE, *circuit.initial, *(w for w, level in roles.given_in(cycle).items() if level)}
        for wire in wires:
            if wire >= circuit.leaves:
                kind, *inputs = circuit.gates[wire - circuit.leaves]
                a, b, select = (f"w{earlier}_{cycle}" for earlier in inputs)
                term = _OPERATORS[kind].format(a=a, b=b, select=select)
            elif cycle and wire in sources:
                term = f"w{sources[wire]}_{cycle - 1}"
            else:
                term = f"p{wire}" if wire in public else str(wire in high).lower()
            terms.append(f"(define-fun w{wire}_{cycle} () Bool {term})")
    goals = (
        f"(xor w{wire}_{cycle} {str(level).lower()})" for (wire, cycle), level in stuck.items()
    )
    solver = z3.Solver()
    solver.set(timeout=_SOLVER_MILLISECONDS, ctrl_c=False)
    solver.from_string(f"{' '.join(terms)} (assert (or {' '.join(goals)}))")
    if (answer := solver.check()) == z3.unknown:
        raise Inconclusive("the solver ran out of time on the logic that compares them")
    if answer == z3.unsat:
        return None
    levels = (solver.model()[z3.Bool(f"p{wire}")] for wire in roles.public)
    return sum(z3.is_true(level) << bit for bit, level in enumerate(levels))


def explore(
    circuit: GateNetlist, roles: InputRoles, flow: ShareFlow, cycles: int | None
) -> Exploration:
    """Repeat dry runs until no more turns up, since a new value may wake up more logic."""
    compared, found = list[int](), list[int]()
    inputs = {*range(ONE + 1, circuit.registers.start)} - {*roles.public, *roles.given_in(0)}
    for _ in range(_MAX_ROUNDS):
        rows = _candidates(roles, compared, found)
        activity = dry_run.observe(circuit, roles, flow, _packed(rows), cycles)
        if not roles.public:
            return Exploration(activity, [], is_exhaustive=True)
        conditions = _conditions(circuit, as_set(inputs | activity.data))
        if more := {*circuit.fan_in(conditions)} & {*roles.public} - {*compared}:
            compared += sorted(more)
            continue
        traces, is_complete, stuck = _choose(circuit, roles, rows, conditions, activity.cycles)
        values = list(dict.fromkeys(as_set(rows[:, t].nonzero()[0].tolist()) for t in traces))
        is_few = len(compared) <= MAX_ENUMERATED_BITS
        try:
            if is_few or not stuck or (value := _solve(circuit, roles, stuck)) is None:
                return Exploration(activity, values, is_few and is_complete)
        except Inconclusive as problem:
            return Exploration(activity, values, False, str(problem))
        found.append(value)
    return Exploration(activity, values, False, f"over {len(found)} rare values steer the design")


def describe(circuit: GateNetlist, roles: InputRoles, value: int | None) -> list[str]:
    """Spell a value port by port, as `--public` takes it. Bits with other roles show as 0."""
    if value is None:
        return []
    high = {roles.public[bit] for bit in members(value)}
    return [
        f"{name}={sum((wire in high) << bit for bit, wire in enumerate(port.values())):#x}"
        for name, port in circuit.inputs.items()
        if not {*port.values()}.isdisjoint(roles.public)
    ]
