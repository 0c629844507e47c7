"""Drives `sim/power/recorder.cpp` and `simulated_soc.h`: the oscilloscope on a simulated SoC."""

import copy
import ctypes
import functools
import itertools
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.power import libraries, signals
from fantosoc.commands.leakage.power.model import TRANSITION, VALUE, LeakageModel
from fantosoc.commands.leakage.power.moments import REPLAY_SOURCE, Samples
from fantosoc.cores.core import Variable
from fantosoc.errors import ProgramFault
from fantosoc.hdl.ports import regions
from fantosoc.soc import memory_map
from fantosoc.soc.protocol import Request
from fantosoc.soc.system import System
from fantosoc.support import bindings, cache, native, process
from fantosoc.targets.simulator import Simulator, Stop

_WORD_BYTES = 4
_KEPT_SCOPES = 16
_SLICE_CYCLES = 500_000  # how often Ctrl-C gets a chance
_PART_MARGIN = 256  # cycles, so that a window's end is seen while its last work is under way
_MAX_SEPARATE_WORDS = 64  # a larger variable is a memory, and gives one sample
_FAULT = (
    "for some input the firmware faults, or never opens its window; `fantosoc verify` may show why"
)

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint32]


class Marks(NamedTuple):
    """Holds the addresses of the instructions at which recording starts and stops."""

    snapshot: int
    opens: tuple[int, ...]
    round_ends: tuple[int, ...]
    closes: tuple[int, ...]
    call_end: int
    unit_starts: tuple[int, ...] = ()  # of the units that are sampled outside the marks too


class Part(NamedTuple):
    """Names some cycles of a long window, counted from its first."""

    start: int
    stop: int
    starts_inside: bool  # the cycle before it lies between the marks


@dataclass(frozen=True)
class Setup:
    """Holds all that it takes to record traces on a machine with no compiler and no cache."""

    probed: libraries.ProbedSimulator = field(repr=False)
    replay_library: bytes = field(repr=False)
    system: System = field(repr=False)  # its own would hold addresses, which differ between runs
    models: tuple[LeakageModel, ...]
    segments: tuple[tuple[int, bytes], ...]
    request: Request = field(repr=False)  # that starts the job
    is_warm: bool  # the call comes after another
    job_cycles: int  # the limit for the whole job
    mailbox: int  # its address
    mailbox_bytes: int
    self_check_inputs: bytes  # a few contents of the mailbox, end to end
    marks: Marks
    unit_instructions: tuple[tuple[int, ...], ...]  # the addresses of each unit's own
    rounds: int | None  # after which a trace stops
    max_cycles: int  # of a trace
    part: Part | None = None  # which then overrules those two

    @functools.cached_property
    def key(self) -> str:
        binaries = [self.probed.library, self.probed.pickled_logic, self.replay_library]
        binaries.append(self.request.encode())
        return cache.digest([*binaries, str(self.system), repr(self)])

    @property
    def self_check_mailboxes(self) -> Bytes:
        return np.frombuffer(self.self_check_inputs, np.uint8).reshape(-1, self.mailbox_bytes)


class Run(NamedTuple):
    """Describes one call, with a row for each cycle from the first that is sampled."""

    cycles_before: int
    instructions_before: int
    samples: Samples
    retires: NDArray[np.bool_]
    retired: Words  # the address of the last instruction to retire
    stages: Words  # and of those in `Scope.stages`


class _Unfinished(NamedTuple):
    """Holds the last cycles of one part's recording, with which the next part's starts."""

    mailbox: bytes
    call: bindings.NativeObject
    start: int  # counted from the window's first cycle
    samples: Samples
    places: Words
    cycles_before: int
    instructions_before: int


class InstructionLog(NamedTuple):
    """Lists the instructions that retire in one call, from the snapshot on."""

    addresses: Words
    registers: Words  # that they write; 0 for none
    results: Words
    cycles: Words


def _counted(name: str, items: Sequence[object], kind: type = np.uintp) -> dict[str, object]:
    """Return two fields of a C structure: an array and its length."""
    return {name: np.array(items, kind), f"count_of_{name}": len(items)}


