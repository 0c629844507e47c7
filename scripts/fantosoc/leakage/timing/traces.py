"""Finds where the traces of two calls part, when only their secrets differ."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fantosoc.soc import memory_map
from fantosoc.targets.trace import Trace

BRANCH, CACHE_LINE, DURATION = "branch", "cache_line", "duration"
WITHIN_LINE, UNCACHED = "within_line", "uncached"
LEAKS = (BRANCH, CACHE_LINE, DURATION)

# A kind, the instruction's place in the call, and its address.
Difference = tuple[str, int, int]


def _first(kind: str, where: NDArray[np.bool_], call: Trace) -> Iterator[Difference]:
    if where.any():
        index = int(where.argmax())
        yield kind, index, int(call["pc"][index])


def address_differences(first: Trace, second: Trace, has_cache: bool) -> Iterator[Difference]:
    """The first of each kind. Once the calls branch apart, nothing more can be compared."""
    common = min(len(first), len(second))
    parted = first["pc"][:common] != second["pc"][:common]
    if parted.any():
        common = int(parted.argmax())
        yield BRANCH, common - 1, int(first["pc"][common - 1])
    ours, theirs = first["address"][:common], second["address"][:common]
    differ = ours != theirs
    uncached = ((ours & theirs) >= memory_map.CACHE_BYPASS) | (not has_cache)
    same_line = (ours ^ theirs) < memory_map.CACHE_LINE_BYTES
    yield from _first(CACHE_LINE, differ & ~uncached & ~same_line, first)
    yield from _first(WITHIN_LINE, differ & ~uncached & same_line, first)
    yield from _first(UNCACHED, differ & uncached, first)


def durations(call: Trace) -> NDArray[np.uint32]:
    """The cycles from the retirement of each instruction to that of the next."""
    return np.diff(call["cycle"], prepend=call["cycle"][0]).astype(np.uint32)


def duration_differences(expected: NDArray[np.uint32], call: Trace) -> Iterator[Difference]:
    """For calls from the same starting state."""
    if len(expected) == len(call):
        yield from _first(DURATION, expected != durations(call), call)


def longest_gap(reached: NDArray[np.bool_]) -> int:
    """The length of the longest run of instructions that were not reached."""
    marks = np.flatnonzero(np.concatenate([[True], reached, [True]]))
    return int(np.diff(marks).max()) - 1
