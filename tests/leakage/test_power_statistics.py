import itertools
import pickle

import numpy as np
import pytest
from scipy import stats

from fantosoc.commands.leakage.power import libraries, tuples
from fantosoc.commands.leakage.power.batches import (
    BATCH_TRACES,
    FIXED_VALUES,
    RANDOM,
    Experiment,
    draw,
    plan,
)
from fantosoc.commands.leakage.power.campaign import THRESHOLD, TvlaCampaign, threshold_for
from fantosoc.commands.leakage.power.moments import Moments, Products, welch_t
from fantosoc.report.coverage import Verdict


def weights(seed, traces, samples, chance=0.5):
    return np.random.default_rng(seed).binomial(32, chance, (traces, samples)).astype(np.uint16)


def t_between(fixed, varied):
    return welch_t([fixed], varied)[0][0]


def in_parts(samples):
    first, *others = map(Moments.of, np.array_split(samples, 7))
    return sum(others, first)


def test_means_and_variances_agree_with_scipy():
    classes = weights(1, 900, 20), weights(2, 1100, 20, 0.51)
    squares = [(samples - samples.mean(axis=0)) ** 2 for samples in classes]
    for t, pair in zip(t_between(*map(in_parts, classes)), (classes, squares), strict=True):
        assert t == pytest.approx(stats.ttest_ind(*pair, equal_var=False).statistic, abs=1e-5)


@pytest.mark.parametrize("order", [2, 3])
def test_higher_orders_agree_with_scipy_on_centred_products(order):
    classes = weights(3, 900, 6), weights(4, 1100, 6)
    chosen, span = tuples.neighbours(6, order)
    everything = itertools.combinations_with_replacement(range(6), order)
    assert (span, chosen.tolist()) == (6, list(map(list, everything)))
    products, library = Products(chosen, np.full(6, 15.5, np.float32)), libraries.replay_library()
    (t,) = t_between(*(products.moments(np.array_split(part, 3), library) for part in classes))
    centred = ((samples - 15.5)[:, chosen].prod(axis=2) for samples in classes)
    assert t == pytest.approx(stats.ttest_ind(*centred, equal_var=False).statistic, abs=1e-4)


@pytest.mark.parametrize("order", [2, 3])
def test_largest_products_are_summed_exactly(order):
    samples = np.tile(np.uint16([32, 0]), (700, 1))
    chosen, centres = tuples.neighbours(2, order)[0], np.float32([0.5, 31.5])
    sums = Products(chosen, centres).moments([samples], libraries.replay_library()).powers
    products = (samples - centres.astype(float))[:, chosen].prod(axis=2)
    assert np.array_equal(sums, [products.sum(axis=0), (products**2).sum(axis=0)])


def test_constant_samples_leak_only_if_they_differ():
    fixed, varied = (np.tile(np.uint16(row), (50, 1)) for row in ([7, 7], [7, 8]))
    (same, different), of_variances = t_between(Moments.of(fixed), Moments.of(varied))
    assert (same, of_variances.tolist()) == (0, [0, 0])
    assert different < -THRESHOLD


def test_threshold_keeps_chance_peaks_to_about_one():
    assert threshold_for(1000) == THRESHOLD
    for tests in (10**6, 10**7, 10**8):
        assert 0.7 < 2 * stats.norm.sf(threshold_for(tests)) * tests < 1.4


def campaign(path, shifts):
    """`shifts` gives, for a set and a fixed value, the t of each sample's mean at 1,000 traces.

    A shift may instead be a function of the traces' numbers.
    """

    def run(samples, batches):
        for batch in batches:
            noise = np.resize([1.0, -1.0], (len(batch.traces), 1)) * 1000**0.5 / 2
            shift = shifts.get((batch.which_set, batch.group), [0, 0])
            if callable(shift):
                shift = np.outer(shift(np.array(batch.traces)), [1, 0])
            values = (noise + shift)[:, samples]
            yield Moments(len(values), np.array([values.sum(0), (values**2).sum(0)]))

    return TvlaCampaign(run, np.ones((1, 2), bool), BATCH_TRACES, path, lambda _text: None)


@pytest.mark.parametrize(
    ("second", "verdict"),
    [
        ([5, 0], Verdict.LEAK),
        ([3, 0], Verdict.LEAK),  # by a second set four times as large
        ([2.2, 0], Verdict.LEAK),  # by one eight times as large
        (lambda trace: 2.2 * (trace < 2000), Verdict.CLEAN),  # chance that lasts for a while
        (lambda trace: 40 / np.sqrt(trace + 1), Verdict.INCONCLUSIVE),  # t stays near 3.5
        ([1, 0], Verdict.CLEAN),
        ([-9, 0], Verdict.CLEAN),
        ([0, 9], Verdict.CLEAN),
    ],
)
def test_peak_is_confirmed_refuted_or_left_open(tmp_path, second, verdict):
    test = campaign(tmp_path / "saved", {(0, 2): [5, 0], (1, 2): second}).decide(1000, 1000)
    assert (test.verdict, test.peaks, test.strongest) == (verdict, 1, 2)


def test_strong_leak_stops_the_campaign_at_the_first_look(tmp_path):
    test = campaign(tmp_path / "saved", {(0, 0): [0, 30], (1, 0): [0, 30]}).decide(8000, 1000)
    assert (test.verdict, test.traces) == (Verdict.LEAK, 1000)


def test_chance_peaks_among_many_samples_are_refuted(tmp_path):
    source = np.random.default_rng(1)

    def run(samples, batches):
        for batch in batches:
            count = len(batch.traces)
            sums = source.normal(0, count**0.5, len(samples))
            yield Moments(count, np.array([sums, np.full(len(samples), count)]))

    tested = np.ones((1, 300_000), bool)
    campaigns = (TvlaCampaign(run, tested, BATCH_TRACES, tmp_path / "saved", str) for _ in range(5))
    tests = [campaign.decide(1000, 1000) for campaign in campaigns]
    assert {test.verdict for test in tests} == {Verdict.CLEAN}
    assert any(test.peaks for test in tests)


def test_what_is_kept_does_not_grow_with_the_traces(tmp_path):
    def kept(traces):
        (saved := tmp_path / str(traces)).touch()
        campaign(saved, {}).decide(traces, 1000)
        sums, _history = pickle.loads(saved.read_bytes())
        return len(pickle.dumps(sums))

    assert kept(100_000) == kept(1000)


def test_traces_do_not_depend_on_how_they_are_batched():
    experiment = Experiment(None, 1, bytes(56), range(48, 52), ())

    def drawn(group, size):
        return np.concatenate([draw(experiment, batch) for batch in plan(0, group, 0, 4200, size)])

    assert np.array_equal(drawn(RANDOM, 500), drawn(RANDOM, 370))
    fixed = [np.unique(drawn(group, 500)[:, 48:], axis=0) for group in range(FIXED_VALUES)]
    assert len(np.unique(fixed, axis=0)) == FIXED_VALUES