class Rewindable(Simulator):
    """Takes a snapshot each time that it reaches an address."""

    def __init__(
        self,
        probed: libraries.ProbedSimulator,
        system: System,
        segments: Sequence[tuple[int, bytes]],
        snapshot_pc: int = 0,
    ) -> None:
        super().__init__(library := native.as_file(probed.library), system)
        for address, content in segments:
            self.write_ram(address, content)
        self.watch(0, (*memory_map.PERIPHERALS, *regions(system.units).values()), strict=True)
        loaded, self._snapshot_pc = bindings.load(library, "sim/power/recorder.cpp"), snapshot_pc
        self.recorder = bindings.NativeObject(loaded, "power", self.handle)
        self.unfinished: _Unfinished | None = None

    def run(self, cycles: int) -> Stop:
        return Stop(self.recorder.run(self._snapshot_pc, cycles))


def _at_snapshot(setup: Setup) -> Rewindable:
    simulator = Rewindable(setup.probed, setup.system, setup.segments, setup.marks.snapshot)
    simulator.send(setup.request.encode(in_ram=True))
    while simulator.recorder.snapshots() <= setup.is_warm:
        process.check_cancelled()
        if simulator.run(_SLICE_CYCLES) > Stop.STARVED or simulator.cycles > setup.job_cycles:
            raise ProgramFault("the firmware did not reach the call that is to be recorded")
    return simulator


