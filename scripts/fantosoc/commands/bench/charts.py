"""Chooses the charts that `bench --html` adds to the report, and draws those of sweeps."""

import itertools
from collections.abc import Iterator, Sequence

from matplotlib.axes import Axes

from fantosoc.commands.bench import bench_table, speed_charts, sweeps
from fantosoc.commands.bench.result import Measurement
from fantosoc.commands.bench.speed_charts import Areas
from fantosoc.commands.bench.sweeps import Setting, Sweep
from fantosoc.report.layout import Chart, Heading, Part, Table
from fantosoc.soc.memory import CACHE_SIZES
from fantosoc.support.groups import grouped

_MAX_TICKS = 12
_WIDEST_LINEAR_RATIO = 10
_SDRAM_GAP = 0.15  # of the range of wait states


def _places(settings: Sequence[Setting]) -> dict[Setting, float]:
    """Place the settings along the axis. SDRAM has no one latency, so it stands apart."""
    most = max(
        (setting.wait_states for setting in settings if not isinstance(setting, int)), default=0
    )

    def place(setting: Setting) -> float:
        if isinstance(setting, int):
            return (0, *CACHE_SIZES).index(setting)
        return most + max(1, most * _SDRAM_GAP) if setting.sdram else setting.wait_states

    return {setting: place(setting) for setting in settings}


def _is_sdram(setting: Setting) -> bool:
    return not isinstance(setting, int) and setting.sdram


def _tick(setting: Setting) -> str:
    if isinstance(setting, int):
        return sweeps.label(setting)
    return "SDRAM" if setting.sdram else str(setting.wait_states)


def against_setting(sweep: Sweep) -> Chart:
    """Chart cycles against a cache's size, or against the memory's latency."""
    places, curves = _places(sweep.settings), sweep.curves
    joined = [setting for setting in places if not _is_sdram(setting)]
    ticks = [*joined[:: 1 + (len(joined) - 1) // _MAX_TICKS], *filter(_is_sdram, places)]

    def draw(axes: Axes) -> None:
        for name, curve in sorted(curves.items(), key=lambda item: -item[1][max(item[1])].cycles):
            points = {
                places[setting]: curve[setting].cycles for setting in joined if setting in curve
            }
            (line,) = axes.plot([*points], [*points.values()], marker=".", label=name)
            for setting in filter(_is_sdram, curve):
                point = [places[setting]], [curve[setting].cycles]
                axes.scatter(*point, 22, line.get_color(), marker="D")
        counts = [row.cycles for row in sweep.rows]
        if max(counts) > _WIDEST_LINEAR_RATIO * min(counts):
            speed_charts.logarithmic(axes, "y")
        else:
            axes.set_ylim(0, 1.05 * max(counts))
            axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.set_xticks([places[setting] for setting in ticks], map(_tick, ticks))

    across = "wait states on each RAM access" if sweep.field == "memory" else sweep.subject
    caption = f"Cycles against {'latency' if sweep.field == 'memory' else 'cache size'}."
    return Chart(draw, across, "cycles (lower is faster)", max(3.8, 0.24 * len(curves)), caption)


def _sections(rows: Sequence[Measurement]) -> dict[object, list[Measurement]]:
    return grouped(((row.variant.system, row.variant.operation), row) for row in rows)


def parts(
    rows: Sequence[Measurement], swept: Sequence[Measurement], areas: Areas
) -> Iterator[Part]:
    """Yield the charts with their headings. `swept` has some of the variants at other lengths."""
    if cells := [[impl.function.name, impl.label, f"{n:,}"] for impl, n in areas.items() if n]:
        title = "Area of the custom instructions (estimated by Yosys)"
        yield Table(["function", "implementation", "added ALUTs"], cells, "<<>", title)
    for sweep in sweeps.find(rows):
        yield from (Heading(sweep.title), against_setting(sweep))
    charted = set(sweeps.one_system([row.variant for row in rows]))
    sections, curves = _sections([row for row in rows if row.variant in charted]), _sections(swept)
    for key, section in sorted(sections.items(), key=lambda item: item[0] not in curves):
        by_length = [list(group) for _, group in itertools.groupby(section, lambda row: row.bytes)]
        for group in by_length:
            yield from (Heading(bench_table.title(group[0])), speed_charts.bars(group))
        longest = max(by_length, key=lambda group: group[0].bytes)
        if key in curves:
            yield speed_charts.against_length(curves[key])
            if longest[0].variant.cpu.in_soc and longest[0].bytes:
                yield speed_charts.against_area(longest, areas)
