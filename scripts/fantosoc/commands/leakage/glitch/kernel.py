"""Calls `sim/glitch/`, which simulates many traces in parallel and tests each cycle's probes."""

import ctypes
import functools
import itertools
import math
import weakref
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.glitch.circuit import ONE, GateNetlist
from fantosoc.commands.leakage.glitch.cones import ProbePlan
from fantosoc.support import native
from fantosoc.support.resources import resource

BLOCK_TRACES, BLOCK_WORDS = 512, 16
FIXED, RANDOM = 0, 1  # the classes
ALL_TRACES = np.uint32(0xFFFF_FFFF)

Words = NDArray[np.uint32]

_FLAGS = "-O3 -march=native -fno-strict-aliasing -fvisibility=hidden -Wno-psabi"
_POINTER, _SIZE = ctypes.c_void_p, ctypes.c_size_t


def _structure(**fields: type) -> type[ctypes.Structure]:
    return type("Structure", (ctypes.Structure,), {"_fields_": list(fields.items())})


_PlanStruct = _structure(
    **dict.fromkeys(("leaves", "cones", "roots"), _SIZE),
    **dict.fromkeys(("leaf_starts", "leaf_items", "inner_starts", "inner_items"), _POINTER),
    max_bits=_SIZE,
    max_parities=ctypes.c_double,
    transitions=ctypes.c_bool,
    **dict.fromkeys(("was_wide", "circuit", "wires"), _POINTER),
)
_CycleStruct = _structure(
    number=_SIZE,
    now=_POINTER,
    before=_POINTER,
    blocks=_SIZE,
    traces=_SIZE,
    evidence=ctypes.c_double,
    pools=ctypes.c_bool,
    proved=_POINTER,
)
_TallyStruct = _structure(widest=_SIZE, fewest_terms=_SIZE, resolution=ctypes.c_double)
_PROTOTYPES = (
    ("glitch_evaluate", None, _POINTER, _POINTER, _POINTER, _SIZE, _POINTER, _SIZE),
    ("glitch_create", _POINTER, _POINTER),
    ("glitch_destroy", None, _POINTER),
    ("glitch_begin_set", None, _POINTER, ctypes.c_bool),
    ("glitch_tally", ctypes.POINTER(_TallyStruct), _POINTER),
    ("glitch_findings", ctypes.POINTER(ctypes.c_double), _POINTER),
    ("glitch_examine", _SIZE, _POINTER, _POINTER),
    ("glitch_record", ctypes.c_int32, _POINTER, _POINTER),
    ("glitch_slice", None, _POINTER, _SIZE, _POINTER),
)


@functools.cache
def library() -> ctypes.CDLL:
    path = native.build("glitch-kernel", resource("sim/glitch/kernel.cpp"), _FLAGS)
    return native.load(path, _PROTOTYPES)


def aligned_zeros(*shape: int) -> Words:
    """Allocate words that start on a multiple of a block's size, as the kernel needs."""
    size = math.prod(shape)
    room = np.zeros(size + BLOCK_WORDS, np.uint32)
    first = -room.ctypes.data // room.itemsize % BLOCK_WORDS
    return room[first : first + size].reshape(shape)


class GateSimulation:
    """`now` and `before` hold the leaves of two cycles, by leaf, class and word of 32 traces."""

    def __init__(self, circuit: GateNetlist, traces: int) -> None:
        """Start `traces` traces in each class."""
        self.circuit, self.traces = circuit, traces
        self.blocks = -(-traces // BLOCK_TRACES)
        self.shape = (2, self.blocks * BLOCK_WORDS)  # of one wire
        self.now = aligned_zeros(circuit.leaves, *self.shape)
        self.before = aligned_zeros(*self.now.shape)
        for leaves in (self.now, self.before):
            leaves[[ONE, *circuit.initial]] = ALL_TRACES

    def _evaluate(self, wires: Words, rows: Words) -> Words:
        library().glitch_evaluate(
            *(self.circuit.packed.ctypes.data, self.now.ctypes.data),
            *(wires.ctypes.data, len(wires), rows.ctypes.data, 2 * self.blocks),
        )
        return rows

    def wires(self, wires: Sequence[int]) -> Words:
        """Return the settled values of any wires in this cycle."""
        return self._evaluate(np.array(wires, np.uint32), aligned_zeros(len(wires), *self.shape))

    def clock_edge(self) -> None:
        """Advance the registers by one cycle. The inputs keep their values."""
        inputs = self.circuit.registers.start
        self._evaluate(self.circuit.tables[1], self.before[inputs:])
        self.now, self.before = self.before, self.now
        self.now[:inputs] = self.before[:inputs]


class ConeLimits(NamedTuple):
    """These limit the work of testing one cone."""

    bits: int  # the most that a histogram takes
    parities: int  # the most short XORs to try in a wider cone


class ProbeAlarm(NamedTuple):
    cycle: int
    cone: int
    evidence: float  # -ln p
    now: tuple[int, ...]  # the leaves that leak together
    before: tuple[int, ...]  # and those whose value of the cycle before does


def _flattened(lists: Sequence[list[int]]) -> tuple[Words, Words]:
    starts = np.cumsum([0, *map(len, lists)], dtype=np.uint32)
    return starts, np.fromiter(itertools.chain.from_iterable(lists), np.uint32)


class Prober:
    def __init__(
        self, circuit: GateNetlist, probes: ProbePlan, limits: ConeLimits, transitions: bool
    ) -> None:
        self._circuit, self._leaves = circuit, circuit.leaves
        self._wires = np.array(probes.wires, np.uint32)
        self._lists = (*_flattened(probes.leaves), *_flattened(probes.inner))
        self.was_wide = np.zeros(probes.roots, np.bool_)
        plan = _PlanStruct(
            *(self._leaves, len(probes.leaves), probes.roots),
            *(array.ctypes.data for array in self._lists),
            *(*limits, transitions, self.was_wide.ctypes.data),
            *(circuit.packed.ctypes.data, self._wires.ctypes.data),
        )
        self._handle = library().glitch_create(ctypes.byref(plan))
        weakref.finalize(self, library().glitch_destroy, self._handle)
        self.tally = library().glitch_tally(self._handle).contents

    def begin_set(self, new_value: bool) -> None:
        library().glitch_begin_set(self._handle, new_value)

    def examine(
        self,
        simulation: GateSimulation,
        cycle: int,
        false_alarms: float,
        pools: bool,
        proved: NDArray[np.bool_],
    ) -> Iterator[ProbeAlarm]:
        """Test one cycle. `pools` keeps the histograms, for more traces of this fixed value."""
        structure = _CycleStruct(
            *(cycle, simulation.now.ctypes.data, simulation.before.ctypes.data),
            *(simulation.blocks, simulation.traces, -math.log(false_alarms), pools),
            proved.ctypes.data,
        )
        count = library().glitch_examine(self._handle, ctypes.byref(structure))
        numbers = iter(library().glitch_findings(self._handle)[:count] if count else ())
        for cone, evidence, size in zip(numbers, numbers, numbers, strict=False):
            bits = [int(bit) for bit in itertools.islice(numbers, int(size))]
            now = tuple(bit for bit in bits if bit < self._leaves)
            before = tuple(bit - self._leaves for bit in bits[len(now) :])
            yield ProbeAlarm(cycle, int(cone), evidence, now, before)
