"""The boot ROM of an open SoC. Its code is kept assembled, so gateware needs no compiler."""

import struct
from pathlib import Path

from fantosoc.cpus.cpu import Isa
from fantosoc.firmware.compiler import STRICT_FLAGS, Compiler
from fantosoc.firmware.elf import Elf
from fantosoc.firmware.toolchain import toolchain_for
from fantosoc.soc import console_link, memory_map
from fantosoc.soc.config import SocConfig
from fantosoc.soc.protocol import Line
from fantosoc.support import files
from fantosoc.support.resources import resource

_ROM_TEMPLATE = """\
// Generated from the boot loader. Read latency 1, no wait states.
module boot_rom (
  input  logic        clk,
  input  logic        read,
  input  logic [{top_bit}:0]  address,
  output logic [31:0] readdata
);
  // In logic, because a MAX 10 fills its memory blocks only in some configuration modes.
  logic [31:0] word /* synthesis romstyle = "logic" */;

  always_comb begin
    case (address)
{arms}
      default: word = 32'h0;
    endcase
  end

  always_ff @(posedge clk) begin
    if (read) readdata <= word;
  end
endmodule
"""


def code_file(isa: Isa) -> Path:
    return resource("sw/apps/loader") / f"{isa.name}.hex"


def assemble(isa: Isa) -> str:
    """What `code_file` must hold: the loader's bytes in hex, four to a line."""
    macros = {
        "LOADED_LINE": '"' + Line("loaded", {}).encode().decode().replace("\n", "\\n") + '"',
        "MULTIPLIER": hex(console_link.SUM_MULTIPLIER),
        "SHIFT": str(console_link.SUM_SHIFT),
    }
    folder = code_file(isa).parent
    compiler = Compiler(toolchain_for(isa), SocConfig(isa.name, ()), ())
    flags = [*STRICT_FLAGS, *(f"-DLOADER_{name}={value}" for name, value in macros.items())]
    code = compiler.compile(folder / "loader.S", flags)
    elf = Elf(compiler.link_alone(code, folder / "rom.ld", {"ROM_BASE": memory_map.BOOT_ROM.base}))
    ((base, content),) = elf.segments
    return content[: elf.symbols["parameters"] - base].hex("\n", 4) + "\n"


def image(config: SocConfig) -> bytes:
    """The code, then the `parameters` of loader.S."""
    identity = {"system_id": f"{config.system_id:08x}", "ram_bytes": str(config.ram_bytes)}
    content = bytes.fromhex(files.read_text(code_file(config.isa)))
    content += struct.pack("<II", config.ram_bytes, config.dcache_bytes)
    content += Line("loader", identity).encode() + b"\0"
    assert len(content) <= memory_map.BOOT_ROM.size, "the boot loader does not fit its ROM"
    return content + bytes(-len(content) % 4)


def rom_systemverilog(config: SocConfig) -> str:
    bits = (memory_map.BOOT_ROM.size // 4 - 1).bit_length()
    arms = [
        f"      {bits}'d{index}: word = 32'h{word:08x};"
        for index, (word,) in enumerate(struct.iter_unpack("<I", image(config)))
    ]
    return _ROM_TEMPLATE.format(top_bit=bits - 1, arms="\n".join(arms))
