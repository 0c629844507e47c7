"""Measures the glitch test of the masked engine."""

from collections.abc import Sequence

import fantosoc
from fantosoc.report import markdown
from fantosoc.report.coverage import Verdict
from fantosoc.report.document import Row
from fantosoc.report.layout import Table

_HEADER = ("Direction", "Cycles", "Cones", "Proved", "Too wide", "Traces", "Resolution", "Verdict")


def _cells(row: Row) -> list[str]:
    return [
        row["direction"],
        str(row["cycles"]),
        *(f"{row['cones'][count]:,}" for count in ("total", "proved", "too_wide")),
        f"{row['fixed_values']} x {row['traces']:,}",
        f"{row['resolution']:.1%}",
        str(Verdict(row["leaks"])),
    ]


def engine_table(rows: Sequence[Row]) -> str:
    return markdown.render([Table(_HEADER, list(map(_cells, rows)), "<>>>>>><")])


def _engine() -> str:
    return engine_table(fantosoc.leak_glitch(impl="masked-engine"))


TABLES = {"glitch-engine": _engine}
