"""Lays out the report of `bench`: one table for each system, function and operation."""

import itertools
from collections.abc import Sequence

from fantosoc.commands.bench import notes, sweeps
from fantosoc.commands.bench.result import Measurement
from fantosoc.report import layout

SOURCE_LABELS = {
    "simulation": "simulated",
    "board": "measured on a board",
    "host": "measured on this machine",
}
_TEXT_COLUMNS = ("implementation", "reference", "claims CT")
OVERVIEW_MODE = "ctr"
_PAPERS_VARIANTS = ("table", "table-bypass", "online", "parity")


def source_label(result: Measurement) -> str:
    return f"measured on {result.board}" if result.board else SOURCE_LABELS[result.source]


def operation(result: Measurement) -> str:
    mode = result.variant.operation.mode
    return str(result.variant.operation).replace(mode, mode.upper())


def title(result: Measurement) -> str:
    variant = result.variant
    length = f" {result.bytes:,} bytes," if variant.operation.has_message else ""
    return (
        f"{variant.impl.function.name} {operation(result)},{length} on "
        f"{variant.cpu}, cache {variant.system.cache}{variant.system.changes} "
        f"({source_label(result)})"
    )


def published_cell(result: Measurement) -> str:
    return f"{result.paper.cycles_per_byte:.2f}" if result.paper else "-"


def _speed_columns(results: Sequence[Measurement]) -> dict[str, list[str]]:
    length = results[0].bytes
    columns = {}
    if not results[0].variant.impl.function.rated_per_byte:
        columns["cycles"] = [f"{result.cycles:,}" for result in results]
    if results[0].is_per_byte:
        columns["cycles/byte"] = [f"{result.cycles_per_byte:,.2f}" for result in results]
    for name in results[0].spread:
        heading = f"{name} cycles" if results[0].is_per_byte else name
        columns[heading] = [f"{result.spread[name]:,}" for result in results]
    if medians := [result.host.median_cycles for result in results if result.host]:
        columns["median"] = [
            f"{median / length:,.2f}" if results[0].is_per_byte else f"{median:,}"
            for median in medians
        ]
    return columns


def section(results: Sequence[Measurement]) -> layout.Table:
    first, function = results[0], results[0].variant.impl.function
    baseline = function.baseline
    base = next((result.cycles for result in results if result.variant.impl.name == baseline), None)
    columns = {"implementation": [result.variant.impl.label for result in results]}
    columns |= _speed_columns(results)
    columns["code bytes"] = [f"{result.code_bytes:,}" for result in results]
    if not function.rated_per_byte:
        columns["stack bytes"] = [f"{result.stack_bytes:,}" for result in results]
        columns["reference"] = [result.reference for result in results]
    columns["claims CT"] = [result.variant.impl.constant_time for result in results]
    if baseline or function.rated_per_byte:
        ratios = [f"{base / result.cycles:.2f}x" if base else "-" for result in results]
        columns[f"speed-up over {baseline}" if baseline else "speed-up"] = ratios
    if function.rated_per_byte:
        columns["published"] = list(map(published_cell, results))
    rows = list(map(list, zip(*columns.values(), strict=True)))
    if first.host and first.host.openssl:
        figures = (f"{figure:,.2f}" for figure in first.host.openssl)
        known = dict(zip(("cycles/byte", "median"), figures, strict=True))
        rows.append([notes.OPENSSL, *(known.get(column, "-") for column in list(columns)[1:])])
    align = "".join("<" if column in _TEXT_COLUMNS else ">" for column in columns)
    return layout.Table(list(columns), rows, align, title(first))


def groups(results: Sequence[Measurement]) -> list[list[Measurement]]:
    return [list(group) for _, group in itertools.groupby(results, title)]


def report(results: Sequence[Measurement]) -> layout.Report:
    sections = list(map(section, groups(results)))
    sections += [sweep.table() for sweep in sweeps.find(results)]
    remarks = [*notes.describe_counts(results), *notes.footnotes(results)]
    return [*sections, notes.describe_checks(results), *remarks]


def _rank(result: Measurement) -> int:
    return (*_PAPERS_VARIANTS, name := result.variant.impl.name).index(name)


def overview(results: Sequence[Measurement]) -> layout.Report:
    """Lay out the one screen on which `make bench` ends."""
    return [
        *(section(sorted(group, key=_rank)) for group in groups(results)),
        f"{notes.describe_checks(results)} The paper's variants come first. `fantosoc bench` "
        "adds the other modes and the sources; `fantosoc leak timing` tests the claims.",
        *notes.describe_counts(results),
    ]
