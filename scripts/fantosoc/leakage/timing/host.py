"""The timing test on the host, where time is noisy: one fixed secret against random ones."""

import random

import numpy as np

from fantosoc.catalog.impl import USUAL_BATCH_BLOCKS
from fantosoc.leakage.result import Verdict
from fantosoc.leakage.timing import statistics, trials
from fantosoc.leakage.timing.result import Classes, Sampled
from fantosoc.leakage.timing.statistics import Times
from fantosoc.leakage.timing.trials import COLD, LONG_BLOCKS, Message, Trial
from fantosoc.targets.session import Session

QUICK_TRACES = 2 * statistics.ENOUGH_PER_CLASS
FULL_TRACES = 100_000
_LONG_SHARE = 5  # long messages get one in so many traces, once there are enough
_BATCH_BYTES = 1 << 18


def _sample(
    session: Session, message: Message, count: int, source: random.Random
) -> tuple[Times, Times]:
    """The classes come in random order, so that no drift or interruption can favour one."""
    variant = session.variant
    size = trials.secret_bytes(variant, message)
    fixed = Trial(message, COLD, bytes(size))
    is_fixed = [index % 2 == 0 for index in range(count)]
    source.shuffle(is_fixed)
    step = _BATCH_BYTES // trials.trial_bytes(variant, message)
    cycles: list[int] = []
    for start in range(0, count, step):
        classes = is_fixed[start : start + step]
        batch = [
            fixed if same else Trial(message, COLD, source.randbytes(size)) for same in classes
        ]
        reply = session.exchange(trials.pack(variant, batch))
        answers = trials.unpack(variant, batch, reply.data)
        # The model is too slow for them all, so it checks one of each class in each batch.
        for index in map(classes.index, set(classes)):
            trials.check(variant, batch[index], answers[index])
        cycles += [answer.cycles for answer in answers]
    times, chosen = np.array(cycles, np.int64), np.array(is_fixed)
    return times[chosen], times[~chosen]


def _experiment(session: Session, message: Message, count: int, source: random.Random) -> Classes:
    fixed, varied = _sample(session, message, count, source)
    t = statistics.max_t(fixed, varied)
    leaks = statistics.leaks(t, min(len(fixed), len(varied)))
    rounded = None if t is None else round(t, 2)
    return Classes(message.length, count, rounded, leaks, statistics.histograms(fixed, varied))


def examine(
    session: Session, quick: bool, traces: int | None, seed: int
) -> tuple[Verdict, Sampled]:
    traces = traces or (QUICK_TRACES if quick else FULL_TRACES)
    source = random.Random(seed)
    size = session.variant.cipher.block_bytes
    iv = source.randbytes(size)
    long_traces = max(min(traces, QUICK_TRACES), traces // _LONG_SHARE)
    batch = session.variant.impl.batch_blocks
    long_blocks = LONG_BLOCKS + (batch if batch > USUAL_BATCH_BLOCKS else 0)
    experiments = [
        _experiment(session, Message(size, iv), traces, source),
        _experiment(session, Message(long_blocks * size, iv), long_traces, source),
    ]
    verdicts = [experiment.leaks for experiment in experiments]
    max_t = max((each.max_t for each in experiments if each.max_t is not None), default=None)
    verdict = Verdict(True if any(verdicts) else None if None in verdicts else False)
    return verdict, Sampled(max_t, experiments)
