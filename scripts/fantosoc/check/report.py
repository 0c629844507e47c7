"""What `check` prints."""

from collections.abc import Sequence

from fantosoc.report import text_table
from fantosoc.report.document import Row

_VERDICTS = {True: "LEAKS", False: "no leak", None: "inconclusive"}


def _unit_cells(row: Row) -> list[str]:
    first, count, warnings = row["first_opcode"], row["opcodes"], len(row["warnings"])
    return [
        row["unit"],
        f"{first}-{first + count - 1}" if count > 1 else str(first),
        f"{warnings} warning{'s' * (warnings > 1)}" if warnings else "clean",
        str(row["latency"]),
        *(f"{row[name]:,}" for name in ("aluts", "registers", "memory_blocks", "multipliers")),
    ]


def _kernel_cells(row: Row) -> list[str]:
    compared = row.get("baseline", row["impl"]) != row["impl"]
    return [
        f"{row['cipher']} {row['impl']}",
        row["cpu"],
        "ctr" if row["mode"] == "ctr" else f"{row['mode']} {row['direction']}",
        f"{row['cycles_per_byte']:,.2f}",
        f"{row['speed_up']:.2f}x over {row['baseline']}" if compared else "-",
        _VERDICTS[row["leaks"]] + ("" if row["constant_time"] == "yes" else ", no claim"),
    ]


def text(units: Sequence[Row], kernels: Sequence[Row]) -> str:
    sections = []
    if units:
        header = ["unit", "opcodes", "lint", "latency", "ALUTs", "registers", "M10K", "multipliers"]
        note = (
            "Every unit matched its model, with a latency that did not depend on the operands. "
            "Area is Yosys' estimate for Cyclone V."
        )
        table = text_table.render(header, list(map(_unit_cells, units)), "<<<>>>>>")
        warnings = "".join(f"{warning}\n" for row in units for warning in row["warnings"])
        sections.append(warnings + table + text_table.wrap(note))
    if kernels:
        header = ["kernel", "CPU", "operation", "cycles/byte", "speed-up", "timing"]
        on_host = any(row["source"] == "host" for row in kernels)
        note = (
            f"Every output matched the model. Cycles are simulated{', but for host' * on_host}. "
            "The timing test is the quick one; `fantosoc leak timing` runs it in full."
        )
        table = text_table.render(header, list(map(_kernel_cells, kernels)), "<<<><<")
        sections.append(table + text_table.wrap(note))
    return "\n".join(sections)
