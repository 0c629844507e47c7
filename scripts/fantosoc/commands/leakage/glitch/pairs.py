"""Reduces the second order to the first, with one more output for each pair of probes.

The two probes may be in different cycles, so chains of registers keep what each leaf held before.
"""

import functools
import itertools
import operator
from dataclasses import replace

from fantosoc.commands.leakage.glitch.circuit import GateKind, GateNetlist, LogicGate, members

MAX_PAIRS, MAX_PAIR_CYCLES = 100_000, 2_000_000


def _earlier(name: str, lag: int) -> str:
    return f"{name} (cycle -{lag})" if lag else name


def with_pairs(circuit: GateNetlist, cycles: int) -> tuple[GateNetlist, int]:
    """Return the larger circuit, and how many pairs it leaves out: those furthest apart in time."""
    cones, label, leaves = circuit.cones, circuit.label, circuit.leaves
    roots = {cones[wire]: wire for wire in (*circuit.next, *circuit.outputs) if cones[wire]}
    widest = [
        wire
        for cone, wire in roots.items()
        if not any(cone & other == cone != other for other in roots)
    ]
    every_pair = itertools.chain(
        ((0, *pair) for pair in itertools.combinations(widest, 2)),
        itertools.product(range(1, cycles), widest, widest),
    )
    pairs = list(itertools.islice(every_pair, min(MAX_PAIRS, MAX_PAIR_CYCLES // cycles)))
    left_out = len(widest) * (len(widest) - 1) // 2 + (cycles - 1) * len(widest) ** 2 - len(pairs)

    lags = range(1, 1 + max((lag for lag, _, _ in pairs), default=0))
    watched = members(functools.reduce(operator.or_, roots, 0))
    copies = list(itertools.product(lags, watched))
    delayed = {copy: wire for wire, copy in enumerate(copies, circuit.leaves)}

    def moved(wire: int) -> int:
        return wire + len(copies) if wire >= circuit.leaves else wire

    gates = [LogicGate(kind, *map(moved, inputs)) for kind, *inputs in circuit.gates]
    names, places = list(circuit.names), list(circuit.places)
    names[leaves:leaves] = [_earlier(label(leaf), lag) for lag, leaf in copies]
    places[leaves:leaves] = [circuit.places[leaf] for _, leaf in copies]

    def join(first: int, second: int, name: str = "", place: str = "") -> int:
        gates.append(LogicGate(GateKind.XOR, first, second))
        names.append(name)
        places.append(place)
        return len(names) - 1

    @functools.cache
    def probe(wire: int, lag: int) -> int:
        if not lag:
            return moved(wire)
        return functools.reduce(join, (delayed[lag, leaf] for leaf in members(cones[wire])))

    outputs = list(map(moved, circuit.outputs))
    for lag, first, second in pairs:
        name = f"{label(first)} and {_earlier(label(second), lag)}"
        outputs.append(join(moved(first), probe(second, lag), name, label(first, circuit.places)))
    sources = [delayed.get((lag - 1, leaf), leaf) for lag, leaf in copies]
    paired = replace(circuit, outputs=outputs, gates=gates, names=names, places=places)
    every_source = [*map(moved, circuit.next), *sources]
    return replace(paired, next=every_source, history=len(copies)), left_out
