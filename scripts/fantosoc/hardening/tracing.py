"""Traces one call of masked code on the simulator, and finds its window."""

import contextlib
import functools
import random
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fantosoc.firmware import marks
from fantosoc.firmware.runner import Runner
from fantosoc.functions.cases import PowerCase
from fantosoc.isa.isa import Abi
from fantosoc.soc import memory_map
from fantosoc.soc.protocol import SEED_BYTES, Request
from fantosoc.targets.session import Session
from fantosoc.targets.simulated import SimulatedTarget
from fantosoc.targets.trace import Trace

_PATIENCE = 2_000_000  # instructions with no new one among them, after which a trace is cut short
_RANDOM_WORD_BYTES = 8  # the random source's fast word and its slow one


@dataclass(frozen=True)
class WindowedTrace:
    abi: Abi
    trace: Trace
    in_window: NDArray[np.bool_]
    is_marked: bool  # its windows open at marks, and not at the calls of functions
    start: int  # where the function is entered
    ranges: Sequence[tuple[int, int, bool]]  # each `Range` of sim/harden/dataflow.h
    _writers: dict[int, NDArray[np.intp]] = field(default_factory=dict)

    @property
    def windows(self) -> list[list[int]]:
        """Return the start and the end of each."""
        edges = np.flatnonzero(np.diff(self.in_window, prepend=False, append=False))
        return list(edges.reshape(-1, 2).tolist())

    def register_before(self, register: int) -> NDArray[np.intp]:
        """Return, for each instruction, the last one before it that wrote a register; or -1."""
        if register not in self._writers:
            is_write = self.trace["written_register"] == register
            writes = np.where(is_write, np.arange(len(self.trace)), -1)
            self._writers[register] = np.append(-1, np.maximum.accumulate(writes)[:-1])
        return self._writers[register]

    @functools.cached_property
    def stack(self) -> NDArray[np.int64]:
        """Return the stack pointer of each instruction."""
        writers = self.register_before(self.abi.numbers["sp"])
        return self.trace["written_value"][writers].astype(np.int64)

    @functools.cached_property
    def frame_makers(self) -> NDArray[np.intp]:
        """Return, for each instruction, the one that made the frame in which it runs."""
        stack, frames, makers = self.stack, [(2**32, 0)], []
        starts = np.flatnonzero(np.diff(stack, prepend=-1))
        for start, pointer in zip(starts.tolist(), stack[starts].tolist(), strict=True):
            while frames[-1][0] < pointer:
                frames.pop()
            if frames[-1][0] > pointer:
                frames.append((pointer, max(start - 1, 0)))
            makers.append(frames[-1][1])
        return np.repeat(makers, np.diff(starts, append=len(stack)))


class _CallEnded(Exception):
    """Spares the rest of the job."""


def _window(runner: Runner, call: WindowedTrace) -> None:
    """Mark the stretches that the power test records."""
    elf, variant, path = runner.elf, runner.variant, call.trace["pc"]
    opens = marks.function_entries(elf, variant.impl) or marks.addresses(elf, marks.OPEN)
    closes = np.flatnonzero(np.isin(path, marks.addresses(elf, marks.CLOSE)))
    links = call.register_before(call.abi.numbers["ra"])
    for start in np.flatnonzero(np.isin(path, opens or elf.symbols[variant.entry_point])).tolist():
        if not call.in_window[start]:
            back = call.trace["written_value"][links[start]]
            ends = closes if call.is_marked else np.flatnonzero(path == back)
            call.in_window[start : next(iter(ends[ends > start]), None)] = True


def trace_call(target: SimulatedTarget, runner: Runner, case: PowerCase) -> WindowedTrace:
    """Take a runner with the power test's job, and run it with nothing in its mailbox."""
    operation, symbols = runner.variant.operation, runner.elf.symbols
    frame, end = operation.frame(case.inputs), symbols["power_call_ended"]
    sharings = frame.sharing_table(operation.function.sharings)
    data, seed = (
        frame.pack(case.inputs) + b"".join(sharings),
        random.Random(0).randbytes(SEED_BYTES),
    )
    parts: list[Trace] = []
    reached: dict[int, int] = {}  # the part that first held each address, counted from 1
    shares = runner.variant.impl.shares
    with target.start(runner.elf) as console:

        def collect() -> None:
            parts.append(console.simulator.take_trace())
            for address in np.unique(parts[-1]["pc"]).tolist():
                reached.setdefault(address, len(parts))
            since_news = sum(map(len, parts[max(reached.values(), default=0) :]))
            if end in reached or since_news > _PATIENCE // (2 if shares > 2 else 1):
                raise _CallEnded

        session = Session(console, runner, target.system.units)
        console.simulator.trace()
        console.between_slices.append(collect)
        with contextlib.suppress(_CallEnded):
            session.exchange(Request(data, seed=seed, settings=(0, 0, 0, 0, len(sharings))), 2)
            collect()
        mailbox = int.from_bytes(console.read_ram(symbols["power_mailbox"], 4), "little")
    trace = np.concatenate(parts)
    jumps = np.flatnonzero(np.diff(trace["pc"]) != 4)  # a trace that was cut short ends with one
    trace = trace[: np.argmax(trace["pc"] == end) or jumps[-1] + 1]
    secrets = [*(case.key.names if runner.variant.impl.key_shared else ()), *case.input.names]
    ranges = [
        (memory_map.RANDOM_SOURCE.base, _RANDOM_WORD_BYTES, True),
        (mailbox % memory_map.CACHE_BYPASS, SEED_BYTES, True),
        *((runner.message_address + frame.offsets[n], len(case.inputs[n]), False) for n in secrets),
    ]
    start = int(np.argmax(trace["pc"] == symbols[runner.variant.entry_point]))
    is_marked = bool(marks.addresses(runner.elf, marks.OPEN)) and not runner.variant.impl.window
    abi, in_window = runner.variant.system.isa.abi, np.zeros(len(trace), np.bool_)
    call = WindowedTrace(abi, trace, in_window, is_marked, start, ranges)
    _window(runner, call)
    return call
