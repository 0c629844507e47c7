"""Attaches a unit that has the ports of a CFU-Playground custom function unit."""

from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar

from fantosoc.units.custom_instruction import CustomInstruction
from fantosoc.units.unit import FUNCTION_ID_BITS, OwnHandshake, Unit

_HANDSHAKE = {
    "cmd_valid": "input",
    "cmd_ready": "output",
    "rsp_valid": "output",
    "rsp_ready": "input",
}
_BRIDGE = """\
  wire cmd_valid, cmd_ready, rsp_valid, rsp_ready;
  reg unaccepted;
  always @(posedge clk) unaccepted <= !reset && cmd_valid && !cmd_ready;
  assign cmd_valid = start || unaccepted;
  assign rsp_ready = 1'b1;
  assign done = rsp_valid;
"""


class CfuInterface(CustomInstruction):
    name = "cfu"
    title = "CFU"
    origin = "CFU-Playground"
    aliases: ClassVar = {
        "cmd_payload_function_id": "n",
        "cmd_payload_inputs_0": "dataa",
        "cmd_payload_inputs_1": "datab",
        "rsp_payload_outputs_0": "result",
    }
    roles: ClassVar = {
        **{role: "output" if port == "result" else "input" for role, port in aliases.items()},
        **_HANDSHAKE,
        **dict.fromkeys(("clk", "reset"), "input"),
    }
    done_role = "rsp_valid"
    marker_role = "cmd_valid"
    default_top = "Cfu"
    fixed_opcodes = range(1 << FUNCTION_ID_BITS)
    latency_bound = 64
    handshake = OwnHandshake(
        _HANDSHAKE,
        "cfu_driver",
        "cfu_miter.sv",
        "It must read its inputs before it accepts them, act once on each command, and hold its "
        "response until `rsp_ready`",
    )

    def describe(self, unit: Unit) -> str:
        return self.title

    def required_roles(self, unit: Unit) -> list[str]:
        return ["cmd_valid", "cmd_ready", "rsp_valid", "rsp_payload_outputs_0"]

    def wrapper_logic(self, unit: Unit, roles: Collection[str]) -> str:
        return _BRIDGE

    def tested_selectors(self, unit: Unit) -> Sequence[int]:
        """Take the lowest function IDs and those of one bit, since there may be 1,024."""
        return [n for n in range(unit.opcodes) if n < 32 or n.bit_count() == 1]

    def operand_count(self, unit: Unit, widths: Mapping[str, int]) -> int:
        return 2

    def c_header(self, unit: Unit, widths: Mapping[str, int]) -> list[str]:
        macros = self._macros(unit, unit.selector_bits, self.operand_count(unit, widths))
        macros.append(f"#define SYSTEM_CFU(id, a, b) {self._call(unit, 'volatile, id, a, b')}")
        return [*macros, f"#define SYSTEM_CFU_FUNCTION_IDS {len(unit.opcode_range)}"]
