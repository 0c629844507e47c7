"""Reads a unit's RTL before anything is built from it: syntax, warnings and ports."""

import difflib
import json
import re
from pathlib import Path

from fantosoc.soc.unit import Unit
from fantosoc.errors import BadInput
from fantosoc.hdl import ghdl
from fantosoc.hdl.design import Design
from fantosoc.hdl.isolation import isolate
from fantosoc.hdl.step import run_on_copies
from fantosoc.support import files, tools
from fantosoc.support.cache import cached

_PORT = re.compile(r"VL_(INOUT|IN|OUT)\w*\(&(\w+),(\d+),(\d+)")
_DIRECTIONS = {"IN": "input", "OUT": "output", "INOUT": "inout"}
_VERILATOR_OPTIONS = (
    "--cc --no-timing -Wall -Wno-fatal -Wno-DECLFILENAME -Wno-EOFNEWLINE --timescale 1ns/1ps "
    "--prefix Vtop --Mdir model"
)
_ADVICE = {
    "Cannot find file containing module": "list its file under `rtl` in the manifest",
    "Cannot find include file": "only .svh and .vh files beside the RTL can be included",
}


def lint(unit: Unit) -> list[str]:
    """Returns the warnings. Raises BadInput for an error, or ports that do not fit the manifest."""
    design = Design(unit.top, unit.rtl)

    def read(folder: Path) -> None:
        if design.top_file is None:
            raise BadInput(
                f"{', '.join(map(str, unit.rtl))}: there is no module or entity `{unit.top}`; "
                "rename yours, or give its name as `top` in the manifest."
            )
        found = ghdl.warnings(design, folder) if design.is_vhdl else []
        verilog = ghdl.as_verilog(design)
        command = [tools.require("verilator"), *_VERILATOR_OPTIONS.split()]
        command += ["--top-module", unit.top, *verilog.copy_into(folder)]
        try:
            log = run_on_copies(verilog, command, folder, f"Verilator cannot read {unit.top}")
        except BadInput as error:
            raise _with_our_advice(error) from None
        if not design.is_vhdl:  # a netlist's warnings would be about GHDL's style, not the user's
            found = re.findall(r"^%(Warning.*)", log, re.MULTILINE)
        (folder / "warnings.json").write_bytes(json.dumps(found).encode())

    key = [*design.cache_key, *map(str, design.sources), Path(__file__).parent]
    folder = cached("lint", [*key, tools.banner("verilator")], read)
    if problems := _port_problems(unit, files.read_text(folder / "model/Vtop.h")):
        entry = f"opcodes = {unit.opcodes} and latency = {unit.latency}"
        heading = f"{design.top_file}: the ports of `{unit.top}` do not fit a unit with {entry}:"
        raise BadInput("\n  ".join([heading, *problems]))
    warnings: list[str] = json.loads((folder / "warnings.json").read_bytes())
    if unreadable := isolate(unit).unreadable:
        warnings.append(f"{design.top_file}: simulated as it is, since Yosys says: {unreadable}")
    return warnings


def doubt_about_simulation(unit: Unit) -> str:
    """Why Verilator's results for this unit cannot be trusted, if they cannot."""
    unreadable = isolate(unit).unreadable
    loops = [warning for warning in lint(unit) if "UNOPTFLAT" in warning] if unreadable else []
    return (
        f"Verilator may simulate {unit.name} wrongly, since a vector feeds itself ({loops[0]}). "
        f"Split that vector, or mend what keeps Yosys from doing so: {unreadable}"
        if loops
        else ""
    )


def _with_our_advice(error: BadInput) -> BadInput:
    """Verilator's own is about search paths, which a manifest cannot set."""
    for symptom, advice in _ADVICE.items():
        if line := re.search(f".*{symptom}.*", str(error)):
            return BadInput(f"{line[0].removeprefix('%Error: ')}; {advice}.")
    return error


def _port_problems(unit: Unit, header: str) -> list[str]:
    found = {
        name: (_DIRECTIONS[direction], abs(int(high) - int(low)) + 1)
        for direction, name, high, low in _PORT.findall(header)
    }
    strangers = [name for name in found if name not in unit.ports]
    problems = []
    for name, (direction, width) in unit.ports.items():
        if name not in found:
            problem = f"there is no {direction} `{name}`"
            for misspelt in difflib.get_close_matches(name, strangers, n=1, cutoff=0.5):
                strangers.remove(misspelt)
                problem += f"; rename `{misspelt}`"
            problems.append(problem)
        elif found[name][0] != direction:
            problems.append(f"`{name}` is an {found[name][0]}; make it an {direction}")
        elif found[name][1] != width:
            problems.append(f"`{name}` has a width of {found[name][1]}; make it {width}")
    remedies = {"n": "or raise `opcodes`", "clk": "or set `latency`"}
    for name in strangers:
        problems.append(f"nothing connects to `{name}`; remove it {remedies.get(name, '')}".strip())
    return problems
