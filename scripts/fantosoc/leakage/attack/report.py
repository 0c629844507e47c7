"""What `leak attack` prints, and its HTML page."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from fantosoc.bench import bench_table
from fantosoc.leakage import verdict
from fantosoc.report import text_table
from fantosoc.report.document import Row
from fantosoc.report import page

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HEADER = ("implementation", "CPU", "cache", "encryptions", "key bits recovered", "the spy saw")
_ALIGN = "<<<>><"
_METHOD = (
    "Simulated prime and probe on the data cache. The spy sees plaintexts, ciphertexts and the "
    "cycle counter. An attack that fails proves nothing; the timing test is the check."
)


def _cells(row: Row) -> list[str]:
    patterns = row["distinct_sightings"]
    return [
        bench_table.name(row),
        row["cpu"],
        row["cache"],
        f"{row['traces']:,}",
        str(row["key_bits_recovered"]),
        "one pattern of cache lines" if patterns == 1 else f"{patterns} patterns of cache lines",
    ]


def _summary(rows: Sequence[Row]) -> str:
    return f"{_METHOD} Repeat this run with --seed {rows[0]['seed']}."


def text(rows: Sequence[Row]) -> str:
    table = text_table.render(_HEADER, [_cells(row) for row in rows], _ALIGN)
    return f"{table}\n{text_table.wrap(_summary(rows))}"


def html(rows: Sequence[Row], tools: Mapping[str, str]) -> str:
    from fantosoc.report import chart

    def draw(axes: "Axes") -> None:
        for row in rows:
            label = f"{bench_table.name(row)} on {verdict.cpu(row)}"
            axes.step(*zip((0, 0), *row["progress"], strict=True), where="post", label=label)
        axes.set(ylim=(-4, 132), yticks=range(0, 129, 32))

    progress = chart.svg(draw, "encryptions watched", "key bits recovered")
    caption = "The last round gives 64 bits, a nibble at a time. The first round gives the rest."
    parts = [
        page.paragraph(_summary(rows)),
        page.table(_HEADER, [_cells(row) for row in rows], _ALIGN),
        page.heading("The attack's progress"),
        page.figure(progress, caption),
    ]
    return page.render("Cache attack on Fantomas", parts, tools)
