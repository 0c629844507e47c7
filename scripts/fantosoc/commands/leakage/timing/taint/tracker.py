"""Drives `sim/taint/tracker.cpp`, which does dynamic taint tracking on a trace.

The method is that of Newsome and Song, "Dynamic Taint Analysis for Automatic Detection, Analysis,
and Signature Generation of Exploits on Commodity Software" (NDSS 2005), with a mark for each bit,
as in Langley's ctgrind.
"""

import collections
import ctypes
import enum
import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fantosoc.firmware.elf import Elf
from fantosoc.hdl.formal import gates
from fantosoc.hdl.ports import regions
from fantosoc.isa.instruction import Instruction
from fantosoc.soc import memory_map
from fantosoc.soc.system import System
from fantosoc.support import native
from fantosoc.support.resources import resource
from fantosoc.targets.trace import Trace
from fantosoc.units.unit import FUNCTION_ID_BITS, Unit

DECLASSIFY, CLASSIFY = "crypto_declassify", "crypto_classify"

_OPCODES = 1 << FUNCTION_ID_BITS
_LARGEST_WAY = 4096  # a larger cache may have several, in which addresses meet this much sooner
_RANDOM_STATUS = memory_map.RANDOM_SOURCE.base + 8  # its one public register
_FUNCTION_START, _EXCUSED = 1, 4
_MARKS = {DECLASSIFY: 2, CLASSIFY: 8} | dict.fromkeys(
    ("exit", "_exit", "abort", "__assert_func"), 16
)
_DECISIONS = ("branch", "jump", "address")
_Word = ctypes.c_uint32


class Sink(enum.IntEnum):
    """Tells where a secret arrived, or why it could not be followed."""

    BRANCH = 0
    JUMP = enum.auto()
    CACHED_ADDRESS = enum.auto()
    BYPASSED_ADDRESS = enum.auto()
    REPLAY = enum.auto()
    DIVISION = enum.auto()
    UNIT = enum.auto()  # one whose latency is not known to be fixed
    DECLASSIFIED = enum.auto()
    UNKNOWN_INSTRUCTION = enum.auto()
    EXCEPTION = enum.auto()
    DEVICE = enum.auto()
    STRAY_ADDRESS = enum.auto()
    SECRET_CODE = enum.auto()
    MISREAD = enum.auto()
    LOST = enum.auto()  # a forced run could not be followed to its end
    UNIT_TIMING = enum.auto()  # this and those below are about a memory-mapped unit
    UNIT_MASTER = enum.auto()
    CACHED_UNIT = enum.auto()
    OPAQUE_UNIT = enum.auto()


class Event(NamedTuple):
    """Sums up all executions of one instruction under one call stack."""

    sink: Sink
    pc: int
    calls: tuple[int, ...]  # the addresses of the calls that led here, innermost first
    excused: bool
    varying: int  # the secret bits of an address
    low: int  # its minimum, without the bypass bit
    bytes: int  # the most that one access can reach
    released: int  # the most bytes that one call declared public, or decided by


class Release(NamedTuple):
    """Tells what secrets decided at one event in one call."""

    event: int  # its index
    digest: int
    bytes: int
    summary: int  # a digest in which a value that repeats counts once


class Steerable(NamedTuple):
    """Names some bytes of a frame that an attacker chooses; or, with no bytes, one word."""

    offset: int
    bytes: int
    variable: int  # the solver's number for the word, or for the first byte
    low: int = 0  # the valid values of a word
    high: int = 0
    step: int = 1
    is_length: bool = False


class Goal(NamedTuple):
    """Stands for one execution of a decision, whose outcome a solver can try to change."""

    serial: int
    call: int  # counted from 1
    shape: int  # a digest of its expression
    is_deepest: int  # it is the last of the call that had the most, so it may be a loop's exit


class Decision(NamedTuple):
    """Describes a branch, jump or address that an attacker can steer, under one call stack."""

    kind: str
    calls: tuple[int, ...]
    goals: list[Goal]
    number: int
    pc: int
    first_outcome: int
    outcomes: int
    last_call: int
    is_pending: int  # it may have an outcome that no call has shown
    is_exact: int  # its expressions hold all that steers it
    has_all_shapes: int  # among its goals


class _Machine(ctypes.Structure):
    _fields_ = (
        ("memory", _Word * 3),
        ("random_source", _Word * 3),
        ("first_argument", _Word),
        ("counter_stop", _Word),
        ("replay", _Word * 2),
        ("units", ctypes.c_uint8 * 3 * _OPCODES),
    )


