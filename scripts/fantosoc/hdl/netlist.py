"""Has Yosys turn preprocessed Verilog into one flat module, in which no vector feeds itself.

Verilator 5.006 can simulate such a vector wrongly. Nothing is optimised, so that a missing reset
still shows, and so that every signal stays whole, under its own name, for waves and power traces.
"""

import itertools
import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any, NamedTuple

from fantosoc.errors import BadInput
from fantosoc.support import process, tools

# Yosys only warns that it drops $display and hierarchical references.
_MISREADINGS = ("-e", "System task", "-e", "[.][^ ]+ is implicitly declared")
# The last three commands split the word-wide operators whose bits feed one another.
_FLATTEN = (
    "proc -noopt; setattr -unset keep_hierarchy; setattr -mod -unset keep_hierarchy; flatten; "
    "chformal -remove; setundef -undriven -undef; scc -select; simplemap; select -clear"
)

Module = dict[str, Any]  # in Yosys' JSON


class Unreadable(BadInput):
    """Yosys reads less SystemVerilog than Verilator and Quartus do."""


class Flattened(NamedTuple):
    signals: list[str]
    data_files: list[str]  # but for those that lie beside the source
    latches: list[int]  # their lines in the source


def _elaborate(source: Path, top: str, data_folders: Sequence[Path]) -> tuple[Module, list[str]]:
    """Yosys looks for data where it runs, and then beside the source."""
    cells, reads = source.with_suffix(".json"), source.with_suffix(".d")
    # Deferring spares unused modules and default parameters, but with `defparam` it may never end.
    defer = "" if re.search(rb"\bdefparam\b", source.read_bytes()) else " -defer"
    script = ["-f", f"verilog -sv -noblackbox{defer}", "-p", f"hierarchy -check -top {top}"]
    for folder in (source.parent, *data_folders):
        outcome = _yosys([*script, "-p", _FLATTEN, "-E", reads, "-o", cells, source], folder)
        if not (missing := re.search(r"Can not open file `(.*)` for", outcome.stdout)):
            break
    if missing:
        raise BadInput(
            f"{top} reads `{missing[1]}`; put that file in {data_folders[0]}, or list it under "
            "`data` in the manifest."
        )
    _check(outcome, source)
    # A make rule, in which a backslash escapes each space.
    names = re.split(r"(?<!\\) ", os.fsdecode(reads.read_bytes()).rstrip("\n").partition(": ")[2])
    paths = {folder / name.replace("\\ ", " ") for name in names}
    others = sorted(str(path) for path in paths if path.parent != source.parent)
    return json.loads(cells.read_bytes())["modules"][top], others


def _yosys(arguments: process.Command, folder: Path) -> "CompletedProcess[str]":
    return process.run([tools.require("yosys"), "-q", *_MISREADINGS, *arguments], cwd=folder)


def _check(outcome: "CompletedProcess[str]", source: Path) -> None:
    if outcome.returncode:
        before, _, reason = outcome.stdout.rpartition("ERROR: ")
        place = before.rpartition("\n")[2]
        raise Unreadable(f"{place}{reason.strip()}".replace(str(source), source.name))


def to_json(modules: Mapping[str, Module]) -> bytes:
    """Yosys refuses an escape beyond ASCII, as in the source path of a cell."""
    return json.dumps({"modules": modules}, ensure_ascii=False).encode()


def _write(module: Module, name: str, netlist: Path, scratch: Path) -> None:
    scratch.write_bytes(to_json({name: module}))
    _check(_yosys(["-b", "verilog -noattr", "-o", netlist, scratch], scratch.parent), scratch)


def flatten(
    source: Path,
    top: str,
    data_folders: Sequence[Path],
    netlist: Path,
    *,
    wrapped: str = "",
    starts_at_zero: bool = False,
) -> Flattened:
    """Writes a module named after `netlist`, and if it has latches, `without_latches(netlist)`.

    `source` has a scratch folder to itself. `wrapped` names an instance that stands for the whole.
    """
    module, data_files = _elaborate(source, top, data_folders)
    latches = _live_latches(module)
    if wrapped:
        _unwrap(module, f"{wrapped}.")
    signals = _read_from_drivers(module, starts_at_zero)
    _write(module, netlist.stem, netlist, source.with_suffix(".json"))
    if latches:
        for cell in module["cells"].values():
            _make_latch_a_loop(cell)
        _write(module, netlist.stem, without_latches(netlist), source.with_suffix(".json"))
    return Flattened(signals, data_files, latches)


