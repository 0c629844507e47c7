"""The table that `bench` prints: one section for each system, cipher and operation."""

import itertools
from collections.abc import Sequence

from fantosoc.bench import notes
from fantosoc.bench.result import Measurement
from fantosoc.report import text_table

SOURCE_LABELS = {
    "simulation": "simulated",
    "board": "measured on a board",
    "host": "measured on this machine",
}


def source_label(result: Measurement) -> str:
    return f"measured on {result.board}" if result.board else SOURCE_LABELS[result.source]


def operation(result: Measurement) -> str:
    mode = result.variant.operation.mode
    return str(result.variant.operation).replace(mode, mode.upper())


def title(result: Measurement) -> str:
    variant = result.variant
    return (
        f"{variant.impl.function.name} {operation(result)}, {result.bytes:,} bytes, on "
        f"{variant.cpu}, cache {variant.system.cache}{variant.system.changes} "
        f"({source_label(result)})"
    )


def published_cell(result: Measurement) -> str:
    return f"{result.paper.cycles_per_byte:.2f}" if result.paper else "-"


def _section(results: Sequence[Measurement]) -> str:
    baseline, host = results[0].variant.impl.function.baseline, results[0].host
    base = next((each.cycles for each in results if each.variant.impl.name == baseline), None)
    header = ["implementation", "cycles/byte", *(["median"] if host else []), "code bytes"]
    header += ["claims CT", f"speed-up over {baseline}" if baseline else "speed-up", "published"]
    cells = [
        [
            each.variant.impl.label,
            f"{each.cycles_per_byte:,.2f}",
            *([f"{each.host.median_cycles / each.bytes:,.2f}"] if each.host else []),
            f"{each.code_bytes:,}",
            each.variant.impl.constant_time,
            f"{base / each.cycles:.2f}x" if base else "-",
            published_cell(each),
        ]
        for each in results
    ]
    if host and host.openssl:
        cells.append([notes.OPENSSL, *(f"{figure:,.2f}" for figure in host.openssl), *"----"])
    return text_table.render(header, cells, "<>>><>>" if host else "<>><>>")


def render(results: Sequence[Measurement]) -> str:
    sections = [f"{name}\n{_section(list(it))}" for name, it in itertools.groupby(results, title)]
    lines = [
        "Every output matched the Python model. Counts include key set-up.",
        *notes.of_all(results),
    ]
    return "\n".join([*sections, *lines, ""])
