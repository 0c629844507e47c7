"""Has Yosys turn preprocessed Verilog into one flat module, in which no vector feeds itself.

Verilator 5.006 can simulate such a vector wrongly. Nothing is optimised, so that a missing reset
still shows, and so that every signal stays whole, under its own name, for waves and power traces.
"""

import itertools
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fantosoc.errors import BadInput
from fantosoc.support import process, tools

# Yosys only warns that it drops $display and hierarchical references.
_MISREADINGS = ("-e", "System task", "-e", "[.][^ ]+ is implicitly declared")
# The last three commands split the word-wide operators whose bits feed one another.
_FLATTEN = (
    "proc -noopt; setattr -unset keep_hierarchy; setattr -mod -unset keep_hierarchy; flatten; "
    "chformal -remove; setundef -undriven -undef; scc -select; simplemap; select -clear"
)


class Unreadable(BadInput):
    """Yosys reads less SystemVerilog than Verilator and Quartus do."""


def flatten(
    source: Path, top: str, data_folders: Sequence[Path], netlist: Path
) -> tuple[list[str], list[str]]:
    """Writes a module named after `netlist`. Returns its signals, and the data files in it."""
    cells, reads = netlist.with_suffix(".json"), netlist.with_suffix(".d")
    yosys = [tools.require("yosys"), "-q", *_MISREADINGS]
    script = ["-f", "verilog -sv -defer -noblackbox", "-p", f"hierarchy -check -top {top}"]
    for folder in data_folders:
        command: process.Command = [*yosys, *script, "-p", _FLATTEN, "-E", reads, "-o", cells]
        outcome = process.run([*command, source], cwd=folder)
        if not (missing := re.search(r"Can not open file `(.*)` for", outcome.stdout)):
            break
    if missing:
        raise BadInput(f"{top} reads `{missing[1]}`; put that file in {data_folders[0]}.")
    if not outcome.returncode:
        module = json.loads(cells.read_bytes())["modules"][top]
        signals = _read_from_drivers(module)
        cells.write_bytes(json.dumps({"modules": {netlist.stem: module}}).encode())
        outcome = process.run([*yosys, "-b", "verilog -noattr", "-o", netlist, cells])
    cells.unlink(missing_ok=True)
    if outcome.returncode:
        raise Unreadable(outcome.stdout.rpartition("ERROR: ")[2].strip())
    # A make rule, in which a backslash escapes each space.
    names = re.split(r"(?<!\\) ", os.fsdecode(reads.read_bytes()).rstrip("\n").partition(": ")[2])
    paths = {folder / name.replace("\\ ", " ") for name in names} - {source}
    return signals, sorted(map(str, paths))


def _read_from_drivers(module: dict[str, Any]) -> list[str]:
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
