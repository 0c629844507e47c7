"""Computes Welch's t-test from running sums, so that memory does not grow with the traces.

The tests of the variance, and of centred products, follow Schneider and Moradi, "Leakage assessment
methodology", CHES 2015.
"""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantosoc.support import bindings, native
from fantosoc.support.resources import resource

REPLAY_SOURCE = "sim/power/replay.cpp"
POWERS = np.array([[1], [2], [3], [4]])

Samples = NDArray[np.uint16]  # a row for each trace
Floats = NDArray[np.float64]
Ratios = NDArray[np.float32]


@functools.cache
def library_path() -> Path:
    flags = "-O3 -fvisibility=hidden -ffp-contract=off -fno-math-errno -fno-trapping-math"
    return native.build("power-replay", resource(REPLAY_SOURCE), flags)


@dataclass(frozen=True)
class Moments:
    """Holds sums over the traces of one class: four powers of each sample, or two of a product."""

    count: int
    powers: Floats

    @classmethod
    def of(cls, samples: Samples) -> "Moments":
        x = samples.astype(float)
        x2 = x * x
        return cls(len(x), np.array([part.sum(axis=0) for part in (x, x2, x2 * x, x2 * x2)]))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.count + other.count, self.powers + other.powers)


class Products(NamedTuple):
    """Names pairs or triples of samples. Mirrors its namesake in sim/power/products.h.

    Both classes have the same centres. So samples that are jointly independent of the secrets give
    the same mean product in both, however roughly the centres were estimated.
    """

    tuples: NDArray[np.int32]
    centres: NDArray[np.float32]

    def moments(self, chunks: Iterable[Samples], library: bytes) -> Moments:
        sum_products = bindings.load(native.as_file(library), REPLAY_SOURCE).sum_products
        tuples, centres = map(np.ascontiguousarray, self)
        shape = {"tuple_count": len(tuples), "order": tuples.shape[1]}
        products = bindings.structure(centres=centres, samples=len(centres), tuples=tuples, **shape)
        sums, count = np.zeros((2, len(tuples))), 0
        for chunk in chunks:
            sum_products(products, np.ascontiguousarray(chunk.T), len(chunk), sums)
            count += len(chunk)
        return Moments(count, sums)


def welch_t(fixed: Sequence[Moments], varied: Moments) -> tuple[Ratios, Ratios]:
    """Return t by fixed class, and the largest standard error that it was divided by.

    Each has a row for the means, and one for the variances if four powers allow.
    """
    powers, columns = varied.powers.shape
    t = np.empty((len(fixed), powers // 2, columns), np.float32)
    sums = [(np.ascontiguousarray(part.powers, float), part.count) for part in (*fixed, varied)]
    classes = np.array([(own.ctypes.data, count) for own, count in sums], np.uintp)
    library = bindings.load(library_path(), REPLAY_SOURCE)
    library.welch_t(classes, *t.shape, t, errors := np.empty_like(t[0]))
    return t, errors
