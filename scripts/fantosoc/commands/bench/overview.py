"""Lays out the one screen on which `make bench` ends."""

from collections.abc import Sequence

from fantosoc.commands.bench import bench_table, notes
from fantosoc.commands.bench.result import Measurement
from fantosoc.report import layout

MODE = "ctr"
_PAPERS_VARIANTS = ("table", "table-bypass", "online", "parity")


def _rank(result: Measurement) -> int:
    return (*_PAPERS_VARIANTS, name := result.variant.impl.name).index(name)


def report(results: Sequence[Measurement]) -> layout.Report:
    return [
        *(bench_table.section(sorted(group, key=_rank)) for group in bench_table.groups(results)),
        f"{notes.describe_checks(results)} The paper's variants come first. `fantosoc bench` "
        "adds the other modes and the sources; `fantosoc leak timing` tests the claims.",
        *notes.describe_counts(results),
    ]
