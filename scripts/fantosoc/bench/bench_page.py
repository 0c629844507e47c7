"""The page that `bench --html` writes."""

from collections.abc import Iterator, Mapping, Sequence

from fantosoc.bench import bench_table
from fantosoc.bench import host_notes
from fantosoc.bench import published
from fantosoc.report.document import Row
from fantosoc.report import page
from fantosoc.bench import speed_charts
from fantosoc.report.page import Html
from fantosoc.bench.speed_charts import Areas

_SECTION = ("cipher", "cpu", "cache", "mode", "direction")
_INTRODUCTION = (
    "Every output matched the Python model, and counts include key set-up. ALUTs are Yosys' "
    "estimate for the units that an implementation needs. Click a heading to sort."
)
_BEST = (
    "Speed against area. A best choice claims constant time, and no other that does with "
    "as many shares is both as small and as fast."
)


def _table(rows: Sequence[Row], areas: Areas) -> Html:
    header = ["Cipher", "Implementation", "CPU", "Mode", "Claims constant time"]
    header += ["Cycles/byte", "Published", "Code bytes", "ALUTs"]
    cells = [
        [
            row["cipher"],
            bench_table.name(row),
            row["cpu"] + ("" if row["cache"] == "on" else ", cache off"),
            bench_table.operation(row),
            row["constant_time"],
            f"{row['cycles_per_byte']:,.2f}",
            f"{row['paper_cycles_per_byte']:.2f}" if "paper_cycles_per_byte" in row else "-",
            f"{row['code_bytes']:,}",
            "-" if row["cpu"] == "host" else f"{speed_charts.aluts(row, areas):,}",
        ]
        for row in rows
    ]
    return page.table(header, cells, "<<<<<>>>>")


def _sections(rows: Sequence[Row]) -> dict[tuple[str, ...], list[Row]]:
    sections: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        sections.setdefault(tuple(row[field] for field in _SECTION), []).append(row)
    return sections


def _charts(rows: Sequence[Row], swept: Sequence[Row], areas: Areas) -> Iterator[Html]:
    curves = _sections(swept)
    for key, section in sorted(_sections(rows).items(), key=lambda item: item[0] not in curves):
        yield page.heading(bench_table.title(section[0]))
        yield page.figure(speed_charts.bars(section), "Cycles per byte, fastest first.")
        if key in curves:
            caption = "Speed against message length. A line ends where the RAM does."
            yield page.figure(speed_charts.against_length(curves[key]), caption)
            if section[0]["cpu"] != "host":
                yield page.figure(speed_charts.against_area(section, areas), _BEST)


def render(
    rows: Sequence[Row], swept: Sequence[Row], areas: Areas, tools: Mapping[str, str]
) -> str:
    """`swept` holds some of the same variants at several lengths."""
    introduction = " ".join(
        [_INTRODUCTION, bench_table.CLAIM, *host_notes.notes(rows), *published.notes(rows)]
    )
    parts = [page.paragraph(introduction), _table(rows, areas), *_charts(rows, swept, areas)]
    return page.render("Cycles per byte", parts, tools)
