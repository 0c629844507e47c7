"""The table that `profile` prints."""

from collections import Counter
from collections.abc import Sequence

from fantosoc.bench import bench_table
from fantosoc.profile.result import CAUSES, Profile
from fantosoc.report import text_table

_LEGEND = (
    "Each instruction takes one cycle, and the columns after it are stalls: instruction and data "
    "cache misses, uncached accesses, the store buffer, late operands, branches and custom "
    "instructions. Totals are the on-chip counter's, and every output matched the Python model."
)


def _section(profile: Profile) -> str:
    def counts(costs: Counter[str]) -> list[int]:
        return [costs.total(), *(costs[cause] for cause in CAUSES)]

    measured = profile.measurement
    lines = [
        [name, *(f"{count:,}" if count else "-" for count in counts(costs))]
        for name, costs in (*profile.functions.items(), ("total", profile.whole))
    ]
    lines.append(["per byte", *(f"{it / measured.bytes:,.2f}" for it in counts(profile.whole))])
    header = ["function", "cycles", *CAUSES.values()]
    table = text_table.render(header, lines, "<" + ">" * (len(header) - 1))
    return f"{measured.variant.impl.label}: {bench_table.title(measured)}\n{table}"


def render(rows: Sequence[Profile]) -> str:
    return "\n".join([*map(_section, rows), text_table.wrap(_LEGEND)])
