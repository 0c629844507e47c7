"""Wires extensions and units' own encodings into VexRiscv's Verilog, so that they need no Java.

Its decoder is shown a stand-in for each added instruction: `add`, `addi` or custom-0. So it
stalls and forwards exactly as it does for that one.
"""

import functools
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from fantosoc.errors import ToolMissing
from fantosoc.isa import rv32_options
from fantosoc.isa.isa import CustomSlot
from fantosoc.support import files
from fantosoc.support.cache import cached_files
from fantosoc.support.resources import resource, rtl_folder

_FOLDER = "hw/rtl/extensions"
# The signals that get their values from the additions. Their old ones become `stock_NAME`.
_REPLACED = re.compile(r"^  assign (\w+) =", re.MULTILINE)


def extension_sources(extensions: Collection[str]) -> list[Path]:
    """Return the RTL of the module `chosen_extensions`, which has just these."""
    template = files.read_text(resource(_FOLDER) / "chosen_extensions.sv.in")
    top = {"chosen_extensions.sv": template.format(mask=rv32_options.mask(extensions))}
    return [*rtl_folder(_FOLDER), cached_files("extensions", top) / next(iter(top))]


def _slot_case(slot: CustomSlot) -> str:
    row, selector = rv32_options.encoding(slot), len(slot.opcodes) - 1
    opcode = f"10'd{slot.opcodes.start} | ({{word[31:25], word[14:12]}} & 10'd{selector})"
    found = f"{{1'b1, 1'b{slot.immediate:d}, {opcode}}}"
    return f"(word & 32'h{row.mask:08x}) == 32'h{row.match:08x} ? {found} :\n      "


@functools.cache
def extend(core: Path, extensions: tuple[str, ...], slots: Sequence[CustomSlot]) -> list[Path]:
    additions = files.read_text(resource(_FOLDER) / "vexriscv_additions.v.in")
    head, first, logic = files.read_text(core).partition("\n  assign ")
    logic = (first + logic).replace("(decode_INSTRUCTION & ", "(decode_STAND_IN & ")
    for name in _REPLACED.findall(additions):
        logic, count = re.subn(rf"\bassign {name} =", f"assign stock_{name} =", logic)
        if count != 1:
            raise ToolMissing(f"{core} has no {name}; install the pinned pythondata-cpu-vexriscv.")
    text = f"{head}\n{additions.replace('SLOTS', ''.join(map(_slot_case, slots)))}{logic}"
    extended = cached_files("vexriscv-extended", {core.name: text}) / core.name
    return [*extension_sources(extensions), extended]
