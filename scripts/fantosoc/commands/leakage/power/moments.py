"""Computes Welch's t-test from running sums, so that memory does not grow with the traces.

The tests of the variance, and of centred products, follow Schneider and Moradi, "Leakage assessment
methodology", CHES 2015.
"""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantosoc.support import bindings, native

MAX_T = 9999.0  # stands for the infinite t of two different constants
REPLAY_SOURCE = "sim/power/replay.cpp"
POWERS = np.array([[1], [2], [3], [4]])
_COLUMNS_AT_ONCE = 4096

Samples = NDArray[np.uint16]  # a row for each trace
Floats = NDArray[np.float64]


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

    @functools.cached_property
    def estimates(self) -> tuple[Floats, Floats]:
        """Return the means, and a row of variances if four powers allow; then their variances."""
        mean, square, *higher = self.powers / self.count
        variance = square - mean**2
        values, spreads = [mean], [variance]
        if higher:
            cube, fourth = higher
            central_fourth = fourth - mean * (4 * cube - mean * (6 * square - 3 * mean**2))
            values, spreads = [mean, variance], [variance, central_fourth - variance**2]
        return np.array(values), np.maximum(spreads, 0) / (self.count - 1)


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


def welch_t(fixed: Moments, varied: Moments) -> tuple[Floats, Floats]:
    """Return t for each estimate, and the standard error that it was divided by."""
    (value_f, variance_f), (value_v, variance_v) = fixed.estimates, varied.estimates
    difference, error = value_f - value_v, np.sqrt(variance_f + variance_v)
    difference[np.abs(difference) < 1e-9] = 0  # rounding, between samples that never vary
    return np.clip(difference / np.maximum(error, 1e-12), -MAX_T, MAX_T), error


def against(fixed: Sequence[Moments], varied: Moments) -> Floats:
    """Return t and its error, each by fixed class. A few columns at a time stay in the cache."""
    powers, columns = varied.powers.shape
    found = np.empty((2, len(fixed), powers // 2, columns))
    for start in range(0, columns, _COLUMNS_AT_ONCE):
        some = np.s_[..., start : start + _COLUMNS_AT_ONCE]
        other, *own = (Moments(part.count, part.powers[some]) for part in (varied, *fixed))
        for number, moments in enumerate(own):
            found[0, number][some], found[1, number][some] = welch_t(moments, other)
    return found
