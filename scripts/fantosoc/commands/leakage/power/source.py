"""Supplies the traces of one call: from its replay if it has one, or else from the simulator."""

import functools
import operator
import threading

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.power import window
from fantosoc.commands.leakage.power.moments import Moments, Products, Samples
from fantosoc.commands.leakage.power.replay import NoReplay, SymbolicRun, VectorProgram
from fantosoc.commands.leakage.power.scope import Bytes, Scope, Setup

_CHUNK_SAMPLES = 2_000_000  # bounds the memory of a batch, however long its traces
# Either takes a second or two, so that Ctrl-C does not wait long.
_SIMULATED_CYCLES_IN_A_BATCH, _REPLAYED_SAMPLES_IN_A_BATCH = 2_000_000, 500_000_000
LANES = 256  # the replay and the products take so many traces at once

Columns = NDArray[np.intp]  # samples of the window, counted cycle by cycle


class TraceSource:
    """Serves several threads. `distinct` has one column of each set of equal samples."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._local, self._lock = threading.local(), threading.Lock()
        self._programs: dict[bytes, VectorProgram] = {}
        self.window = window.find(self.scope)
        self.replay: SymbolicRun | None = None
        self.why_simulated = ""
        try:
            self.replay = SymbolicRun(self.scope, self.window)
            self._set_nodes(self.replay.nodes)
            self._check_replay()
        except NoReplay as reason:
            self.replay, self.why_simulated = None, str(reason)
            counted = self.window.counted.ravel()
            self._set_nodes(np.where(counted, np.arange(1, counted.size + 1), -1))

    def _set_nodes(self, nodes: NDArray[np.int32]) -> None:
        self._nodes = nodes
        self.distinct = self.distinct_among(np.ones(len(nodes), np.bool_))

    def distinct_among(self, chosen: NDArray[np.bool_]) -> Columns:
        """Return one column of each set of equal samples that vary, or else any one."""
        first = np.flatnonzero(chosen)[
            np.sort(np.unique(self._nodes[chosen], return_index=True)[1])
        ]
        varying = first[self._nodes[first] > 0]
        return varying if varying.size else first[:1]

    def representative_of(self, columns: Columns) -> Columns:
        """Return, for each sample of the window, the index of the equal column; -1 for none."""
        order = np.argsort(self._nodes[columns])
        found = order.take(np.searchsorted(self._nodes[columns][order], self._nodes), mode="clip")
        return np.where(self._nodes[columns][found] == self._nodes, found, -1)

    def _check_replay(self) -> None:
        """Compare every sample with the simulator's, for several random inputs."""
        mailboxes = self.setup.self_check_mailboxes
        representative_of = self.representative_of(self.distinct)
        for row, replayed in zip(mailboxes, self.samples(mailboxes, self.distinct), strict=True):
            expected = np.where(self._nodes > 0, replayed[representative_of], ~self._nodes)
            if not np.array_equal(window.trace(self.scope, self.window, row).ravel(), expected):
                raise NoReplay("its replay differs from the simulator")

    @property
    def scope(self) -> Scope:
        if not hasattr(self._local, "scope"):
            self._local.scope = Scope(self.setup)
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
                self._programs[key] = replay.program(columns)
            return self._programs[key]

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
        step = LANES if products else max(1, _CHUNK_SAMPLES // len(columns))
        chunks = (
            self.samples(mailboxes[at : at + step], columns)
            for at in range(0, len(mailboxes), step)
        )
        if products:
            return products.moments(chunks, self.setup.replay_library)
        return functools.reduce(operator.add, map(Moments.of, chunks))


_lock = threading.Lock()
_last: list[TraceSource] = []


def source_for(setup: Setup) -> TraceSource:
    """Reuse this process's last source, since making one costs a hundred simulated traces."""
    with _lock:
        if not _last or _last[0].setup.key != setup.key:
            _last.clear()
            _last.append(TraceSource(setup))
        return _last[0]
