"""Measures the matrix of attacks, its short form in the README, and the correlation's speed."""

import functools
import time
from collections.abc import Callable, Iterable

import numpy as np

from fantosoc.commands.leakage import matrix
from fantosoc.commands.leakage.attack.correlation import ClassSums
from figure_tables import full_table, markdown

MATRIX_TRACES, KEYS = 1_000_000, 3
UNMASKED = ("table", "table-bypass", "parity", "bitsliced", "lbox-x2", "engine")
SHORT_FORM = (*UNMASKED, "masked-table", "masked", "masked-lbox", "masked-engine")
HEADER = ["Implementation", "Cycles a byte", "Added ALUTs", "Timing", "Prime and probe"]
HEADER += ["First-order CPA", "Second-order CPA"]
SBOXES, CLASSES, RUNS = 16, 256, 5
SIZES = ((10_000, 384), (100_000, 384), (50_000, 2000))  # traces, and samples in each


@functools.cache
def _matrix() -> dict[str, matrix.MatrixRow]:
    rows = matrix.matrix(traces=MATRIX_TRACES, keys=KEYS)
    return {row.variant.impl.name: row for row in rows}


def _lines(impls: Iterable[str]) -> list[list[str]]:
    return [[f"`{name}`", *_matrix()[name].cells()[2:]] for name in impls]


def _short_form() -> str:
    table = markdown(HEADER, _lines(SHORT_FORM))
    return (
        f"{table}\nSimulated on `vexriscv` by `fantosoc leak matrix --traces {MATRIX_TRACES} "
        f"--keys {KEYS}`. The last three\ncolumns give the traces to the key; for correlation "
        "power analysis (CPA), the median at noise 1. The\n"
        "cache's spy stops at 100 traces if it sees the same lines every time.\n"
    )


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _race(count: int, samples: int) -> list[str]:
    from scalib.attacks import Cpa
    from scalib.config import Config, ThreadPool

    source = np.random.default_rng(1)
    traces = source.integers(-2048, 2048, (count, samples), np.int16)
    labels = source.integers(0, CLASSES, (count, SBOXES), np.uint16)
    models, found = source.normal(size=(SBOXES, CLASSES, samples)), {}

    def ours() -> None:
        sums = ClassSums(SBOXES, CLASSES, samples)
        sums.add(labels.T.astype(np.uint8), traces)
        found["ours"] = sums.correlations(models)

    def theirs() -> None:
        cpa = Cpa(CLASSES, Cpa.Xor)
        cpa.fit_u(traces, labels)
        found["theirs"] = cpa.get_correlation(models)

    with Config(threadpool=ThreadPool(1)).activate():
        own, other = np.min([[*map(_cpu_seconds, (ours, theirs))] for _ in range(RUNS)], axis=0)
    np.testing.assert_allclose(found["ours"], found["theirs"], atol=1e-4)
    times = (f"{1000 * seconds:,.0f}" for seconds in (own, other))
    return [f"{count:,}", f"{samples:,}", *times, f"{other / own:.1f}x"]


def correlation_speed() -> str:
    header = ["Traces", "Samples", "Ours, ms", "SCALib, ms", "Speed-up"]
    return full_table(header, (_race(*size) for size in SIZES))


TABLES: dict[str, Callable[[], str]] = {
    "matrix": lambda: full_table(HEADER, _lines(_matrix())),
    "matrix-short": _short_form,
    "correlation-speed": correlation_speed,
}
