"""Supplies the traces of one call: from its replay if it has one, or else from the simulator."""

import functools
import operator
import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.power import window
from fantosoc.commands.leakage.power.moments import Moments, Products, Samples
from fantosoc.commands.leakage.power.replay import NoReplay, SymbolicRun, VectorProgram
from fantosoc.commands.leakage.power.scope import Bytes, Run, Scope, Setup, scope_for

_CHUNK_SAMPLES = 2_000_000  # bounds the memory of a batch, however long its traces
# Either takes a second or two, so that Ctrl-C does not wait long.
_SIMULATED_CYCLES_IN_A_BATCH, _REPLAYED_SAMPLES_IN_A_BATCH = 2_000_000, 500_000_000
_LONG_JOB_CYCLES = 1_000_000  # its own length then checks the replay on enough words
LANES = 256  # the replay and the products take so many traces at once

Columns = NDArray[np.intp]  # samples of the window, counted cycle by cycle


class TraceSource:
    """Serves several threads. `distinct` has one column of each set of equal samples."""

    def __init__(self, setup: Setup, earlier: "TraceSource | None" = None) -> None:
        """Go on from the source of an earlier part of the same window, which is then spent."""
        self.setup = setup
        self._local, self._lock = threading.local(), threading.Lock()
        self._programs: dict[bytes, VectorProgram] = {}
        self.replay: SymbolicRun | None = earlier.replay if earlier else None
        self.why_simulated = ""
        checks = setup.self_check_mailboxes
        # The replay refuses by itself if the timing varies, and all the checks are then run.
        count = 1 if self.replay else 2 if setup.job_cycles > _LONG_JOB_CYCLES else len(checks)
        runs = list(map(self.scope.run, checks[:count]))
        self.window = window.find(self.scope, runs)
        try:
            self.replay = self.replay or SymbolicRun(self.scope)
            self.replay.sample(self.window)
            self._set_nodes(self.replay.nodes)
            self._check_replay(checks[: len(runs)], runs)
        except NoReplay as reason:
            self.replay, self.why_simulated = None, str(reason)
            if len(runs) < len(checks):
                self.window = window.find(self.scope)
            counted = self.window.counted.ravel()
            self._set_nodes(np.where(counted, np.arange(1, counted.size + 1), -1))

    def _set_nodes(self, nodes: NDArray[np.int32]) -> None:
        self._nodes = nodes
        self.distinct = self.distinct_among(np.ones(len(nodes), np.bool_))

    def distinct_among(self, chosen: NDArray[np.bool_]) -> Columns:
        """Return one column of each set of equal samples that vary, or else any one."""
        varying = np.flatnonzero(chosen & (self._nodes > 0))
        first = varying[np.sort(np.unique(self._nodes[varying], return_index=True)[1])]
        return first if first.size else np.flatnonzero(chosen)[:1]

    def representative_of(self, columns: Columns) -> Columns:
        """Return, for each sample of the window, the index of the equal column; -1 for none."""
        numbers = self._nodes - self._nodes.min()
        by_node = np.full(numbers.max() + 1, -1)
        by_node[numbers[columns]] = np.arange(len(columns))
        found: Columns = by_node[numbers]
        return found

    def _check_replay(self, mailboxes: Bytes, runs: Sequence[Run]) -> None:
        """Compare every sample with the simulator's, for some random inputs."""
        representative_of = self.representative_of(self.distinct)
        for run, replayed in zip(runs, self.samples(mailboxes, self.distinct), strict=True):
            expected = np.where(self._nodes > 0, replayed[representative_of], ~self._nodes)
            if not np.array_equal(window.aligned(self.scope, self.window, run).ravel(), expected):
                raise NoReplay("its replay differs from the simulator")

    @property
    def scope(self) -> Scope:
        if not hasattr(self._local, "scope"):
            self._local.scope = scope_for(self.setup)
        scope: Scope = self._local.scope
        return scope

    @property
    def batch_traces(self) -> int:
        if self.replay:
            return max(1, _REPLAYED_SAMPLES_IN_A_BATCH // len(self.distinct) // LANES * LANES)
        cycles = self.window.cycles_before + self.window.cycles
        return max(1, _SIMULATED_CYCLES_IN_A_BATCH // cycles)

    def _program(self, replay: SymbolicRun, columns: Columns) -> VectorProgram:
        """Cache the first program, which has every distinct sample, and the latest."""
        with self._lock:
            if (key := columns.tobytes()) not in self._programs:
                if len(self._programs) > 1:
                    self._programs.popitem()
                self._programs[key] = replay.part_program(self._nodes[columns])
            return self._programs[key]

    def prepare(self, columns: Columns) -> None:
        if self.replay:
            self._program(self.replay, columns)

    def samples(self, mailboxes: Bytes, columns: Columns) -> Samples:
        """Return a trace for each row of `mailboxes`."""
        if self.replay:
            return self._program(self.replay, columns).samples(mailboxes)
        return np.array(
            [window.trace(self.scope, self.window, row).take(columns) for row in mailboxes]
        )

    def cycle_sums(self, mailboxes: Bytes) -> NDArray[np.int32]:
        """Return a trace for each row of `mailboxes`, with the sum of each cycle's samples."""
        if self.replay:
            program = self._program(self.replay, np.arange(len(self._nodes)))
            return program.sums(mailboxes, len(self.window.signals))
        traces = (window.trace(self.scope, self.window, row) for row in mailboxes)
        return np.array([samples.sum(axis=1) for samples in traces], np.int32)

    def moments(self, mailboxes: Bytes, columns: Columns, products: Products | None) -> Moments:
        """Return the moments of these samples, or of some products of them."""
        if self.replay and not products:
            return Moments(len(mailboxes), self._program(self.replay, columns).powers(mailboxes))
        step = 2 * LANES if products else max(1, _CHUNK_SAMPLES // len(columns))
        chunks = (
            self.samples(mailboxes[at : at + step], columns)
            for at in range(0, len(mailboxes), step)
        )
        if products:
            return products.moments(chunks, self.setup.replay_library)
        return functools.reduce(operator.add, map(Moments.of, chunks))


_lock = threading.Lock()
_last: list[TraceSource] = []


def _is_earlier_part(one: Setup, other: Setup) -> bool:
    in_order = one.part and other.part and one.part.stop <= other.part.start
    return bool(in_order) and replace(one, part=other.part).key == other.key


def source_for(setup: Setup) -> TraceSource:
    """Reuse this process's last source, since making one costs a hundred simulated traces."""
    with _lock:
        if not _last or _last[0].setup.key != setup.key:
            _last[:] = [last for last in _last if _is_earlier_part(last.setup, setup)]
            _last.append(TraceSource(setup, _last.pop() if _last else None))
        return _last[0]
