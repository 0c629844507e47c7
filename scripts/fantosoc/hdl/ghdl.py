"""VHDL through GHDL: simulation under cocotb, and conversion for tools that read only Verilog."""

import subprocess
from pathlib import Path

from fantosoc.errors import BadInput
from fantosoc.hdl import ghdl_netlist
from fantosoc.hdl.design import Design
from fantosoc.hdl.step import run_on_copies
from fantosoc.support import cache, files, process, tools
from fantosoc.support.resources import package_file

# Many designs written for Quartus use Synopsys' std_logic_unsigned.
OPTIONS = ("--std=08", "-fsynopsys")
_WARNINGS = ("--warn-unused", "--warn-binding")


def simulation_command(design: Design, folder: Path) -> process.Command:
    """Analyses the design into `folder`, where the command must then run."""
    import cocotb.config  # slow to import, and conversion has no need of it

    _analyse(design, folder)
    cocotb_library = cocotb.config.lib_name_path("vpi", "ghdl")
    return ["ghdl", "-r", *OPTIONS, design.top, f"--vpi={cocotb_library}", *_generics(design)]


def as_verilog(design: Design) -> Design:
    """A Verilog design as it is; a VHDL one as a netlist in the cache, its generics fixed."""
    if not design.is_vhdl:
        return design
    netlist = f"{design.top}.v"

    def convert(folder: Path) -> None:
        _analyse(design, folder)
        verilog, vhdl = (_synthesise(design, folder, form) for form in ("verilog", "vhdl"))
        mended = ghdl_netlist.mend(verilog, vhdl)
        (folder / netlist).write_bytes(
            files.encode_text(ghdl_netlist.with_safe_names(mended, design.top))
        )

    code = (package_file("hdl/ghdl.py"), package_file("hdl/ghdl_netlist.py"))
    folder = cache.cached("vhdl-netlist", [tools.banner("ghdl"), *code, *design.cache_key], convert)
    return Design(design.top, (folder / netlist,))


def _generics(design: Design) -> list[str]:
    return [f"-g{name}={value}" for name, value in design.parameters.items()]


def _analyse(design: Design, folder: Path) -> str:
    """Returns the warnings. Importing first lets GHDL find the order of the files."""
    ghdl = tools.require("ghdl")
    problem = f"GHDL cannot read {design.top}"
    run_on_copies(design, [ghdl, "-i", *OPTIONS, *design.copy_into(folder)], folder, problem)
    return run_on_copies(design, [ghdl, "-m", *OPTIONS, *_WARNINGS, design.top], folder, problem)


def warnings(design: Design, folder: Path) -> list[str]:
    return [line for line in _analyse(design, folder).splitlines() if ":warning:" in line]


def _synthesise(design: Design, folder: Path, form: str) -> str:
    command = ["ghdl", "--synth", *OPTIONS, f"--out={form}", *_generics(design), design.top]
    # Not process.run, which would mix warnings into the netlist.
    with process.child(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as ghdl:
        netlist, log = (files.decode_text(stream) for stream in ghdl.communicate())
    if ghdl.returncode:
        said = process.last_lines(design.with_real_names(log))
        raise BadInput(f"GHDL cannot synthesise {design.top}:\n{said}")
    return netlist