class Scope:
    """Holds a snapshot from just before the call. `signals` names the samples of one cycle."""

    def __init__(self, setup: Setup, simulator: Rewindable | None = None) -> None:
        self.setup, marks = setup, setup.marks
        self.simulator = simulator or _at_snapshot(setup)
        self._recorder = self.simulator.recorder
        self.replay_library = bindings.load(native.as_file(setup.replay_library), REPLAY_SOURCE)

        # Newer Verilators keep the backslash and the space around an escaped name.
        listing = re.sub(r"[\\ ]", "", self._recorder.variables().decode())
        self.variables = {
            (scope, name): (int(address), int(size))
            for scope, name, address, size in sorted(map(str.split, listing.splitlines()))
        }
        self.signals, probes = self._attach_probes()
        retirement = [part for signal in signals.RETIREMENT for part in self._find(signal)]
        self.probes = bindings.structure(
            values=VALUE in setup.models,
            transitions=TRANSITION in setup.models,
            retirement=(ctypes.c_size_t * len(retirement))(*retirement),
            cache_bypass=ctypes.c_uint32(memory_map.CACHE_BYPASS),
            registers=self._recorder.registers(),
            **_counted("signals", probes),
            weight_count=sum(signal.model == VALUE for signal in self.signals if signal.variable),
            **_counted("mailbox", self.simulator.cells(setup.mailbox, setup.mailbox_bytes)),
        )
        held = (signal.fed_by for signal in self.signals if signal.fed_by)
        self.stages = list(dict.fromkeys([setup.system.cpu.open_rtl.execute, *held]))
        self._offsets = np.array([stage.offset % 2**32 for stage in self.stages], np.uint32)
        self._stage_pcs = [self._find(stage.pc)[0] for stage in self.stages]
        self._stepper = bindings.structure(
            run=self.simulator.run_function,
            simulation=self.simulator.handle,
            last_harmless_stop=ctypes.c_int32(Stop.STARVED),
            max_cycles=setup.job_cycles,
            end_pc=ctypes.c_uint32(marks.call_end),
        )

    def _find(self, variable: Variable) -> tuple[int, int]:
        for (scope, name), place in self.variables.items():
            if name == variable.name and f".{scope}".endswith(f".{variable.scope}"):
                return place
        raise LookupError(f"the simulator has no variable {variable.scope}.{variable.name}")

    def _attach_probes(self) -> tuple[list[signals.Signal], list[tuple[int, int]]]:
        system, models, units = self.setup.system, self.setup.models, self.setup.probed.units
        named = [signals.Signal(name, model=model) for model in models for name in model.retirement]
        watched = (signals.watched(system, model, self.variables, units) for model in models)
        probes = []
        for signal in itertools.chain.from_iterable(watched):
            assert signal.variable
            address, size = self._find(signal.variable)
            # Word by word, so that the rest of a wide register does not drown a leak.
            step = _WORD_BYTES if size <= _WORD_BYTES * _MAX_SEPARATE_WORDS else size
            whole = replace(signal, is_memory=step > _WORD_BYTES)
            for at in range(0, size, step):
                named.append(whole.word(at // step) if size > step else whole)
                probes.append((address + at, min(step, size - at)))
        return named, probes

    def restore(self, mailbox: Bytes) -> None:
        """Go back to the snapshot, with this in the mailbox."""
        self.simulator.unfinished = None
        self._recorder.restore(self.probes.mailbox, mailbox.tobytes(), self.setup.mailbox_bytes)

    def _call(self, mailbox: Bytes) -> bindings.NativeObject:
        self.restore(mailbox)
        return bindings.NativeObject(self.replay_library, "call", self._stepper, self.probes)

    def instructions(self, mailbox: Bytes) -> InstructionLog:
        log, call = np.empty((self.setup.job_cycles, 4), np.uint32), self._call(mailbox)
        if not (count := call.list(log)):
            raise ProgramFault(_FAULT)
        return InstructionLog(*log[:count].T.copy())

    def run(self, mailbox: Bytes) -> Run:
        """Record a call. A part starts a cycle early, since its first has transitions too."""
        setup, marks = self.setup, self.setup.marks
        rounds, cycles, skipped = setup.rounds or 0, setup.max_cycles, 0
        if setup.part:
            skipped = max(0, setup.part.start - 1)
            rounds, cycles = 0, setup.part.stop + _PART_MARGIN - skipped
        samples = np.empty((cycles, len(self.signals)), np.uint16)
        places = np.empty((cycles, 2 + len(self.stages)), np.uint32)
        last = self.simulator.unfinished
        if not (last and setup.part and (last.mailbox, last.start) == (mailbox.tobytes(), skipped)):
            last = _Unfinished(b"", self._call(mailbox), 0, samples[:0], places[:0], 0, 0)
        known = len(last.samples)
        samples[:known], places[:known] = last.samples, last.places
        recording = bindings.structure(
            **_counted("open_pcs", marks.opens + marks.unit_starts, np.uint32),
            **_counted("round_pcs", marks.round_ends, np.uint32),
            rounds=rounds,
            max_cycles=cycles,
            skipped_cycles=skipped,
            **_counted("stage_pcs", self._stage_pcs),
            samples=samples,
            places=places,
            cycles_before=last.cycles_before,
            instructions_before=last.instructions_before,
            cycles=known,
        )
        self.simulator.unfinished = None
        if not last.call.record(recording):
            raise ProgramFault(_FAULT)
        samples, places = samples[: recording.cycles], places[: recording.cycles]
        retires, retired, stages = places[:, 0] != 0, places[:, 1].copy(), places[:, 2:]
        before = recording.cycles_before, recording.instructions_before
        if setup.part and len(samples) == cycles and retired[-1] != marks.call_end:
            tail = cycles - _PART_MARGIN - 1
            self.simulator.unfinished = _Unfinished(
                *(mailbox.tobytes(), last.call, skipped + tail),
                *(samples[tail:].copy(), places[tail:].copy()),
                *(before[0] + tail, before[1] + int(retires[:tail].sum())),
            )
        return Run(*before, samples, retires, retired, stages + self._offsets)


@functools.lru_cache(_KEPT_SCOPES)
def _kept(_thread: int, _call: str) -> list[Scope]:
    return []


def scope_for(setup: Setup, simulator: Rewindable | None = None) -> Scope:
    """Reuse this thread's snapshot of the same call, since a new one costs a warm-up."""
    call = replace(setup, marks=setup.marks._replace(unit_starts=()), max_cycles=0, part=None)
    if not (kept := _kept(threading.get_ident(), call.key)):
        kept.append(Scope(setup, simulator))
    scope = copy.copy(kept[0])
    scope.setup = setup
    return scope
