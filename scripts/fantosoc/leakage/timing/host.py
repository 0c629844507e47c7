"""The timing test on the host, where time is noisy: one fixed secret against random ones."""

import random

import numpy as np

from fantosoc.catalog.entries import USUAL_BATCH_BLOCKS
from fantosoc.leakage.timing import statistics
from fantosoc.leakage.timing import trials
from fantosoc.leakage.timing.statistics import Times
from fantosoc.leakage.timing.trials import COLD
from fantosoc.leakage.timing.trials import LONG_BLOCKS
from fantosoc.leakage.timing.trials import Message
from fantosoc.leakage.timing.trials import Trial
from fantosoc.report.document import Row
from fantosoc.targets.session import Call, Session

QUICK_TRACES = 2 * statistics.ENOUGH_PER_CLASS
FULL_TRACES = 100_000
_LONG_SHARE = 5  # long messages get one in so many traces, once there are enough
_BATCH_BYTES = 1 << 18


def _sample(
    session: Session, message: Message, count: int, source: random.Random
) -> tuple[Times, Times]:
    """The classes come in random order, so that no drift or interruption can favour one."""
    variant = session.runner.variant
    size = trials.secret_bytes(variant, message)
    fixed = Trial(message, COLD, bytes(size))
    is_fixed = [index % 2 == 0 for index in range(count)]
    source.shuffle(is_fixed)
    step = _BATCH_BYTES // trials.trial_bytes(variant, message)
    cycles: list[int] = []
    for start in range(0, count, step):
        classes = is_fixed[start : start + step]
        trials = [
            fixed if same else Trial(message, COLD, source.randbytes(size)) for same in classes
        ]
        reply = session.call(Call(b"", b"", trials.pack(variant, trials)))
        answers = trials.unpack(variant, trials, reply.data)
        # The model is too slow for them all, so it checks one of each class in each batch.
        for index in map(classes.index, set(classes)):
            trials.check(variant, trials[index], answers[index])
        cycles += [answer.cycles for answer in answers]
    times, chosen = np.array(cycles, np.int64), np.array(is_fixed)
    return times[chosen], times[~chosen]


def _experiment(session: Session, message: Message, count: int, source: random.Random) -> Row:
    fixed, varied = _sample(session, message, count, source)
    t = statistics.max_t(fixed, varied)
    return {
        "bytes": message.length,
        "traces": count,
        "max_t": None if t is None else round(t, 2),
        "leaks": statistics.leaks(t, min(len(fixed), len(varied))),
        "histogram": statistics.histograms(fixed, varied),
    }


def evidence(session: Session, traces: int, seed: int) -> Row:
    source = random.Random(seed)
    size = session.runner.variant.cipher.block_bytes
    iv = source.randbytes(size)
    long_traces = max(min(traces, QUICK_TRACES), traces // _LONG_SHARE)
    batch = session.runner.variant.impl.batch_blocks
    long_blocks = LONG_BLOCKS + (batch if batch > USUAL_BATCH_BLOCKS else 0)
    experiments = [
        _experiment(session, Message(size, iv), traces, source),
        _experiment(session, Message(long_blocks * size, iv), long_traces, source),
    ]
    verdicts = [experiment["leaks"] for experiment in experiments]
    values = [experiment["max_t"] for experiment in experiments]
    return {
        "leaks": True if any(verdicts) else None if None in verdicts else False,
        "traces": traces + long_traces,
        "max_t": max((t for t in values if t is not None), default=None),
        "experiments": experiments,
    }
