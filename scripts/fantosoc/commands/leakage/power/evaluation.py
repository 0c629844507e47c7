"""Runs the campaigns on one call: at each order, one that varies its input and one its key."""

import functools
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fantosoc.commands.leakage.power import batches, tuples
from fantosoc.commands.leakage.power.campaign import Indices, TTest, TvlaCampaign
from fantosoc.commands.leakage.power.device import DeviceUnderTest
from fantosoc.commands.leakage.power.model import VALUE, LeakageModel
from fantosoc.commands.leakage.power.moments import Moments, Products
from fantosoc.commands.leakage.power.pool import Pool
from fantosoc.commands.leakage.power.proof import PowerProof, prove
from fantosoc.commands.leakage.power.resume import checkpoint_folder
from fantosoc.commands.leakage.power.settings import MAX_TRACES, PowerSettings
from fantosoc.commands.leakage.power.source import LANES, Columns, source_for
from fantosoc.commands.leakage.power.window import Flags
from fantosoc.report.coverage import Verdict
from fantosoc.support.progress import Progress

MIN_TIMED_TRACES = 1000
_SCREENING_TRACES = 100
_TIMED_SAMPLES = 200_000_000  # some hundredths of a second
_MAX_PROVED_TRANSITIONS = 5000  # about a second
# For each trace of a t-test: half a trace of each class, and a fifth more for second sets.
_RECORDED_PER_TRACE = 1.2 * (batches.FIXED_VALUES + 1) / 2

Tests = Mapping[str, TTest]  # by what they vary


class Statistics(NamedTuple):
    """Says what the campaigns of one order test: single samples, or products of some."""

    order: int
    columns: Columns
    products: Products | None = None  # of entries of `columns`
    span: int = 0  # samples this far apart or more are not all combined; 0 if all are
    distant_pairs: int = 0  # that were added, since their masks cancel


def leaks(tests: Tests) -> bool:
    return any(test.verdict is Verdict.LEAK for test in tests.values())


