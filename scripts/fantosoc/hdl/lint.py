"""Reads a unit's RTL before anything is built from it: syntax, warnings and ports."""

import difflib
import json
import re
from collections.abc import Sequence
from pathlib import Path

from fantosoc.errors import BadInput
from fantosoc.hdl import ghdl
from fantosoc.hdl.design import Design
from fantosoc.hdl.isolation import isolate
from fantosoc.hdl.modules import declared_in, modules_of, top_file
from fantosoc.hdl.step import run_on_copies
from fantosoc.soc.unit import Unit
from fantosoc.support import files, progress, tools
from fantosoc.support.cache import cached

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

    try:
        file = top_file(design)
    except BadInput as error:
        raise _with_our_advice(error) from None
    if file is None:
        raise BadInput(
            f"{', '.join(map(str, unit.rtl))}: there is no module or entity `{unit.top}`; "
            "rename yours, or give its name as `top` in the manifest."
        )

    def read(folder: Path) -> None:
        found = ghdl.warnings(design, folder) if design.is_vhdl else []
        verilog = ghdl.as_verilog(design)
        command = [tools.require("verilator"), *_VERILATOR_OPTIONS.split()]
        command += ["--top-module", unit.top, *verilog.copy_into(folder)]
        log = run_on_copies(verilog, command, folder, f"Verilator cannot read {unit.top}")
        if not design.is_vhdl:  # a netlist's warnings would be about GHDL's style, not the user's
            found = re.findall(r"^%(Warning.*)", log, re.MULTILINE)
        (folder / "warnings.json").write_bytes(json.dumps(found).encode())

    key = [*design.cache_key, *map(str, design.sources), Path(__file__).parent]
    folder = cached("lint", [*key, tools.banner("verilator")], read)
    ports = next(it.ports for it in modules_of(ghdl.as_verilog(design)) if it.name == unit.top)
    if problems := _port_problems(unit, ports):
        entry = f"opcodes = {unit.opcodes} and latency = {unit.latency}"
        heading = f"{file}: the ports of `{unit.top}` do not fit a unit with {entry}:"
        raise BadInput("\n  ".join([heading, *problems]))
    warnings: list[str] = json.loads((folder / "warnings.json").read_bytes())
    if unreadable := isolate(unit).unreadable:
        warnings.append(f"{file}: simulated as it is, since Yosys says: {unreadable}")
    return warnings


def _refuse_clashes(units: Sequence[Unit]) -> None:
    """Platform Designer takes VHDL as it is, and would keep one of two entities with one name."""
    designs = {unit: Design(unit.top, unit.rtl) for unit in units}
    owners: dict[str, Path] = {}
    for unit, design in designs.items():
        if design.is_vhdl or not unit.folder:
            for name, path in declared_in(design).items():
                other = owners.setdefault(name, path)
                if unit.folder and files.read_source(other) != files.read_source(path):
                    raise BadInput(f"{path}: the name `{name}` is also used by {other}; rename it.")


def lint_added(units: tuple[Unit, ...]) -> dict[Unit, list[str]]:
    """Refuses users' RTL that no SoC could hold, and returns the warnings about the rest."""
    warnings = {unit: lint(unit) for unit in units if unit.folder}
    if any(Design(unit.top, unit.rtl).is_vhdl for unit in warnings):
        _refuse_clashes(units)
    for doubt in filter(None, map(doubt_about_simulation, warnings)):
        progress.notice(doubt)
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


def _port_problems(unit: Unit, found: dict[str, tuple[str, int]]) -> list[str]:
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
