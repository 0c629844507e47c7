"""Area estimates from Yosys' Cyclone V flow."""

import json
from collections.abc import Sequence
from pathlib import Path

from fantosoc.soc.unit import Unit
from fantosoc.report.document import Row
from fantosoc.hdl.design import Design
from fantosoc.hdl.ghdl import as_verilog
from fantosoc.hdl.isolation import for_area
from fantosoc.hdl.step import run_on_copies
from fantosoc.gateware import rtl_sources
from fantosoc.cpus import OPEN_CPUS
from fantosoc.support import tools
from fantosoc.support.cache import cached
from fantosoc.support.parallel import parallel_map

_SYNTHESIS = "synth_intel_alm -family cyclonev -noiopad -noclkbuf"
_CELL_PREFIXES = {
    "aluts": ("MISTRAL_ALUT",),
    "registers": ("MISTRAL_FF",),
    "memory_blocks": ("MISTRAL_M10K", "altsyncram"),
    "mlab_cells": ("MISTRAL_MLAB",),
    "multipliers": ("MISTRAL_MUL",),
}


def estimate(name: str, design: Design) -> Row:
    design = as_verilog(design)
    script = f"{_SYNTHESIS} -top {design.top}; tee -q -o statistics.json stat -json"

    def synthesize(folder: Path) -> None:
        read = f"read_verilog -sv {' '.join(design.copy_into(folder))}"
        command = [tools.require("yosys"), "-qq", "-p", f"{read}; {script}"]
        run_on_copies(design, command, folder, f"Yosys cannot synthesize {name}")

    folder = cached("area", [script, *design.cache_key, tools.banner("yosys")], synthesize)
    cells = json.loads((folder / "statistics.json").read_bytes())["design"]["num_cells_by_type"]
    counts = {
        column: sum(count for cell, count in cells.items() if cell.startswith(prefixes))
        for column, prefixes in _CELL_PREFIXES.items()
    }
    return {"unit": name, **counts, "source": "yosys"}


def estimate_all(units: Sequence[Unit]) -> list[Row]:
    designs = {unit.name: for_area(unit) for unit in units}
    for cpu in OPEN_CPUS:
        designs[cpu] = Design(rtl_sources.CPU_MODULES[cpu], tuple(rtl_sources.for_cpu(cpu)))
    return parallel_map(lambda entry: estimate(*entry), list(designs.items()), "Synthesizing")
