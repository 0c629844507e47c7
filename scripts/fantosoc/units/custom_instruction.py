"""Holds what all interfaces share whose units a program reaches with a custom instruction."""

from fantosoc.isa.rv32_options import MAJOR_OPCODES
from fantosoc.units.unit import Interface, Ports, Unit

_BAD_N = "the unit does not take this n; raise `opcodes` in its manifest"


class CustomInstruction(Interface):
    """Puts a unit behind the ports of a Nios II custom instruction, and gives it Intel's macro."""

    def ports(self, unit: Unit) -> Ports:
        ports = {"dataa": ("input", 32), "datab": ("input", 32), "result": ("output", 32)}
        if unit.selector_bits:
            ports["n"] = ("input", unit.selector_bits)
        if unit.latency:
            ports |= dict.fromkeys(("clk", "clk_en", "reset", "start"), ("input", 1))
            ports["done"] = ("output", 1)
        return ports

    def _call(self, unit: Unit, arguments: str) -> str:
        if unit.slot.is_default:
            return f"CUSTOM_INSTRUCTION({arguments})"
        place = f"{MAJOR_OPCODES[unit.major_opcode]:#x}, {unit.function_id_offset}"
        return f"CUSTOM_{'I' if unit.immediate else 'R'}_TYPE({place}, {arguments})"

    def _macros(self, unit: Unit, selector_bits: int, operands: int) -> list[str]:
        name = unit.macro_name
        lines, opcode = [f"#define {name}_N {unit.first_opcode}"], f"{name}_N"
        parameters = ["A", "B"][:operands]
        values = [*parameters, "0", "0"][:2]
        if selector_bits:
            lines.append(f"#define {name}_N_MASK {(1 << selector_bits) - 1}")
            opcode += f" + ((n) & {name}_N_MASK)"
            parameters.insert(0, "n")
        # A combinational unit holds no state, so the compiler may move or merge its calls.
        qualifier = "volatile" if unit.latency else ""
        call = self._call(unit, ", ".join([qualifier, opcode, *values]))
        if selector_bits > unit.selector_bits:  # such an `n` would reach another unit
            refusal = f'extern void {name}_BAD_N(void) __attribute__((error("{_BAD_N}")));'
            guard = f"if ({opcode} >= {unit.opcode_range.stop}) {name}_BAD_N();"
            call = f"__extension__({{ {refusal} {guard} {call}; }})"
        if operands < 2 or unit.operands is not None:
            call = f"__extension__({{ (int){call}; }})"
        return [*lines, f"#define {name}({', '.join(parameters)}) {call}"]
