"""The causes that a cycle can have, and the table that `profile` prints."""

from collections.abc import Sequence

from fantosoc.bench import bench_table
from fantosoc.report import text_table
from fantosoc.report.document import Row

EXECUTE, INSTRUCTION_MISS, DATA_MISS = "execute", "instruction_miss", "data_miss"
UNCACHED, STORE_BUFFER, OPERAND = "uncached_access", "store_buffer", "operand_stall"
BRANCH, CUSTOM, OTHER = "branch", "custom_instruction", "other"

# With their column headings.
CAUSES = {
    EXECUTE: "instructions",
    INSTRUCTION_MISS: "I-miss",
    DATA_MISS: "D-miss",
    UNCACHED: "uncached",
    STORE_BUFFER: "store",
    OPERAND: "operand",
    BRANCH: "branch",
    CUSTOM: "custom",
    OTHER: "other",
}
_LEGEND = (
    "Each instruction takes one cycle, and the columns after it are stalls: instruction and data "
    "cache misses, uncached accesses, the store buffer, late operands, branches and custom "
    "instructions. Totals are the on-chip counter's, and every output matched the Python model."
)


def _section(row: Row) -> str:
    def counts(part: Row) -> list[int]:
        return [part["cycles"], *(part["causes"][cause] for cause in CAUSES)]

    lines = [
        [part["name"], *(f"{count:,}" if count else "-" for count in counts(part))]
        for part in (*row["functions"], {**row, "name": "total"})
    ]
    lines.append(["per byte", *(f"{count / row['bytes']:,.2f}" for count in counts(row))])
    header = ["function", "cycles", *CAUSES.values()]
    table = text_table.render(header, lines, "<" + ">" * (len(header) - 1))
    return f"{bench_table.name(row)}: {bench_table.title(row)}\n{table}"


def render(rows: Sequence[Row]) -> str:
    return "\n".join([*map(_section, rows), text_table.wrap(_LEGEND)])
