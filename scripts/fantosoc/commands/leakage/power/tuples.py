"""Chooses the pairs or triples of samples that a test of higher order takes."""

import itertools
import math
import random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.power.bit_signatures import aligned_values, signatures
from fantosoc.commands.leakage.power.mailbox import MailboxLayout
from fantosoc.commands.leakage.power.source import Columns, TraceSource

MAX_TUPLES = 2_400_000  # all pairs of 1,536 samples
_CALLS = 33
_MAX_PARTNERS = 8  # of a value, among the later ones that hold one of its bits

Tuples = NDArray[np.int32]


def neighbours(count: int, order: int) -> tuple[Tuples, int]:
    """Return all the tuples of samples that lie near each other, and how near that is."""
    span = 1
    while span < count and count * math.comb(span + order - 1, order - 1) <= MAX_TUPLES:
        span += 1
    offsets = itertools.combinations_with_replacement(range(span), order - 1)
    shapes = np.array([(0, *others) for others in offsets], np.int32)
    tuples = (np.arange(count, dtype=np.int32)[:, None, None] + shapes).reshape(-1, order)
    return tuples[tuples[:, -1] < count], span


def _distinct(numbers: NDArray[Any]) -> NDArray[Any]:
    """Do as `np.unique`, whose hashing is slower than a sort if few numbers repeat."""
    numbers.sort()
    return np.compress(np.diff(numbers, prepend=~numbers[:1]) != 0, numbers)


def with_common_masks(
    source: TraceSource, layout: MailboxLayout, columns: Columns, span: int
) -> Tuples:
    """Return the pairs of results, `span` or more apart, in which the masks of two bits cancel.

    With the secrets held, two such bits have one signature.
    """
    seeds, window = random.Random(0), source.window
    mailboxes = np.array([layout.drawn((), seeds) for _ in range(_CALLS)], np.uint8)
    if source.replay:
        cycles = np.flatnonzero(window.instructions >= 0)
        first = window.first_instruction
        nodes = source.replay.results(first)[window.instructions[cycles] - first]
        cycles, program = cycles[nodes > 0], source.replay.part_program(nodes, True)
        results = program.words(mailboxes)
    else:
        keys, results = aligned_values(
            source.scope,
            mailboxes,
            True,
            lambda log, chosen: log.results[chosen],
            window.first_instruction,
        )
        cycles = window.cycles_of(keys)
    samples = source.representative_of(columns)[cycles * len(window.signals)]
    tested = (cycles >= 0) & (samples >= 0)
    bits = signatures(results[:, tested]) >> 1  # the first call's is always 0
    held = _distinct((bits << 32 | samples[tested, None].astype(np.uint64))[bits != 0])
    bit, sample = held >> 32, (held % (1 << 32)).astype(int)
    pairs = [
        (sample[:-step] << 32 | sample[step:])[
            (bit[:-step] == bit[step:]) & (sample[step:] - sample[:-step] >= span)
        ]
        for step in range(1, _MAX_PARTNERS + 1)
    ]
    return np.column_stack(np.divmod(_distinct(np.concatenate(pairs)), 1 << 32)).astype(np.int32)
