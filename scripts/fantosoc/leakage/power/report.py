"""What `leak power` prints, and its HTML page."""

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from fantosoc.leakage.power.campaign import THRESHOLD
from fantosoc.leakage.power.model import CAVEAT
from fantosoc.leakage.power.result import Peak, PowerResult, Sample
from fantosoc.leakage.result import Verdict
from fantosoc.report import page, text_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HEADER = ("implementation", "CPU", "operation", "cycles", "traces", "max |t|", "verdict")
_ALIGN = "<<<>>><"
_FINDING_HEADER = ("cycle", "|t|", "signal", "instruction", "source")
_FINDING_ALIGN = ">><<<"
_PRINTED_FINDINGS = 8


def _title(row: PowerResult) -> str:
    return "{0}, {2}, on {1}".format(*row.names)


def _cells(row: PowerResult) -> list[str]:
    counts = (f"{row.window.cycles:,}", f"{row.traces:,}", f"{row.max_t:,.1f}")
    return [*row.names, *counts, str(row.verdict)]


def _source(sample: Sample) -> str:
    frames = [frame for frame in sample.location.frames if frame.file]
    places = [f"{frame.file}:{frame.line}" for frame in frames[:3]]
    function = (frames or sample.location.frames[:1])[-1].function
    return ", from ".join(places or ["no source line"]) + (f", in {function}" if function else "")


def _finding_cells(peak: Peak) -> list[list[str]]:
    return [
        [str(it.cycle), t, it.signal, f"{it.location.address:#010x} {it.instruction}", _source(it)]
        for it, t in zip(peak.samples, (f"{peak.t:,.1f}", "with"), strict=False)
    ]


def _notes(row: PowerResult) -> list[str]:
    window, notes = row.window, []
    if not window.marked:
        notes.append("Its code has no MASKED_WINDOW_OPEN(), so the window is the call's start.")
    if window.samples_tested < window.samples:
        notes.append(
            f"Only the first {window.samples_tested:,} of its {window.samples:,} samples "
            "were paired; move its marks closer together to test the rest."
        )
    if row.second_set and row.verdict is not Verdict.LEAK:
        notes.append("A second, independent set of traces did not confirm its peak.")
    return notes


def _method(rows: Sequence[PowerResult]) -> str:
    row = rows[0]
    order = "first" if row.order == 1 else "second"
    masks = "" if any(each.masks for each in rows) else ", without masks"
    return (
        f"Welch's test of a fixed block against random ones, at {order} order, in the "
        f"{row.model} model{masks}, with --seed {row.seed}. A leak is |t| above {THRESHOLD} "
        f"at the same sample of two independent sets. {CAVEAT}"
    )


def _details(row: PowerResult) -> str:
    lines = [text_table.wrap(note) for note in _notes(row)]
    strongest: dict[int, Peak] = {}  # signal of each instruction
    for finding in row.findings:
        address = finding.samples[0].location.address
        best = strongest.setdefault(address, finding)
        strongest[address] = max(best, finding, key=lambda each: each.t)
    printed = list(strongest.values())[:_PRINTED_FINDINGS]
    for finding in printed:
        for cycle, t, signal, instruction, source in _finding_cells(finding):
            strength = "together with" if t == "with" else f"|t| = {t} at"
            lines.append(f"  {strength} cycle {cycle}, {signal}: {instruction}\n      {source}\n")
    if len(row.findings) > len(printed):
        lines.append("  There are more; --json and --html list them.\n")
    return f"{_title(row)}:\n{''.join(lines)}" if lines else ""


def text(rows: Sequence[PowerResult]) -> str:
    table = text_table.render(_HEADER, [_cells(row) for row in rows], _ALIGN)
    return "\n".join([table, *filter(None, map(_details, rows)), text_table.wrap(_method(rows))])


def _threshold(axes: "Axes") -> None:
    axes.axhline(THRESHOLD, color="#d55e00", linestyle="--", label=f"threshold, {THRESHOLD}")
    axes.set_ylim(bottom=0)


def _over_time(row: PowerResult, axes: "Axes") -> None:
    axes.plot(row.t_by_cycle, linewidth=0.8)
    _threshold(axes)


def _over_traces(row: PowerResult, axes: "Axes") -> None:
    axes.plot(*zip(*row.t_by_traces, strict=True), marker="o")
    axes.set_xlim(left=0)
    _threshold(axes)


def html(rows: Sequence[PowerResult], tools: Mapping[str, str]) -> str:
    from fantosoc.report import chart

    parts = [page.paragraph(_method(rows)), page.table(_HEADER, list(map(_cells, rows)), _ALIGN)]
    for row in rows:
        over_time = chart.svg(functools.partial(_over_time, row), "cycle of the window", "|t|", 2.6)
        over_traces = chart.svg(functools.partial(_over_traces, row), "traces", "|t|", 2.6)
        parts += [
            page.heading(_title(row)),
            *map(page.paragraph, _notes(row)),
            page.figure(over_time, "The largest |t| among each cycle's signals."),
            page.figure(over_traces, "The largest |t| in the window. A leak makes it grow."),
        ]
        if cells := [line for finding in row.findings for line in _finding_cells(finding)]:
            parts.append(page.table(_FINDING_HEADER, cells, _FINDING_ALIGN))
    return page.render("Modelled power leakage", parts, tools)
