"""Seeded batches of traces. A batch gives the same result wherever and whenever it runs."""

import functools
import operator
import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fantosoc.leakage.power.moments import Moments, Samples
from fantosoc.leakage.power.scope import Scope, Setup
from fantosoc.soc.protocol import SEED_BYTES

BATCH_TRACES = 1000
_CHUNK_SAMPLES = 2_000_000  # bounds the memory of a batch, however long its traces

_this_thread = threading.local()


@dataclass(frozen=True)
class Experiment:
    setup: Setup
    seed: int
    input_bytes: int
    cycles: int
    order: int
    columns: NDArray[np.intp]  # the samples to test


@dataclass(frozen=True)
class Batch:
    fixed_value: int  # which of the seed's fixed inputs
    which_set: int  # 1 confirms 0
    number: int
    traces: int


@dataclass(frozen=True)
class Drawn:
    mail: NDArray[np.uint8]  # for each trace, the seed of its masks and then its input
    is_fixed: NDArray[np.bool_]

    @property
    def inputs(self) -> NDArray[np.uint8]:
        return self.mail[:, SEED_BYTES:]


def plan(fixed_value: int, which_set: int, start: int, stop: int) -> Iterator[Batch]:
    for first in range(start, stop, BATCH_TRACES):
        size = min(BATCH_TRACES, stop - first)
        yield Batch(fixed_value, which_set, first // BATCH_TRACES, size)


def draw(experiment: Experiment, batch: Batch) -> Drawn:
    def source(*path: int) -> np.random.Generator:
        return np.random.default_rng([experiment.seed % 2**64, batch.fixed_value, *path])

    varied = source(1, batch.which_set, batch.number)
    mail = varied.integers(0, 256, (batch.traces, SEED_BYTES + experiment.input_bytes), np.uint8)
    is_fixed = varied.permutation(batch.traces) % 2 == 0
    mail[is_fixed, SEED_BYTES:] = source(2).integers(0, 256, experiment.input_bytes, np.uint8)
    return Drawn(mail, is_fixed)


def _scope(setup: Setup) -> Scope:
    """Starting a simulator costs as much as a hundred traces, so each thread keeps its last."""
    scope: Scope | None = getattr(_this_thread, "scope", None)
    if scope is None or scope.setup != setup:
        scope = _this_thread.scope = Scope(setup)
    return scope


def record(experiment: Experiment, batch: Batch) -> Samples:
    return _scope(experiment.setup).record(draw(experiment, batch).mail, experiment.cycles)


def summarise(experiment: Experiment, batch: Batch) -> tuple[Moments, Moments]:
    """Of the fixed class, and of the random one."""
    scope, drawn = _scope(experiment.setup), draw(experiment, batch)
    step = max(1, _CHUNK_SAMPLES // (experiment.cycles * len(scope.signals)))

    def of(mail: NDArray[np.uint8]) -> Moments:
        # At least one chunk, for a last batch so small that a class is empty.
        starts = range(0, max(1, len(mail)), step)
        chunks = (scope.record(mail[start : start + step], experiment.cycles) for start in starts)
        parts = (
            Moments.of(chunk.take(experiment.columns, axis=1), experiment.order) for chunk in chunks
        )
        return functools.reduce(operator.add, parts)

    return of(drawn.mail[drawn.is_fixed]), of(drawn.mail[~drawn.is_fixed])