def _machine(soc: System, unproved: Collection[Unit]) -> _Machine:
    units = [(len(soc.units), True, True)] * _OPCODES
    for number, unit in enumerate(soc.units):
        for opcode in unit.opcode_range:
            units[opcode] = (number, unit.keeps_taint, unit in unproved)
    window = soc.cpu.open_rtl.pipeline.replay_window if soc.dcache_bytes else 0
    return _Machine(
        (soc.ram.base, soc.ram.size, memory_map.CACHE_BYPASS),
        (memory_map.RANDOM_SOURCE.base, memory_map.RANDOM_SOURCE.size, _RANDOM_STATUS),
        soc.isa.abi.first_argument,
        memory_map.PERFORMANCE_COUNTER.base,
        (window, min(soc.dcache_bytes, _LARGEST_WAY)),
        tuple(units),
    )


_POINTER, _TEXT, _SIZE = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t
_WORDS = ctypes.POINTER(_Word)
_Decoder = ctypes.CFUNCTYPE(None, _Word, _Word, _WORDS)
_PROTOTYPES = (
    ("taint_create", _POINTER, _POINTER, _Decoder),
    ("taint_destroy", None, _POINTER),
    ("taint_mark", None, _POINTER, _Word, ctypes.c_uint8),
    ("taint_map_unit", None, _POINTER, _Word, _Word, _TEXT),
    ("taint_meaning", _Word, _TEXT),
    ("taint_teach", None, _POINTER, _Word, _POINTER),
    ("taint_write", ctypes.c_bool, _POINTER, _Word, _TEXT, _TEXT, _SIZE),
    ("taint_keep_secret", None, _POINTER, _Word, _Word),
    ("taint_secret_bits", _Word, _POINTER, _Word),
    ("taint_watch", _SIZE, _POINTER, _SIZE, _Word, _Word),
    ("taint_follow", _SIZE, _POINTER, _POINTER, _SIZE),
    ("taint_expect", None, _POINTER, _Word, _Word, _POINTER, _SIZE, ctypes.c_bool),
    ("taint_start_call", None, _POINTER),
    ("taint_frame", ctypes.POINTER(_Word * 3), _POINTER, _Word),
    ("taint_query", _TEXT, _POINTER, _Word, _Word),
    ("taint_force", _WORDS, _POINTER, _Word, _POINTER),
    *(
        (f"taint_{name}", _WORDS, _POINTER, _POINTER)
        for name in ("end_call", "events", "sides", "goals")
    ),
)


def library_path() -> Path:
    source = resource("sim/taint/tracker.cpp")
    flags = "-O2 -fvisibility-inlines-hidden"
    return native.build("taint-tracker", source, flags, resource("sim/verilator/trace.h"))


def _words(values: Sequence[int]) -> ctypes.Array[_Word]:
    return (_Word * len(values))(*values)


