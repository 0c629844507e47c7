"""Attaches a unit that has the ports of a Nios II custom instruction."""

from collections.abc import Collection, Mapping
from typing import ClassVar

from fantosoc.units.custom_instruction import CustomInstruction
from fantosoc.units.unit import OPCODE_BITS, Unit

_FIXED_LENGTH = """\
  reg [{top}:0] edges_left;
  always @(posedge clk)
    if (reset) edges_left <= {bits}'d0;
    else if (clk_en && start) edges_left <= {bits}'d{latency};
    else if (clk_en && edges_left != {bits}'d0) edges_left <= edges_left - {bits}'d1;
  assign done = edges_left == {bits}'d1;
"""


class Nios2Interface(CustomInstruction):
    name = "nios2"
    title = "Nios II custom instruction"
    origin = "Intel"
    roles: ClassVar = {
        **dict.fromkeys(("dataa", "datab", "n", "clk", "clk_en", "reset", "start"), "input"),
        **dict.fromkeys(("result", "done"), "output"),
    }
    done_role = "done"

    def describe(self, unit: Unit) -> str:
        kind = "clocked" if unit.latency else "combinational"
        return f"{kind} unit with opcodes = {unit.opcodes}"

    def wrapper_logic(self, unit: Unit, roles: Collection[str]) -> str:
        """Count the edges for a clocked unit that has no `done`."""
        if not unit.latency or "done" in roles:
            return ""
        bits = unit.latency.bit_length()
        return _FIXED_LENGTH.format(top=bits - 1, bits=bits, latency=unit.latency)

    def c_header(self, unit: Unit, widths: Mapping[str, int]) -> list[str]:
        """Make the macro's `n` as wide as the unit's own port, as Intel's tools do."""
        selector_bits = min(widths.get("n", 0), OPCODE_BITS)
        return self._macros(unit, selector_bits, self.operand_count(unit, widths))
