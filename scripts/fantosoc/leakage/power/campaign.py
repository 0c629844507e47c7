"""One fixed-against-random test: batches until a confirmed leak, or until the traces run out."""

import contextlib
import itertools
import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fantosoc.leakage.power.batches import BATCH_TRACES, Batch, plan
from fantosoc.leakage.power.moments import Floats, Moments, welch_t
from fantosoc.support import files

THRESHOLD = 4.5
# Before the last batch, only a peak that chance would hardly give is worth a second set.
_EARLY_THRESHOLD = 6.0
_BATCHES_BETWEEN_SAVES = 20
_SMALL_SETS = (100, 250, 500)

Classes = tuple[Moments, Moments]  # fixed, then random
BatchRunner = Callable[[Iterable[Batch]], Iterator[Classes]]


@dataclass(frozen=True)
class TTest:
    traces: int
    t: Floats  # of the first set
    confirmed: Floats  # the smaller |t| of the two sets, where both show a leak; elsewhere 0
    history: dict[int, float]  # the first set's largest |t|, by number of traces
    second_set: bool  # whether a peak called for one

    @property
    def leaks(self) -> bool:
        return bool(self.confirmed.any())


def checkpoints(traces: int) -> list[int]:
    doubling = (BATCH_TRACES << power for power in itertools.count())
    return [*itertools.takewhile(lambda count: count < traces, doubling), traces]


class Campaign:
    """Progress is kept at `saved`, and picked up from there after an interruption."""

    def __init__(
        self, run: BatchRunner, fixed_value: int, saved: Path, show: Callable[[str], None]
    ) -> None:
        self._run, self._fixed_value, self._saved, self._show = run, fixed_value, saved, show
        self._sets: dict[int, Classes] = {}
        self._history: dict[int, float] = {}
        with contextlib.suppress(OSError, pickle.UnpicklingError, EOFError):
            self._sets, self._history = pickle.loads(saved.read_bytes())

    def _save(self) -> None:
        self._saved.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(self._saved) as file:
            pickle.dump((self._sets, self._history), file)

    def _traces(self, which: int) -> int:
        return sum(moments.count for moments in self._sets.get(which, ()))

    def _extend(self, which: int, traces: int, goal: int) -> Floats:
        batches = plan(self._fixed_value, which, self._traces(which), traces)
        for number, (fixed, varied) in enumerate(self._run(batches), 1):
            if before := self._sets.get(which):
                fixed, varied = before[0] + fixed, before[1] + varied
            self._sets[which] = fixed, varied
            count = f"{self._traces(which):,}"
            self._show(f"confirming, {count} of {traces:,}" if which else f"{count} of {goal:,}")
            if number % _BATCHES_BETWEEN_SAVES == 0:
                self._save()
        return welch_t(*self._sets[which])

    def decide(self, traces: int) -> TTest:
        try:
            return self._decide(traces)
        finally:
            self._save()

    def _decide(self, traces: int) -> TTest:
        for count in checkpoints(traces):
            if count < self._traces(0):
                continue
            t = self._extend(0, count, traces)
            self._history[count] = peak = float(np.abs(t).max())
            confirmed = np.zeros_like(t)
            if doubtful := peak > (THRESHOLD if count == traces else _EARLY_THRESHOLD):
                again = self._extend(1, count, traces)
                weaker = np.minimum(np.abs(t), np.abs(again))
                confirmed = np.where((weaker > THRESHOLD) & (t * again > 0), weaker, 0)
            if confirmed.any():
                break
        if confirmed.any() and count == BATCH_TRACES:
            self._show_growth()
        history = dict(sorted(self._history.items()))
        return TTest(self._traces(0), t, confirmed, history, doubtful)

    def _show_growth(self) -> None:
        """A leak found at the first look would leave a history of one point."""
        small = [Batch(self._fixed_value, 0, 0, size) for size in _SMALL_SETS]
        for batch, classes in zip(small, self._run(small), strict=True):
            self._history[batch.traces] = float(np.abs(welch_t(*classes)).max())
