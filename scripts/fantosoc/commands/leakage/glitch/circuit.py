"""Describes a design as two-input gates, multiplexers and plain flip-flops on one clock."""

import enum
import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ZERO, ONE = 0, 1  # the first two wires


class GateKind(enum.IntEnum):
    """The values are mirrored in sim/glitch/gates.h."""

    AND = 0
    OR = enum.auto()
    XOR = enum.auto()
    MUX = enum.auto()


class LogicGate(NamedTuple):
    kind: int
    a: int
    b: int
    select: int = ZERO  # 1 chooses b


@dataclass(frozen=True)
class GateNetlist:
    """Wires are numbered: 0, 1, the inputs, the registers, then each gate after those that feed it.

    All but the gates are *leaves*: they are stable in a cycle, and no glitch passes them.
    """

    top: str
    inputs: dict[str, dict[int, int]]  # each port's wires by their index, the lowest bit first
    clock: str  # the port that clocks the registers, if there are any
    outputs: list[int]
    next: list[int]  # the wire that each register takes
    initial: list[int]  # the registers that start at 1
    gates: list[LogicGate]
    names: list[str]  # of each wire; empty if the source gives it none
    places: list[str]  # of each wire, as FILE:LINE; empty if unknown
    history: int = 0  # so many of the last registers only keep earlier values, for pairs of probes

    @property
    def leaves(self) -> int:
        return len(self.names) - len(self.gates)

    @property
    def registers(self) -> range:
        return range(self.leaves - len(self.next), self.leaves)

    def feeding(self, wire: int) -> Sequence[int]:
        """Return the inputs of a wire's gate. A leaf has none."""
        return self.gates[wire - self.leaves][1:] if wire >= self.leaves else ()

    def fan_in(self, wires: Iterable[int]) -> list[int]:
        """List these wires and all that feed them, through registers too."""
        found, registers = set(wires), self.registers
        pending = list(found)
        while pending:
            wire = pending.pop()
            earlier = (
                {self.next[wire - registers.start]} if wire in registers else {*self.feeding(wire)}
            )
            pending += earlier - found
            found |= earlier
        return sorted(found)

    @functools.cached_property
    def cones(self) -> list[int]:
        """Return each wire's cone, which is the set of leaves that feed it through logic.

        That is what a glitch-extended probe sees (Faust et al., TCHES 2018(3)).
        """
        cones = [1 << leaf if leaf > ONE else 0 for leaf in range(self.leaves)]
        distinct: dict[int, int] = {}  # so that equal cones share their memory
        for gate in self.gates:
            cone = cones[gate.a] | cones[gate.b] | cones[gate.select]
            cones.append(distinct.setdefault(cone, cone))
        return cones

    @functools.cached_property
    def _feeds(self) -> dict[int, int]:
        feeds = dict(zip(self.next, self.registers, strict=True))
        for wire, gate in enumerate(self.gates, self.leaves):
            for earlier in gate[1:]:
                feeds.setdefault(earlier, wire)
        return feeds

    def label(self, wire: int, labels: Sequence[str] = ()) -> str:
        """Return a wire's name, or its place. Most have none, and take that of one they feed."""
        labels, seen = labels or self.names, set()
        while not labels[wire] and wire in self._feeds and wire not in seen:
            seen.add(wire)
            wire = self._feeds[wire]
        return labels[wire]

    @functools.cached_property
    def tables(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        return np.array(self.gates, np.uint32), np.array(self.next, np.uint32)

    @functools.cached_property
    def packed(self) -> NDArray[np.uintp]:
        """Return the fields of `Circuit` in sim/glitch/gates.h, which point into `tables`."""
        spans = (field for table in self.tables for field in (table.ctypes.data, len(table)))
        return np.array([self.leaves, *spans], np.uintp)


def members(leaves: int) -> list[int]:
    """List a set of leaves, which is an integer with one bit for each leaf."""
    found = []
    while leaves:
        found.append(leaves.bit_length() - 1)
        leaves ^= 1 << found[-1]
    return found[::-1]


def as_set(leaves: Iterable[int]) -> int:
    return sum(1 << leaf for leaf in set(leaves))
