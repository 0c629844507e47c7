"""Estimate the area of each unit and CPU with Yosys, and a unit's Fmax."""

import argparse
import sys

from fantosoc.cli import options as shared
from fantosoc.cli.outputs import deliver
from fantosoc.commands.area import FMAX_HEADING, FMAX_NOTE, areas, fmax_warnings
from fantosoc.report import layout
from fantosoc.support import tools
from fantosoc.synth import nextpnr
from fantosoc.synth.yosys import DEFAULT_TECH, TECHNOLOGIES


def add_fmax(parser: argparse.ArgumentParser) -> None:
    text = "also place and route each unit for an ECP5, and give its Fmax"
    shared.add_switch(parser, "--fmax", text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_folders(parser)
    shared.add_units(parser)
    text = "Cyclone V ALUTs (the default), Xilinx LUTs, or gate equivalents"
    parser.add_argument("--tech", choices=TECHNOLOGIES, default=DEFAULT_TECH, help=text)
    parser.add_argument("--isa", action="append", help="also these extensions, as rv32im_zkn")
    add_fmax(parser)
    shared.add_outputs(parser, "json", "markdown", "latex")


def execute(options: argparse.Namespace) -> int:
    lab = shared.lab(options)
    blocks = areas(lab=lab, fmax=options.fmax, tech=options.tech, isa=options.isa)
    versions = {**lab.tool_versions(), "yosys": tools.version("yosys")}
    tech = TECHNOLOGIES[options.tech]
    header = ["unit", *tech.headings]
    notes = [f"An estimate for {tech.title}, by Yosys {versions['yosys']}. {tech.caveat}"]
    if options.isa:
        notes.append("A row that starts with rv32im is what those extensions add to vexriscv.")
    if options.fmax:
        versions["nextpnr"] = nextpnr.version()
        header.append(FMAX_HEADING)
        notes.append(FMAX_NOTE)
    cells = [[block.unit, *block.cells, "-"][: len(header)] for block in blocks]
    table = layout.Table(header, cells, "<".ljust(len(header), ">"))
    deliver(options, [table, *notes], "area", versions, blocks, f"Estimated area for {tech.title}")
    for warning in fmax_warnings(blocks):
        print(warning, file=sys.stderr)
    return 0
