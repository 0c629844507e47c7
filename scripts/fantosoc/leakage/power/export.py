"""Writes traces as NumPy arrays in one `.npz` file, a batch at a time."""

import functools
import zipfile
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fantosoc.leakage.power import batches
from fantosoc.leakage.power.pool import Pool
from fantosoc.leakage.power.window import Window
from fantosoc.support import files
from fantosoc.support.progress import Progress


def _stream(
    archive: zipfile.ZipFile,
    name: str,
    shape: tuple[int, ...],
    kind: DTypeLike,
    parts: Iterable[NDArray[Any]],
) -> None:
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        header = {"descr": np.dtype(kind).str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(member, header)
        for part in parts:
            member.write(part.tobytes())


def write(
    path: str, pool: Pool, experiment: batches.Experiment, window: Window, traces: int
) -> None:
    """The first set of traces, for the first fixed value."""
    plan = list(batches.plan(0, 0, 0, traces))

    def recorded() -> Iterable[NDArray[np.uint16]]:
        with Progress("Exporting traces", traces) as progress:
            for samples in pool.in_order(functools.partial(batches.record, experiment), plan):
                progress.advance(len(samples))
                yield samples * window.counted.ravel()

    labels = np.array([signal.label for signal in window.signals])
    with files.replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        _stream(archive, "traces", (traces, *window.owners.shape), np.uint16, recorded())
        inputs = (batches.draw(experiment, batch).inputs for batch in plan)
        _stream(archive, "inputs", (traces, experiment.input_bytes), np.uint8, inputs)
        classes = (batches.draw(experiment, batch).is_fixed for batch in plan)
        _stream(archive, "is_fixed", (traces,), np.bool_, classes)
        for name, array in (("signals", labels), ("addresses", window.owners)):
            _stream(archive, name, array.shape, array.dtype, [array])
