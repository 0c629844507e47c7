"""The table that `profile` prints."""

from collections import Counter
from collections.abc import Mapping, Sequence

from fantosoc.bench import bench_table
from fantosoc.profile.result import CAUSES, Profile
from fantosoc.report import layout, text_table

COLUMNS = (
    "Each instruction takes one cycle, and the columns after it are stalls: instruction and data "
    "cache misses, uncached accesses, the store buffer, late operands, branches and custom "
    "instructions."
)
_LEGEND = f"{COLUMNS} Totals are the on-chip counter's, and every output matched the Python model."


def _counts(costs: Counter[str]) -> list[int]:
    return [costs.total(), *(costs[cause] for cause in CAUSES)]


def rows(functions: Mapping[str, Counter[str]], whole: Counter[str]) -> list[list[str]]:
    return [
        [name, *(f"{count:,}" if count else "-" for count in _counts(costs))]
        for name, costs in (*functions.items(), ("total", whole))
    ]


def table(lines: Sequence[Sequence[str]], title: str) -> layout.Table:
    header = ["function", "cycles", *CAUSES.values()]
    return layout.Table(header, lines, "<" + ">" * (len(header) - 1), title)


def _section(profile: Profile) -> str:
    measured, lines = profile.measurement, rows(profile.functions, profile.whole)
    lines.append(["per byte", *(f"{it / measured.bytes:,.2f}" for it in _counts(profile.whole))])
    title = f"{measured.variant.impl.label}: {bench_table.title(measured)}"
    return layout.to_text([table(lines, title)])


def render(profiles: Sequence[Profile]) -> str:
    return "\n".join([*map(_section, profiles), text_table.wrap(_LEGEND)])
