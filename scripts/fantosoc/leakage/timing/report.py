"""What `leak timing` prints, and its HTML page."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from fantosoc.leakage.timing import statistics as timing_statistics
from fantosoc.leakage.timing import traces as timing_traces
from fantosoc.leakage import verdict
from fantosoc.report import text_table
from fantosoc.report.document import Row
from fantosoc.report import page

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NAMING = ("implementation", "CPU", "operation", "calls")
_SIMULATED_HEADER = (*_NAMING, "cold", "warm", "evicted", "code run", "verdict")
_HOST_HEADER = (*_NAMING, "max |t|", "verdict")
_FINDINGS = {
    timing_traces.BRANCH: "a secret decides a branch",
    timing_traces.CACHE_LINE: "a secret decides which cache line is touched",
    timing_traces.DURATION: "a secret decides how long an instruction takes",
    timing_traces.WITHIN_LINE: "a secret address stays inside one cache line",
    timing_traces.UNCACHED: "a secret address passes the cache",
}
_SIMULATED_METHOD = (
    "Simulated. Cold, warm and evicted give the distinct cycle counts from one starting state of "
    "the caches; more than 1 is a leak, and so is a branch or a cache line that follows a secret."
)
_HOST_METHOD = (
    "Measured on the host: Welch's test of a fixed secret against random ones. "
    f"|t| above {timing_statistics.LEAK_T:g} is a leak. Above {timing_statistics.SUSPECT_T:g}, or "
    f"with --traces under {2 * timing_statistics.ENOUGH_PER_CLASS:,}, the test is inconclusive: "
    "raise --traces. It needs the x86-64 time-stamp counter, and can miss a look-up that always "
    "hits the cache."
)

Table = tuple[Sequence[str], list[list[str]], str]


def _on_host(row: Row) -> bool:
    return bool(row["source"] == "host")


def _distinct(row: Row, state: str) -> str:
    chosen = [each for each in row["experiments"] if each["state"].startswith(state)]
    return str(max((len(each["histogram"]) for each in chosen), default="-"))


def _cells(row: Row) -> list[str]:
    if _on_host(row):
        evidence = ["-" if row["max_t"] is None else f"{row['max_t']:.1f}"]
    else:
        evidence = [_distinct(row, state) for state in ("cold", "warm", "evicted")]
        total = row["instructions"]
        evidence.append(f"{100 * row['instructions_reached'] // total}%" if total else "-")
    naming = [
        verdict.impl(row),
        verdict.cpu(row),
        verdict.operation(row),
        f"{row['traces']:,}",
    ]
    return [*naming, *evidence, verdict.VERDICTS[row["leaks"]]]


def _tables(rows: Sequence[Row]) -> Iterator[tuple[Table, str]]:
    for on_host, header, method in (
        (False, _SIMULATED_HEADER, _SIMULATED_METHOD),
        (True, _HOST_HEADER, _HOST_METHOD),
    ):
        if cells := [_cells(row) for row in rows if _on_host(row) == on_host]:
            yield (header, cells, "<<<".ljust(len(header) - 1, ">") + "<"), method


def _place(finding: Row) -> str:
    callers = finding["inlined_in"]
    place = (
        f"{finding['file']}:{finding['line']}" if finding["file"] else f"{finding['address']:#010x}"
    )
    place += f", in {finding['function']}" if finding["function"] else ""
    return place + (f" (inlined in {callers[0]['function']})" if callers else "")


def _findings(rows: Sequence[Row]) -> list[str]:
    """Operations that share a source line share a sentence."""
    operations: dict[tuple[str, str], list[str]] = {}
    for row in rows:
        for finding in row.get("findings", ()):
            kind = "Leak" if finding["leak"] else "Note"
            subject = f"{kind}: {verdict.impl(row)} on {verdict.cpu(row)}"
            fact = f"{_FINDINGS[finding['kind']]}, first at {_place(finding)}"
            operations.setdefault((subject, fact), []).append(verdict.operation(row))
    return [
        f"{subject} ({', '.join(each)}): {fact}." for (subject, fact), each in operations.items()
    ]


def _repeat(rows: Sequence[Row]) -> str:
    return f"Repeat this run with --seed {rows[0]['seed']}."


def text(rows: Sequence[Row]) -> str:
    parts = [
        f"{text_table.render(*table)}\n{text_table.wrap(method)}" for table, method in _tables(rows)
    ]
    return "\n".join([*parts, *map(text_table.wrap, [*_findings(rows), _repeat(rows)])])


def _draw_states(experiments: Sequence[Row], axes: "Axes") -> None:
    """Each state counts from its own fastest call, since the states lie far apart."""
    widest = max(each["histogram"][-1][0] - each["histogram"][0][0] for each in experiments)
    width = max(widest, 20) / 100
    for index, each in enumerate(experiments):
        fastest, shift = each["histogram"][0][0], (index - (len(experiments) - 1) / 2) * width
        places = [cycles - fastest + shift for cycles, _ in each["histogram"]]
        heights = [calls for _, calls in each["histogram"]]
        axes.bar(places, heights, width, label=f"{each['state']}, from {fastest:,}")
    axes.set_xlim(-4 * width, 104 * width)
    axes.locator_params(integer=True)


def _draw_classes(experiment: Row, axes: "Axes") -> None:
    histogram = experiment["histogram"]
    for name in ("fixed", "random"):
        axes.stairs(histogram[name], histogram["edges"], label=f"{name} secret")


def _histogram(row: Row) -> page.Html:
    """Of the message that shows the most, and otherwise of one block."""
    from fantosoc.report import chart

    experiments = row["experiments"]
    if _on_host(row):
        shown = max(experiments, key=lambda each: each["max_t"] if each["leaks"] else 0)
        draw, label = functools.partial(_draw_classes, shown), "time-stamp counter ticks"
    else:
        shown = max(experiments, key=lambda each: len(each["histogram"]) > 1)
        alike = [
            each
            for each in experiments
            if (each["bytes"], each["aligned"]) == (shown["bytes"], shown["aligned"])
        ]
        draw, label = (
            functools.partial(_draw_states, alike),
            "cycles above the state's fastest call",
        )
    caption = (
        f"{verdict.operation(row)}, {shown['bytes']} bytes: {verdict.VERDICTS[row['leaks']]}."
    )
    return page.figure(chart.svg(draw, label, "calls", height=2.2), caption)


def html(rows: Sequence[Row], tools: Mapping[str, str]) -> str:
    parts = []
    for table, method in _tables(rows):
        parts += [page.paragraph(method), page.table(*table)]
    parts += map(page.paragraph, [*_findings(rows), _repeat(rows)])
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(f"{verdict.impl(row)} on {verdict.cpu(row)}", []).append(row)
    for title, group in groups.items():
        parts += [page.heading(title), *map(_histogram, group)]
    return page.render("Timing test", parts, tools)
