"""Estimates area with Yosys: for a Cyclone V, a Xilinx 7-series FPGA, or standard cells."""

import itertools
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from fantosoc.hdl.design import Design
from fantosoc.hdl.ghdl import as_verilog
from fantosoc.hdl.step import run_on_copies
from fantosoc.support import tools
from fantosoc.support.cache import KeyPart, cached
from fantosoc.synth.backend import Area, Synthesis


class Technology(NamedTuple):
    title: str
    caveat: str
    logic_field: str  # what rows call `Area.aluts`
    headings: tuple[str, ...]  # of the logic, the registers, the memories and the multipliers
    script: str
    weights: Mapping[str, Mapping[str, float]]  # for each field of `Area`, by patterns of cells


TECHNOLOGIES = {
    "cyclonev": Technology(
        "Cyclone V",
        "Quartus will differ.",
        "aluts",
        ("ALUTs", "registers", "M10K blocks", "multipliers"),
        "synth_intel_alm -family cyclonev -noiopad -noclkbuf -top {top}",
        {
            "aluts": {"MISTRAL_ALUT.*": 1},
            "registers": {"MISTRAL_FF": 1},
            "memory_blocks": {"MISTRAL_M10K|altsyncram": 1},
            "mlab_cells": {"MISTRAL_MLAB": 1},
            "multipliers": {"MISTRAL_MUL.*": 1},
        },
    ),
    "xilinx7": Technology(
        "Xilinx 7-series",
        "LUTs include those used as memory. Vivado packs small ones in pairs, and will differ.",
        "luts",
        ("LUTs", "registers", "18 Kb block RAMs", "DSP slices"),
        "synth_xilinx -family xc7 -flatten -nowidelut -noiopad -noclkbuf -top {top}",
        {
            "aluts": {
                "LUT.|INV|SRL.*|RAM(32|64)X1S": 1,
                "RAM(32|64)X1D|RAM128X1S": 2,
                "RAM(32|64)M|RAM128X1D|RAM256X1S": 4,
            },
            "registers": {"[FL]D.*": 1},
            "memory_blocks": {"RAMB18.*": 1, "RAMB36.*": 2},
            "multipliers": {"DSP48.*": 1},
        },
    ),
    "gates": Technology(
        "standard cells",
        "A gate equivalent is the area of a two-input NAND; an XOR counts as 2, and a flip-flop as "
        "5.67. RAMs of more than 64 words are left out. A real cell library will differ.",
        "gate_equivalents",
        ("gate equivalents", "registers", "RAMs left out"),
        "synth -flatten -top {top} -run :fine; memory_map r:WR_PORTS=0 r:SIZE<=64; opt -full; "
        "techmap; opt -fast; dfflegalize -cell $_DFF_?_ 01 -cell $_DFF_???_ 01 "
        "-cell $_DLATCH_?_ 01; abc -g AND,NAND,OR,NOR,XOR,XNOR,MUX,AOI3,OAI3 "
        "-script +strash;dc2;dch;amap; opt_clean",  # its default stalls on a multiplier
        {
            "aluts": {
                r"\$_NOT_": 2 / 3,
                r"\$_(NAND|NOR)_": 1,
                r"\$_(AND|OR|AOI3|OAI3)_": 4 / 3,
                r"\$_(XOR|XNOR)_": 2,
                r"\$_MUX_": 7 / 3,
                r"\$_DLATCH_._": 10 / 3,
                r"\$_DFF_._": 17 / 3,
                r"\$_DFF_..._": 20 / 3,
            },
            "registers": {r"\$_(DFF|DLATCH)_.*": 1},
            "memory_blocks": {r"\$mem.*": 1},
        },
    ),
}
DEFAULT_TECH = "cyclonev"


def _script(design: Design, tech: str) -> str:
    synthesis = TECHNOLOGIES[tech].script.format(top=design.top)
    return f"{synthesis}; tee -q -o statistics.json stat -json"


def inputs(design: Design, tech: str = DEFAULT_TECH) -> list[KeyPart]:
    """Return all that the estimate for a Verilog design depends on."""
    return [_script(design, tech), *design.cache_key, tools.banner("yosys")]


def synthesize(design: Design, tech: str = DEFAULT_TECH) -> Synthesis:
    design = as_verilog(design)
    script = _script(design, tech)

    def run(folder: Path) -> None:
        read = f"read_verilog -sv {' '.join(design.copy_into(folder))}"
        command = [tools.require("yosys"), "-qq", "-p", f"{read}; {script}"]
        run_on_copies(design, command, folder, f"Yosys cannot synthesize {design.top}")

    folder = cached("area", inputs(design, tech), run)
    cells = json.loads((folder / "statistics.json").read_bytes())["design"]["num_cells_by_type"]

    def total(weights: Mapping[str, float]) -> int:
        pairs = itertools.product(cells, weights)
        return round(
            sum(cells[cell] * weights[kind] for cell, kind in pairs if re.fullmatch(kind, cell))
        )

    counts = {field: total(weights) for field, weights in TECHNOLOGIES[tech].weights.items()}
    return Synthesis("yosys", Area(**counts))
