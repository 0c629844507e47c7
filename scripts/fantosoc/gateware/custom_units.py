"""Generates `custom_units`, which sends each opcode to its unit."""

from collections.abc import Sequence

from fantosoc.gateware.rtl_sources import template
from fantosoc.hdl.isolation import module_name
from fantosoc.soc.config import SocConfig
from fantosoc.soc.unit import Unit

# A Nios II has a port for each kind of unit; the CFU adapter has one for both.
COMBINATIONAL_MODULE = "combinational_units"
MULTICYCLE_MODULE = "multicycle_units"
_OPCODE_BITS = 8


def _instance(unit: Unit) -> str:
    name, bits = unit.instance, unit.selector_bits
    ports = [".dataa(dataa)", ".datab(datab)", f".result({name}_result)"]
    if bits:
        ports.append(f".n(n[{bits - 1}:0])")
    if unit.latency:
        ports += [".clk(clk)", ".clk_en(clk_en)", ".reset(reset)"]
        ports += [f".start(start && {name}_selected)", f".done({name}_done)"]
    prefix = f"{_OPCODE_BITS - bits}'d{unit.first_opcode >> bits}"
    return (
        f"  logic {name}_selected{f', {name}_done' if unit.latency else ''};\n"
        f"  logic [31:0] {name}_result;\n"
        f"  assign {name}_selected = n[{_OPCODE_BITS - 1}:{bits}] == {prefix};\n"
        f"  {module_name(unit)} {name} ({', '.join(ports)});\n"
    )


def systemverilog(units: Sequence[Unit], module: str = "custom_units") -> str:
    results = [f"{unit.instance}_selected ? {unit.instance}_result : " for unit in units]
    dones = [f"{u.instance}_selected ? {u.instance}_done : " for u in units if u.latency]
    return template("custom_units.sv.in").format(
        module=module,
        instances="\n".join(map(_instance, units)),
        result="".join(results) + "32'd0",
        done="".join(dones) + "1'b1",
    )


def for_soc(config: SocConfig) -> str:
    if config.processor.core.port_adapter:
        return systemverilog(config.units)
    combinational = [unit for unit in config.units if not unit.latency]
    multicycle = [unit for unit in config.units if unit.latency]
    return systemverilog(combinational, COMBINATIONAL_MODULE) + systemverilog(
        multicycle, MULTICYCLE_MODULE
    )
