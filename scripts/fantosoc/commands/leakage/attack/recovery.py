"""Finds a key from blocks and their traces. Nothing that it is given holds the key or a mask.

This is correlation power analysis (Brier, Clavier and Olivier, CHES 2004) with a profiled model.
"""

import functools
import operator
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.attack.correlation import Bytes, ClassSums, Floats, Samples
from fantosoc.commands.leakage.attack.intermediates import Intermediates

ALONE = -1  # in place of a pair's second cycle
_STEPS, _LIMIT = 1024, 20_000  # of a standard deviation, and in all
_FEW_TRACES = 4096

Observe = Callable[[int, int], Iterator[tuple[Bytes, Floats]]]  # blocks and traces, start to stop
Scores = list[dict[int, float]]  # for each S-box, by guess
Tallies = dict[int, tuple[int, ClassSums]]  # by round: the key bits that it assumes, and its sums


class Points(NamedTuple):
    """Names the points of interest: single cycles, and centred products of two."""

    cycles: NDArray[np.intp]  # two rows
    means: Floats  # of every cycle
    deviations: Floats

    def of(self, traces: Floats) -> Samples:
        scaled = np.ones((len(traces), len(self.means) + 1), np.float32)
        width = min(traces.shape[1], len(self.means))  # a window whose timing varies may be shorter
        scaled[:, :width] = (traces[:, :width] - self.means[:width]) / self.deviations[:width]
        first, second = (scaled.take(row, axis=1) for row in self.cycles)
        first *= second * _STEPS
        return np.asarray(first.clip(-_LIMIT, _LIMIT).round(), np.int16)


class RoundModel(NamedTuple):
    """Holds two arrays, by S-box, its input and point."""

    leakage: Floats
    ghosts: Samples  # what leaks before the key is added, and would favour a zero key


class Template(NamedTuple):
    points: Points
    models: list[RoundModel]
    last_leaks: list[int]  # for each round: the last cycle that surely leaks it, or -1


def without(ghosts: Samples, labels: Bytes, samples: Samples) -> Samples:
    return functools.reduce(np.subtract, map(operator.getitem, ghosts, labels), samples)


def best(scores: Scores) -> int:
    return sum(max(sbox, key=sbox.__getitem__) for sbox in scores)


def score(
    cipher: Intermediates, template: Template, observe: Observe, traces: int, tallies: Tallies
) -> list[Scores]:
    """Extend the tallies to so many traces. Each round assumes the best guesses of those before."""
    known, found = 0, []
    for number, (inputs, _, guesses, _) in enumerate(cipher.rounds):
        models, ghosts = template.models[number]
        if number not in tallies or tallies[number][0] != known:
            tallies[number] = known, ClassSums(*models.shape)
            if number and traces > _FEW_TRACES:  # go through them all again only if a guess stays
                break
        sums = tallies[number][1]
        for blocks, power in observe(sums.traces, traces):
            labels = inputs(cipher.as_rows([known]), blocks)
            sums.add(labels, without(ghosts, labels, template.points.of(power)))
        weights = models.std(axis=1) * sums.moments()[1]
        by_offset = np.einsum("sgp,sp->sg", sums.correlations(models), weights)
        keys = [known + sum(own[i % len(own)] for own in guesses) for i in range(256)]
        values = inputs(cipher.as_rows(keys), np.zeros((len(keys), cipher.block_bytes), np.uint8))
        scores = np.take_along_axis(by_offset, values ^ values[:, :1], axis=1).tolist()
        found.append([dict(zip(*own, strict=False)) for own in zip(guesses, scores, strict=True)])
        known += best(found[-1])
    return found


def candidates(cipher: Intermediates, scores: list[Scores]) -> list[bytes]:
    """Return the best key, with every value of the bits that no round took."""
    keys = cipher.as_rows([sum(map(best, scores)) + rest for rest in cipher.leftovers])
    return list(map(bytes, keys)) if len(scores) == len(cipher.rounds) else []
