"""What `check` prints."""

from fantosoc.area import FMAX_HEADING, FMAX_NOTE, RoutedArea
from fantosoc.check.result import CheckedKernel, CheckedUnit, Review
from fantosoc.report import text_table


def _unit_cells(checked: CheckedUnit) -> list[str]:
    unit, warnings = checked.unit, len(checked.warnings)
    opcodes = f"{unit.first_opcode}" + f"-{unit.first_opcode + unit.opcodes - 1}" * (
        unit.opcodes > 1
    )
    lint = f"{warnings} warning{'s' * (warnings > 1)}" if warnings else "clean"
    bound = (
        "variable, up to " if unit.variable_latency else "up to " * (unit.stateful or unit.is_cfu)
    )
    return [unit.name, opcodes, lint, f"{bound}{unit.latency}", *checked.area.cells]


def _model_note(units: list[CheckedUnit]) -> str:
    if not (without := [it.unit.name for it in units if not it.compared]):
        return "Every unit matched its model."
    note = f"The results of {', '.join(without)} were not compared, since no model gives them."
    return note + " Every other unit matched its model." * (len(without) < len(units))


def _proof_note(checked: CheckedUnit) -> str:
    name, (status, reason) = checked.unit.name, checked.latency_proof
    if checked.unit.variable_latency:
        return f"{name} has variable latency, so a secret operand is a timing leak."
    note = f"That no operand changes the latency of {name} is {status}: {reason}."
    if not (found := checked.boundaries):
        return f"{note} Its comparisons were not searched, since Yosys cannot read it."
    if found.comparisons:
        searched = f"{found.comparisons - found.missed} of {found.comparisons}"
        note += f" Comparisons searched for operands on and beside them: {searched}."
    return note


def _kernel_cells(checked: CheckedKernel) -> list[str]:
    own, base, variant = checked.measured, checked.baseline, checked.measured.variant
    speed_up = "-"
    if base and base.variant != variant:
        speed_up = f"{base.cycles / own.cycles:.2f}x over {base.variant.impl.name}"
    names = [f"{variant.impl.function.name} {variant.impl.name}", str(variant.system)]
    timing = f"{checked.timing.verdict}" + ", no claim" * (variant.impl.constant_time != "yes")
    return [*names, str(variant.operation), f"{own.cycles_per_byte:,.2f}", speed_up, timing]


def text(review: Review) -> str:
    units, kernels = review.checked_units, review.checked_kernels
    sections = []
    if units:
        header = ["unit", "opcodes", "lint", "latency", "ALUTs", "registers", "M10K", "multipliers"]
        note = " ".join([_model_note(units), *map(_proof_note, units)])
        note += " Area is Yosys' estimate for Cyclone V."
        if isinstance(units[0].area, RoutedArea):
            header, note = [*header, FMAX_HEADING], f"{note} {FMAX_NOTE}"
        align = "<<<".ljust(len(header), ">")
        table = text_table.render(header, list(map(_unit_cells, units)), align)
        warnings = "".join(f"{warning}\n" for row in units for warning in row.warnings)
        sections.append(warnings + table + text_table.wrap(note))
    if kernels:
        header = ["kernel", "CPU", "operation", "cycles/byte", "speed-up", "timing"]
        on_host = any(row.measured.host for row in kernels)
        note = (
            f"Every output matched the model. Cycles are simulated{', but for host' * on_host}. "
            "The timing test is the quick one; `fantosoc leak timing` runs it in full."
        )
        table = text_table.render(header, list(map(_kernel_cells, kernels)), "<<<><<")
        sections.append(table + text_table.wrap(note))
    return "\n".join(sections)
