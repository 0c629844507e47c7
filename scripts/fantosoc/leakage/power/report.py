"""What `leak power` prints, and its HTML page."""

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from fantosoc.leakage.power.campaign import THRESHOLD
from fantosoc.leakage.power.signals import CAVEAT
from fantosoc.leakage import verdict
from fantosoc.report import text_table
from fantosoc.report.document import Row
from fantosoc.report import page

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HEADER = ("implementation", "CPU", "operation", "cycles", "traces", "max |t|", "verdict")
_ALIGN = "<<<>>><"
_FINDING_HEADER = ("cycle", "|t|", "signal", "instruction", "source")
_FINDING_ALIGN = ">><<<"
_PRINTED_FINDINGS = 8


def _title(row: Row) -> str:
    return f"{verdict.impl(row)}, {verdict.operation(row)}, on {verdict.cpu(row)}"


def _cells(row: Row) -> list[str]:
    counts = (f"{row['window']['cycles']:,}", f"{row['traces']:,}", f"{row['max_t']:,.1f}")
    naming = (verdict.impl(row), verdict.cpu(row), verdict.operation(row))
    return [*naming, *counts, verdict.VERDICTS[row["leaks"]]]


def _source(sample: Row) -> str:
    frames = [frame for frame in (sample, *sample["inlined_in"]) if frame["file"]]
    places = [f"{frame['file']}:{frame['line']}" for frame in frames[:3]]
    function = (frames or [sample])[-1]["function"]
    return ", from ".join(places or ["no source line"]) + (f", in {function}" if function else "")


def _instruction(sample: Row) -> str:
    return f"{sample['address']:#010x} {sample['instruction']}"


def _finding_cells(finding: Row) -> list[list[str]]:
    strengths = [(finding, f"{finding['t']:,.1f}")]
    strengths += [(finding["with"], "with")] if "with" in finding else []
    return [
        [str(sample["cycle"]), t, sample["signal"], _instruction(sample), _source(sample)]
        for sample, t in strengths
    ]


def _notes(row: Row) -> list[str]:
    window, notes = row["window"], []
    if not window["marked"]:
        notes.append("Its code has no MASKED_WINDOW_OPEN(), so the window is the call's start.")
    if window["samples_tested"] < window["samples"]:
        notes.append(
            f"Only the first {window['samples_tested']:,} of its {window['samples']:,} samples "
            "were paired; move its marks closer together to test the rest."
        )
    if row["second_set"] and not row["leaks"]:
        notes.append("A second, independent set of traces did not confirm its peak.")
    return notes


def _method(rows: Sequence[Row]) -> str:
    row = rows[0]
    order = "first" if row["order"] == 1 else "second"
    masks = "" if any(each["masks"] for each in rows) else ", without masks"
    return (
        f"Welch's test of a fixed block against random ones, at {order} order, in the "
        f"{row['model']} model{masks}, with --seed {row['seed']}. A leak is |t| above {THRESHOLD} "
        f"at the same sample of two independent sets. {CAVEAT}"
    )


def _details(row: Row) -> str:
    lines = [text_table.wrap(note) for note in _notes(row)]
    strongest: dict[int, Row] = {}  # signal of each instruction
    for finding in row["findings"]:
        best = strongest.setdefault(finding["address"], finding)
        strongest[finding["address"]] = max(best, finding, key=lambda each: each["t"])
    printed = list(strongest.values())[:_PRINTED_FINDINGS]
    for finding in printed:
        for cycle, t, signal, instruction, source in _finding_cells(finding):
            strength = "together with" if t == "with" else f"|t| = {t} at"
            lines.append(f"  {strength} cycle {cycle}, {signal}: {instruction}\n      {source}\n")
    if len(row["findings"]) > len(printed):
        lines.append("  There are more; --json and --html list them.\n")
    return f"{_title(row)}:\n{''.join(lines)}" if lines else ""


def text(rows: Sequence[Row]) -> str:
    table = text_table.render(_HEADER, [_cells(row) for row in rows], _ALIGN)
    return "\n".join([table, *filter(None, map(_details, rows)), text_table.wrap(_method(rows))])


def _threshold(axes: "Axes") -> None:
    axes.axhline(THRESHOLD, color="#d55e00", linestyle="--", label=f"threshold, {THRESHOLD}")
    axes.set_ylim(bottom=0)


def _over_time(row: Row, axes: "Axes") -> None:
    axes.plot(row["t_by_cycle"], linewidth=0.8)
    _threshold(axes)


def _over_traces(row: Row, axes: "Axes") -> None:
    axes.plot(*zip(*row["t_by_traces"], strict=True), marker="o")
    axes.set_xlim(left=0)
    _threshold(axes)


def html(rows: Sequence[Row], tools: Mapping[str, str]) -> str:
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
        if cells := [line for finding in row["findings"] for line in _finding_cells(finding)]:
            parts.append(page.table(_FINDING_HEADER, cells, _FINDING_ALIGN))
    return page.render("Modelled power leakage", parts, tools)