def without_latches(netlist: Path) -> Path:
    """Where each latch is a multiplexer that feeds itself, as Quartus builds one."""
    return netlist.with_name(f"{netlist.stem}_loops.v")


def _make_latch_a_loop(cell: dict[str, Any]) -> None:
    if cell["type"] == "$dlatch":
        pins, settings = cell["connections"], cell["parameters"]
        closed, opened = (pins["Q"], pins["D"])[:: 1 if int(settings["EN_POLARITY"], 2) else -1]
        cell.clear()
        cell["type"], cell["parameters"] = "$mux", {"WIDTH": settings["WIDTH"]}
        cell["connections"] = {"A": closed, "B": opened, "S": pins["EN"], "Y": pins["Q"]}


def _bits(cell: dict[str, Any], direction: str) -> list[Any]:
    ports = (port for port, way in cell["port_directions"].items() if way == direction)
    return [bit for port in ports for bit in cell["connections"][port]]


def _live_latches(module: Module) -> list[int]:
    """A loop counter inside an `if` is a latch too, but nothing reads it."""
    cells = module["cells"].values()
    read = {bit for cell in cells for bit in _bits(cell, "input")}
    read.update(bit for port in module["ports"].values() for bit in port["bits"])
    places = (
        cell["attributes"].get("src", "")
        for cell in cells
        if cell["type"] == "$dlatch" and read.intersection(cell["connections"]["Q"])
    )
    return sorted({_own_line(place) for place in places})


def _own_line(places: str) -> int:
    """A flattened cell also carries the place of each instance around it."""
    return min(map(int, re.findall(r":(\d+)\.\d+-", places.rpartition("|")[2])), default=1)


def _unwrap(module: Module, prefix: str) -> None:
    """Hides the wrapper's signals, and gives the unit's the names that they have in its RTL."""
    nets, ports = module["netnames"], module["ports"]
    at_ports = [nets[name]["bits"] for name in ports]

    def new_name(name: str) -> str:
        own = name.removeprefix(prefix)
        if name in ports or own == name:
            return name if name in ports else f"${name}$"
        if name in nets and nets[name]["bits"] in at_ports and "." not in own:
            return own if own not in ports and own.endswith("_q") else f"${name}$"
        return name if own in ports else own

    module["netnames"] = {new_name(name): net for name, net in nets.items()}


def _read_from_drivers(module: Module, starts_at_zero: bool) -> list[str]:
    """Gives each cell's output a net of its own. The user's signals, returned, become copies."""
    cells, nets = module["cells"], module["netnames"]
    fresh = itertools.count(1 << 30)
    named = {name: net for name, net in nets.items() if "$" not in name}  # Yosys' own have one
    signals = [*named, *(name for name in module.get("memories", ()) if "$" not in name)]
    initial = {
        bit: value
        for net in nets.values()
        for bit, value in zip(net["bits"], net["attributes"].pop("init", "")[::-1], strict=False)
        if value != "x"
    }
    if starts_at_zero:
        registers = (cell for cell in cells.values() if "dff" in cell["type"])
        initial = {bit: "0" for cell in registers for bit in _bits(cell, "output")} | initial
    driven = [
        cell["connections"][port]
        for cell in cells.values()
        for port, direction in cell["port_directions"].items()
        if direction == "output"
    ]
    # Yosys wires a cell to a port if it can, and otherwise to the last name that a bit has.
    for name, port in module["ports"].items():
        if port["direction"] == "output":
            inner = named[f"${name}"] = named.pop(name)
            port["bits"] = [next(fresh) for _ in inner["bits"]]
            width = len(port["bits"])
            cells[f"$to_{name}"] = {
                "type": "$pos",
                "parameters": {"A_SIGNED": 0, "A_WIDTH": width, "Y_WIDTH": width},
                "connections": {"A": inner["bits"], "Y": port["bits"]},
            }
    for number, bits in enumerate(driven):
        values = "".join(initial.get(bit, "x") for bit in reversed(bits))
        attributes = {"init": values} if values.strip("x") else {}
        named[f"${number}"] = {"bits": bits, "attributes": attributes}
    module["netnames"] = named
    return signals
