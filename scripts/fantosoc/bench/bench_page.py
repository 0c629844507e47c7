"""The page that `bench --html` writes."""

from collections.abc import Iterator, Mapping, Sequence

from fantosoc.bench import bench_table, notes, speed_charts, sweep_charts, sweeps
from fantosoc.bench.result import Measurement
from fantosoc.bench.speed_charts import Areas
from fantosoc.report import page
from fantosoc.report.page import Html

_INTRODUCTION = (
    "Every output matched the Python model, and counts include key set-up. ALUTs are Yosys' "
    "estimate for the units that an implementation needs. Click a heading to sort."
)
_BEST = (
    "Speed against area. A best choice claims constant time, and no other that does with "
    "as many shares is both as small and as fast."
)


def _table(rows: Sequence[Measurement], areas: Areas) -> Html:
    header = ["Cipher", "Implementation", "CPU", "Mode", "Claims constant time"]
    header += ["Cycles/byte", "Published", "Code bytes", "ALUTs"]
    cells = [
        [
            row.variant.impl.function.name,
            row.variant.impl.label,
            str(row.variant.system),
            bench_table.operation(row),
            row.variant.impl.constant_time,
            f"{row.cycles_per_byte:,.2f}",
            bench_table.published_cell(row),
            f"{row.code_bytes:,}",
            f"{areas[row.variant.impl]:,}" if row.variant.cpu.in_soc else "-",
        ]
        for row in rows
    ]
    return page.table(header, cells, "<<<<<>>>>")


def _sections(rows: Sequence[Measurement]) -> dict[object, list[Measurement]]:
    sections: dict[object, list[Measurement]] = {}
    for row in rows:
        sections.setdefault((row.variant.system, row.variant.operation), []).append(row)
    return sections


def _charts(
    rows: Sequence[Measurement], swept: Sequence[Measurement], areas: Areas
) -> Iterator[Html]:
    curves = _sections(swept)
    for key, section in sorted(_sections(rows).items(), key=lambda item: item[0] not in curves):
        yield page.heading(bench_table.title(section[0]))
        yield page.figure(speed_charts.bars(section), "Cycles per byte, fastest first.")
        if key in curves:
            caption = "Speed against message length. A line ends where the RAM does."
            yield page.figure(speed_charts.against_length(curves[key]), caption)
            if section[0].variant.cpu.in_soc:
                yield page.figure(speed_charts.against_area(section, areas), _BEST)


def render(
    rows: Sequence[Measurement],
    swept: Sequence[Measurement],
    areas: Areas,
    tools: Mapping[str, str],
) -> str:
    """`swept` holds some of the same variants at several lengths."""
    introduction = " ".join([_INTRODUCTION, *notes.of_all(rows)])
    barred = set(sweeps.one_system([row.variant for row in rows]))
    parts = [page.paragraph(introduction), _table(rows, areas), *sweep_charts.figures(rows)]
    parts += _charts([row for row in rows if row.variant in barred], swept, areas)
    return page.render("Cycles per byte", parts, tools)