class PowerEvaluation:
    """Samples are tested even where they are proved, which costs little and checks the proofs."""

    def __init__(self, device: DeviceUnderTest, settings: PowerSettings, pool: Pool) -> None:
        self.device, self.settings, self._pool = device, settings, pool
        source = self.source = source_for(device.setup)
        self._first_order = Statistics(1, source.distinct)
        # A sum of several words may hold all shares, so only its mean must be independent.
        self._is_sum = np.tile(
            [s.is_memory for s in source.window.signals], (source.window.cycles, 1)
        )
        self._is_sum[-1] |= not source.window.steady
        self._batch_traces = min(source.batch_traces, batches.BATCH_TRACES)

    def holding(self, model: LeakageModel) -> Flags:
        """Tell which of the distinct samples stand for some of this model."""
        source, window = self.source, self.source.window
        own = np.tile([signal.model == model for signal in window.signals], window.cycles)
        stand_ins = source.representative_of(source.distinct)[own]
        return np.isin(np.arange(len(source.distinct)), stand_ins)

    @functools.cached_property
    def proof(self) -> PowerProof:
        """Prove distinct samples: all values, and all transitions if there are few."""
        source, layout, setup = self.source, self.device.layout, self.device.setup
        proved = np.zeros(len(source.distinct), np.bool_)
        tried = self.holding(VALUE) | (len(proved) <= _MAX_PROVED_TRANSITIONS)
        # The prover would spend seconds in vain on masks that a stateful unit or the DRBG has
        # stretched, and on each part of a long window.
        is_stretched = setup.marks.unit_starts or self.device.variant.impl.rng == "drbg"
        tried &= not (is_stretched or setup.part)
        if not (source.replay and self.settings.masks and self.device.takes_masks and tried.any()):
            return PowerProof(proved, [], [])
        nodes = source.replay.nodes[source.distinct[tried]]
        found = prove(source.replay, layout, source.window.signals, nodes)
        proved[tried] = found.proved
        return found._replace(proved=proved)

    @functools.cached_property
    def _higher_orders(self) -> list[Statistics]:
        """Combine the samples of the first model, but for sums, constants and repeats."""
        orders = range(2, self.settings.highest_order(self.device.variant.impl) + 1)
        if not orders:
            return []
        source, model = self.source, self.device.setup.models[0]
        of_model = [signal.model == model for signal in source.window.signals]
        columns = source.distinct_among((of_model & ~self._is_sum).ravel())
        screening = batches.Batch(2, batches.RANDOM, range(_SCREENING_TRACES))
        experiments = map(self.experiment, self.device.layout.varied)
        samples = np.concatenate([batches.record(test, columns, screening) for test in experiments])
        hashes = np.einsum(
            "t,ts", np.random.default_rng(0).integers(2**48, size=len(samples)), samples
        )
        first = np.sort(np.unique(hashes, return_index=True)[1])
        varying = first[np.ptp(samples, axis=0)[first] > 0]
        kept = varying if varying.size else first[:1]
        columns, centres, found = columns[kept], samples.mean(axis=0, dtype=np.float32)[kept], []
        for order in orders:
            chosen, span = tuples.neighbours(len(columns), order)
            distant, span = chosen[:0], span if span < len(columns) else 0
            if span and order == 2 and model == VALUE:
                distant = tuples.with_common_masks(source, self.device.layout, columns, span)
            products = Products(np.concatenate([chosen, distant]), centres)
            found.append(Statistics(order, columns, products, span, len(distant)))
        return found

    def experiment(self, varied: str) -> batches.Experiment:
        layout, seed = self.device.layout, self.settings.seed
        part = range(layout.size)[layout.varied[varied]]
        return batches.Experiment(self.device.setup, seed, layout.held, part, layout.valid[varied])

    @functools.cached_property
    def traces(self) -> int:
        """Return the size of each t-test. Time a batch to see what the budget buys."""
        if self.settings.traces:
            return self.settings.traces
        if self.proof.proved.all() and not self._higher_orders:
            return MIN_TIMED_TRACES
        experiment, seconds = self.experiment(next(iter(self.device.layout.varied))), 0.0
        per_trace = _RECORDED_PER_TRACE * len(self.device.layout.varied)
        for _, columns, products, *_ in (self._first_order, *self._higher_orders):
            tests = len(products.tuples if products else columns)
            count = min(self._batch_traces, LANES * max(1, _TIMED_SAMPLES // LANES // tests))
            count = count if self.source.replay else max(1, min(count, self._batch_traces // 10))
            self.source.prepare(columns)
            start = time.thread_time()
            batches.summarise(experiment, columns, products, batches.Batch(2, 0, range(count)))
            seconds += per_trace * (time.thread_time() - start) / count
            if seconds * MIN_TIMED_TRACES > self.settings.seconds:
                return MIN_TIMED_TRACES
        affordable = self.settings.seconds / max(seconds, 1e-9)
        return min(max(int(float(f"{affordable:.2g}")), MIN_TIMED_TRACES), MAX_TRACES)

    def _run(
        self, varied: str, statistics: Statistics, chosen: Indices, plan: Iterable[batches.Batch]
    ) -> Iterator[Moments]:
        _, columns, products, *_ = statistics
        if not products:
            columns = columns[chosen]
        elif len(chosen) < len(products.tuples):
            used, renumbered = np.unique(products.tuples[chosen], return_inverse=True)
            subset = renumbered.reshape(len(chosen), -1).astype(np.int32)
            columns, products = columns[used], Products(subset, products.centres[used])
        work = functools.partial(batches.summarise, self.experiment(varied), columns, products)
        return self._pool.in_order(work, plan)

    def _campaigns(
        self, statistics: Statistics, folder: Path, first_look: int, label: str
    ) -> Tests:
        order, columns, products, *_ = statistics
        tested = np.ones((1, len(products.tuples)) if products else (2, len(columns)), np.bool_)
        if not products:
            tested[1] = ~self._is_sum.flat[columns]
        tests = {}
        for name in self.device.layout.varied:
            title = f"{label} of {self.device.variant}, varying the {name}, at order {order}"
            with Progress(title) as progress:
                run = functools.partial(self._run, name, statistics)
                saved = folder / f"{name}-{order}"
                campaign = TvlaCampaign(run, tested, self._batch_traces, saved, progress.show)
                tests[name] = campaign.decide(self.traces, first_look)
        return tests

    def decide(self, first_look: int, label: str) -> list[tuple[Statistics, Tests]]:
        """Test each order in turn, until one leaks."""
        settings = f"{self.settings} {self.traces}"
        with checkpoint_folder(self.device.setup.key, settings, Path(__file__).parent) as folder:
            tests = self._campaigns(self._first_order, folder, first_look, label)
            decided = [(self._first_order, tests)]
            for statistics in [] if leaks(tests) else self._higher_orders:
                decided.append((statistics, self._campaigns(statistics, folder, first_look, label)))
                if leaks(decided[-1][1]):
                    break
        return decided
