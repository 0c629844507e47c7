"""Runs fixed-versus-random TVLA on several fixed values, and confirms or refutes each peak.

The test, its threshold and its second set are those of Goodwill, Jun, Jaffe and Rohatgi, "A testing
methodology for side-channel resistance validation", NIST's NIAT workshop, 2011. The threshold rises
with the number of tests, as in Ding, Zhang, Durvaux, Standaert and Fei, "Towards sound and optimal
leakage detection procedure", CARDIS 2017.
"""

import itertools
import statistics
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.power.batches import FIXED_VALUES, RANDOM, Batch, plan
from fantosoc.commands.leakage.power.moments import Floats, Moments, Ratios, welch_t
from fantosoc.commands.leakage.power.resume import Checkpoint
from fantosoc.report.coverage import Verdict

THRESHOLD = 4.5  # of the second set, and the least of the first
# Before the last look, only a peak that chance would hardly give is worth a second set.
_EARLY_MARGIN = 1.5
_MANY_TESTS = 100_000  # a look at more, or at products, costs more than a few hundred traces
# The second set's sizes, as multiples of the first's, each with the t below which it refutes a
# peak. A leak whose true t is at the threshold lies at least three deviations above each of these.
SECOND_LOOKS = ((1, 1.5), (2, 3.0), (4, 3.0), (8, 3.0), (16, 3.0))

Indices = NDArray[np.intp]
# Gives the moments of each batch, for these of the samples or products.
BatchRunner = Callable[[Indices, Iterable[Batch]], Iterator[Moments]]


@dataclass(frozen=True)
class TTest:
    """Holds a campaign's result. Arrays have a column for each sample or product.

    Their first row tests the means. Samples have a second, which tests the variances.
    """

    traces: int  # of one fixed value and of the random class, in the first set
    recorded: int  # of all classes and both sets
    t: Ratios  # the first set's largest |t| among the fixed values
    strongest: int  # the fixed value with the largest of all
    threshold: float
    peaks: int  # above it
    resolution: Ratios  # the difference whose t would be the threshold
    confirmed: Floats  # the smaller |t| of the two sets, where both show a leak; elsewhere 0
    unresolved: Floats  # the first set's |t|, where the second neither confirms nor refutes it
    history: dict[int, float]  # the first set's largest |t|, by number of traces

    @property
    def verdict(self) -> Verdict:
        if self.confirmed.any():
            return Verdict.LEAK
        return Verdict.INCONCLUSIVE if self.unresolved.any() else Verdict.CLEAN


def threshold_for(tests: int) -> float:
    """Return the |t| that chance alone exceeds in at most one of so many tests, on average."""
    return max(THRESHOLD, round(-statistics.NormalDist().inv_cdf(0.5 / tests), 1))


def _looks(traces: int) -> list[int]:
    """Return the numbers of traces at which the t-statistic is evaluated."""
    counts = itertools.chain((100, 250, 500), (1000 << power for power in itertools.count()))
    return [*itertools.takewhile(lambda count: count < traces, counts), traces]


@dataclass
class TvlaCampaign:
    """Keeps its progress at `saved`, and resumes from there after an interruption."""

    run: BatchRunner
    tested: NDArray[np.bool_]  # shaped like the arrays of a TTest
    batch_traces: int
    saved: Path
    show: Callable[[str], None]

    def __post_init__(self) -> None:
        self._first: dict[int, Moments] = {}
        self._second: dict[int, Moments] = {}  # of the samples that had peaks at this look
        self._history: dict[int, float] = {}  # of the looks that are over
        self._threshold = threshold_for(FIXED_VALUES * self.tested.size)
        self._checkpoint = Checkpoint(self.saved, (self._first, self._history))

    def _t(
        self, which: int, fixed: list[int], samples: Indices, traces: int, goal: int
    ) -> tuple[Ratios, Ratios]:
        """Extend a set to so many traces. Return t by fixed value, and its largest error."""
        sums = self._second if which else self._first
        wanted = dict.fromkeys(fixed, (traces + 1) // 2) | {RANDOM: traces // 2}
        batches = [
            batch
            for group, count in wanted.items()
            for batch in plan(
                which, group, sums[group].count if group in sums else 0, count, self.batch_traces
            )
        ]
        for batch, more in zip(batches, self.run(samples, batches), strict=True):
            sums[batch.group] = sums[batch.group] + more if batch.group in sums else more
            done = 2 * sum(sums[group].count for group in wanted if group in sums) // len(wanted)
            self.show(f"{'confirming, ' if which else ''}{done:,} of {goal:,}")
            self._checkpoint.save_if_due()
        return welch_t([sums[group] for group in fixed], sums[RANDOM])

    def _follow_up(self, t: Ratios, traces: int, last: bool) -> tuple[Floats, Floats]:
        """Return the peaks of the first set that a second confirms, and those that stay open."""
        above = np.flatnonzero(np.abs(t) > self._threshold)
        group, row, column = peaks = np.unravel_index(above, t.shape)
        fixed, samples, places = np.unique(group), np.unique(column), (row, column)
        in_second = (np.searchsorted(fixed, group), row, np.searchsorted(samples, column))
        first, still_open = t[peaks], np.ones(len(group), np.bool_)
        confirmed, unresolved = np.zeros((2, *t.shape[1:]))
        for multiple, refutes_below in SECOND_LOOKS if last else SECOND_LOOKS[:1]:
            count = multiple * traces
            again = self._t(1, fixed.tolist(), samples, count, count)[0][in_second] * np.sign(first)
            weaker = np.minimum(np.abs(first), again)
            np.maximum.at(confirmed, places, np.where(again > THRESHOLD, weaker, 0))
            still_open &= again >= refutes_below
            if confirmed.any() or not still_open.any():
                return confirmed, unresolved
        np.maximum.at(unresolved, places, np.abs(first) * still_open)
        return confirmed, unresolved

    def decide(self, traces: int, first_look: int) -> TTest:
        """Run the test. Stop at a confirmed leak, but not before `first_look` traces."""
        with self._checkpoint as (self._first, self._history):
            return self._decide(traces, first_look)

    def _decide(self, traces: int, first_look: int) -> TTest:
        everything, fixed = np.arange(self.tested.shape[1]), list(range(FIXED_VALUES))
        threshold, recorded = self._threshold, 0
        for count in _looks(traces):
            is_dear = len(self.tested) == 1 or self.tested.size > _MANY_TESTS
            if count in self._history or (is_dear and count < min(first_look, traces)):
                continue
            t, error = self._t(0, fixed, everything, count, traces)
            t[:, ~self.tested] = error[~self.tested] = 0
            peak, last, self._second = float(max(t.max(), -t.min())), count == traces, {}
            confirmed = unresolved = np.zeros(t.shape[1:])
            stands_out = peak > threshold + _EARLY_MARGIN and count >= first_look
            if stands_out or (last and peak > threshold):
                confirmed, unresolved = self._follow_up(t, count, last)
                recorded += sum(moments.count for moments in self._second.values())
            if last or confirmed.any():
                break
            self._history[count] = peak
        strongest, t = np.abs(t, out=t).max(axis=(1, 2)).argmax(), t.max(axis=0)
        return TTest(
            traces=count,
            recorded=recorded + sum(moments.count for moments in self._first.values()),
            t=t,
            strongest=int(strongest),
            threshold=threshold,
            peaks=int(np.count_nonzero(t.max(axis=0) > threshold)),
            resolution=threshold * error,
            confirmed=confirmed,
            unresolved=unresolved,
            history=self._history | {count: peak},
        )
