"""Drives `sim/attack/correlation.cpp`. It keeps exact sums, whose size ignores the traces."""

import ctypes
import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fantosoc.support import native
from fantosoc.support.resources import resource

_FLAGS = "-O2 -ftree-vectorize -march=native -fvisibility=hidden -Wno-psabi"
_POINTERS = (ctypes.c_void_p,) * 3
_PROTOTYPES = (("add_traces", None, *_POINTERS, ctypes.c_size_t), ("correlate", None, *_POINTERS))

Bytes = NDArray[np.uint8]
Samples = NDArray[np.int16]
Floats = NDArray[np.floating[Any]]


@functools.cache
def _library() -> ctypes.CDLL:
    built = native.build("correlation", resource("sim/attack/correlation.cpp"), _FLAGS)
    return native.load(built, _PROTOTYPES)


class ClassSums:
    """Sums each sample over the traces, apart for each value of each S-box's label."""

    def __init__(self, sboxes: int, classes: int, samples: int) -> None:
        self.counts = np.zeros((sboxes, classes), np.int64)
        self.sums = np.zeros((sboxes, classes, samples), np.int64)
        self.squares = np.zeros(samples, np.int64)

    def _fields(self) -> bytes:
        addresses = (array.ctypes.data for array in (self.counts, self.sums, self.squares))
        return np.array([*self.sums.shape, *addresses], np.uintp).tobytes()

    @property
    def traces(self) -> int:
        return int(self.counts[0].sum())

    def moments(self) -> tuple[Floats, Floats]:
        """Return each sample's mean and standard deviation."""
        means = self.sums[0].sum(axis=0) / self.traces
        return means, np.sqrt(np.maximum(self.squares / self.traces - means**2, 0))

    def add(self, labels: Bytes, traces: Samples) -> None:
        """Add traces, each a row. `labels` has a row for each S-box."""
        traces = np.ascontiguousarray(traces)
        _library().add_traces(self._fields(), traces.ctypes.data, labels.tobytes(), len(traces))

    def correlations(self, models: Floats) -> Floats:
        """Return Pearson's r with `models[sbox, label ^ guess, sample]`, in that array's shape."""
        models, found = np.ascontiguousarray(models, np.float64), np.empty(self.sums.shape)
        _library().correlate(self._fields(), models.ctypes.data, found.ctypes.data)
        return found