class Tracker:
    """Tracks the secrets of one program, from reset.

    At the `excused` addresses, what a secret decides is public. The `unproved` units are sinks.
    Of the memory-mapped units, secrets are followed through those that are `listed`.
    """

    def __init__(
        self,
        soc: System,
        elf: Elf,
        excused: Iterable[int] = (),
        unproved: Collection[Unit] = (),
        listed: Collection[Unit] = (),
    ) -> None:
        self._library, self._isa = native.load(library_path(), _PROTOTYPES), soc.isa
        self._decoder, machine = _Decoder(self._decode), _machine(soc, unproved)
        self._handle = self._library.taint_create(ctypes.byref(machine), self._decoder)
        self.excused = excused = frozenset(excused)
        self.bypassing_instructions: list[int] = []  # those met so far
        for unit, region in regions(soc.units).items():
            circuit = gates.aiger(unit) if unit in listed else b""
            self._library.taint_map_unit(self._handle, region.base, region.size, circuit)
        for address, content in elf.segments:
            self.write(address, content, bytes(len(content)))
        marked = [
            (mark, [elf.symbols[name]]) for name, mark in _MARKS.items() if name in elf.symbols
        ]
        for mark, addresses in (
            *marked,
            (_FUNCTION_START, elf.function_starts),
            (_EXCUSED, excused),
        ):
            for address in addresses:
                self._library.taint_mark(self._handle, address, mark)

    def close(self) -> None:
        self._library.taint_destroy(self._handle)

    def write(self, address: int, content: bytes, secret: bytes) -> None:
        """Mirror a write that the host makes to the RAM. `secret` masks each byte's bits."""
        assert len(secret) == len(content)
        address &= ~memory_map.CACHE_BYPASS
        if content and not self._library.taint_write(
            self._handle, address, content, secret, len(content)
        ):
            raise ValueError(f"{len(content)} bytes at {address:#x} do not lie in RAM")

    def keep_secret(self, address: int, size: int) -> None:
        """Make these bytes secret, whatever the program stores in them."""
        self._library.taint_keep_secret(self._handle, address & ~memory_map.CACHE_BYPASS, size)

    def watch(self, number: int, address: int = 0, size: int = 0) -> int:
        """Move a watch to these bytes. Return how many secret ones calls have used under it."""
        address &= ~memory_map.CACHE_BYPASS
        return int(self._library.taint_watch(self._handle, number, address, size))

    def secret_bits(self, address: int) -> int:
        """Return the mask of the secret bits in the word at an address."""
        address &= ~memory_map.CACHE_BYPASS
        return int(self._library.taint_secret_bits(self._handle, address))

    def _effect(self, instruction: Instruction) -> list[int]:
        meaning = self._isa.meanings.get(name := instruction.name)
        return [*instruction[1:], meaning or self._library.taint_meaning(name.encode())]

    def _decode(self, address: int, word: int, fields: Any) -> None:
        """Tell a forced run what a trace would have shown of an instruction."""
        register, constant = self._isa.result(word, address)
        target, _ = self._isa.jump(word, address)
        known = (constant is not None, constant or 0, target is not None, target or 0)
        for index, value in enumerate((*self._effect(self._isa.decode(word)), register, *known)):
            fields[index] = value

    def follow(self, trace: Trace) -> None:
        start, size, words, done = trace.ctypes.data, trace.itemsize, trace["instruction"], 0
        follow, count = self._library.taint_follow, len(trace)
        while (done := done + follow(self._handle, start + done * size, count - done)) < count:
            instruction = self._isa.decode(word := int(words[done]))
            self._library.taint_teach(self._handle, word, _words(self._effect(instruction)))
            if instruction.bypasses:
                self.bypassing_instructions.append(word)

    def expect(
        self, frame: int, size: int, inputs: Sequence[Steerable], with_expressions: bool
    ) -> None:
        """Colour these inputs when the runner next copies a call's arguments to `frame`."""
        frame, fields = frame & ~memory_map.CACHE_BYPASS, _words([*itertools.chain(*inputs)])
        self._library.taint_expect(self._handle, frame, size, fields, len(inputs), with_expressions)

    def start_call(self) -> None:
        self._library.taint_start_call(self._handle)

    def _rows(self, function: Any, width: int, *arguments: int) -> list[list[int]]:
        count = _SIZE()
        words = function(self._handle, *arguments, ctypes.byref(count))
        return [words[row * width : (row + 1) * width] for row in range(count.value)]

    def end_call(self) -> list[Release]:
        return [Release(*row[:4]) for row in self._rows(self._library.taint_end_call, 5)]

    def _calls(self, stack: int) -> Iterator[int]:
        while stack:
            stack, call, _ = self._library.taint_frame(self._handle, stack).contents
            yield call

    def _events(self, function: Any, *arguments: int) -> list[Event]:
        return [
            Event(Sink(sink), pc, tuple(self._calls(stack)), bool(excused), *sizes)
            for sink, pc, stack, excused, *sizes in self._rows(function, 8, *arguments)
        ]

    def events(self) -> list[Event]:
        """Return the events in the order in which they first occurred."""
        return self._events(self._library.taint_events)

    def force(self, decision: Decision) -> list[Event]:
        """Return the events of the way that no call took, which is run here by force."""
        return self._events(self._library.taint_force, decision.number)

    def decisions(self) -> list[Decision]:
        rows, goals = self._rows(self._library.taint_sides, 10), collections.defaultdict(list)
        for number, *goal in self._rows(self._library.taint_goals, 5):
            goals[number].append(Goal(*goal))
        return [
            Decision(_DECISIONS[kind], tuple(self._calls(stack)), goals[number], number, pc, *facts)
            for number, kind, pc, stack, *facts in rows
        ]

    def query(self, decision: Decision, goal: Goal) -> str:
        """Return the SMT-LIB that asks for another outcome of one of the latest `decisions`."""
        return str(self._library.taint_query(self._handle, decision.number, goal.serial).decode())
