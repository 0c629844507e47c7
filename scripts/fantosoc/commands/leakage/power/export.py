"""Writes traces a batch at a time: as NumPy arrays in one `.npz`, or as Riscure's `.trs`."""

import functools
import itertools
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.power import batches
from fantosoc.commands.leakage.power.mailbox import MailboxLayout
from fantosoc.commands.leakage.power.pool import Pool
from fantosoc.commands.leakage.power.settings import INPUT, KEY
from fantosoc.commands.leakage.power.window import Window
from fantosoc.errors import BadInput
from fantosoc.support import files
from fantosoc.support.progress import Progress

DEFAULT_TRACES = 10_000
_SAMPLES_IN_A_BATCH = 20_000_000

Parts = Iterator[NDArray[Any]]  # of an array with a row for each trace


def _write_npz(file: BinaryIO, arrays: Iterable[tuple[str, int, Parts]]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, rows, parts in arrays:
            first = next(parts)
            header = {"descr": first.dtype.str, "fortran_order": False}
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                shape = (rows, *first.shape[1:])
                np.lib.format.write_array_header_1_0(member, header | {"shape": shape})
                for part in itertools.chain([first], parts):
                    member.write(part.tobytes())


def _write_trs(path: str, arrays: Mapping[str, Parts]) -> None:
    """Flatten each trace. The other arrays become its parameters, such as INPUT for `inputs`."""
    import trsfile
    from trsfile.parametermap import TraceParameterMap

    names = [name.removesuffix("s").upper() for name in list(arrays)[1:]]
    with trsfile.trs_open(path, "w", use_mmap=False) as trace_set:
        for samples, *values in zip(
            *map(itertools.chain.from_iterable, arrays.values()), strict=True
        ):
            parameters = TraceParameterMap()
            for name, value in zip(names, values, strict=True):
                if value.size:
                    parameters.add_parameter(name, value.tobytes())
            coding = trsfile.SampleCoding["FLOAT" if samples.dtype.kind == "f" else "SHORT"]
            trace_set.append(trsfile.Trace(coding, samples.ravel(), parameters))


def save(path: str, traces: int, arrays: Mapping[str, Parts], **legend: NDArray[Any]) -> None:
    """Write arrays, of which the first holds the samples. Only `.npz` has room for a legend."""
    with files.replacing(path) as file:
        if not path.lower().endswith(".trs"):
            streamed = [(name, traces, parts) for name, parts in arrays.items()]
            whole = [(name, len(array), iter([array])) for name, array in legend.items()]
            _write_npz(file, streamed + whole)
        elif file.seekable():
            _write_trs(file.name, arrays)
        else:
            raise BadInput(f"cannot write {path}: a .trs needs a regular file.")


def _interleaved(parts: Parts) -> Parts:
    """Alternate the traces of a fixed and a random batch. The last random one may lack a trace."""
    for fixed in parts:
        varied = next(parts, fixed[:0])
        both = np.empty((len(fixed) + len(varied), *fixed.shape[1:]), fixed.dtype)
        both[0::2], both[1::2] = fixed, varied
        yield both


def write(
    path: str,
    pool: Pool,
    experiment: batches.Experiment,
    layout: MailboxLayout,
    window: Window,
    fixed_value: int,
    traces: int,
) -> None:
    """Write the first set of one t-test."""
    batch_traces = max(1, _SAMPLES_IN_A_BATCH // window.owners.size)
    fixed = batches.plan(0, fixed_value, 0, (traces + 1) // 2, batch_traces)
    varied = batches.plan(0, batches.RANDOM, 0, traces // 2, batch_traces)
    plan = sorted([*fixed, *varied], key=lambda batch: batch.traces.start)
    record = functools.partial(batches.record, experiment, np.arange(window.owners.size))

    def recorded() -> Iterator[NDArray[np.uint16]]:
        with Progress("Exporting traces", traces) as progress:
            for samples in pool.in_order(record, plan):
                progress.advance(len(samples))
                yield samples.reshape(-1, *window.owners.shape)

    def drawn(group: str) -> Parts:
        part = layout.varied.get(group, slice(0, 0))
        return _interleaved(batches.draw(experiment, batch)[:, part] for batch in plan)

    arrays = {"traces": _interleaved(recorded()), "inputs": drawn(INPUT), "keys": drawn(KEY)}
    arrays["is_fixed"] = iter([np.arange(traces) % 2 == 0])
    labels, models = np.array([(signal.label, signal.model.name) for signal in window.signals]).T
    save(path, traces, arrays, signals=labels, models=models, addresses=window.owners)
