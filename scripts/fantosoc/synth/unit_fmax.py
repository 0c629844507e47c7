"""Measures a unit's Fmax between registers, by placing and routing it by itself for an ECP5."""

from pathlib import Path

from fantosoc.hdl.design import Design
from fantosoc.hdl.isolation import for_area
from fantosoc.support import files, tools
from fantosoc.support.cache import cached_value
from fantosoc.synth import nextpnr
from fantosoc.units.unit import Unit

DEVICE = "Lattice ECP5 LFE5U-25F, speed grade 6"
_DEVICE_FLAGS = "--25k --package CABGA381 --speed 6"
_TOP = "between_registers"


def _between_registers(unit: Unit, module: str) -> str:
    """Write a top level with a register on each port, so that every path is timed."""
    ports, body, connections = ["input clk"], [], []
    for name, (direction, width) in unit.ports.items():
        connections.append(".clk(clk)" if name == "clk" else f".{name}({name}_inner)")
        bits = f"[{width - 1}:0]"
        if direction == "output":
            if name.startswith("ram_"):  # the package has too few pins for a master's too
                body.append(f"(* keep *) reg {bits} {name};")
            else:
                ports.append(f"output reg {bits} {name}")
            body += [f"wire {bits} {name}_inner;", f"always @(posedge clk) {name} <= {name}_inner;"]
        elif name != "clk":
            ports.append(f"input {bits} {name}")
            body += [f"reg {bits} {name}_inner;", f"always @(posedge clk) {name}_inner <= {name};"]
    instance = f"{module} u_unit ({', '.join(connections)});"
    return "\n".join([f"module {_TOP} ({', '.join(ports)});", *body, instance, "endmodule\n"])


def fmax_mhz(unit: Unit) -> float | None:
    """Return None if no path joins two registers, as when the result is a constant."""
    design = for_area(unit)
    top = _between_registers(unit, design.top)

    def route(work: Path) -> bytes:
        (work / "top.v").write_bytes(files.encode_text(top))
        whole = Design(_TOP, (*design.sources, work / "top.v"))
        nextpnr.route(whole, _DEVICE_FLAGS.split(), work, f"the unit {unit.name}")
        return (work / nextpnr.REPORT).read_bytes()

    key = [top, *design.cache_key, _DEVICE_FLAGS, Path(nextpnr.__file__)]
    report = cached_value("fmax-report", [*key, nextpnr.version(), tools.banner("yosys")], route)
    mhz = nextpnr.read_report(report).fmax_mhz
    return mhz and round(mhz, 1)
