"""Estimate the Cyclone V area of each unit and CPU with Yosys."""

import argparse

from fantosoc.area import areas
from fantosoc.cli import options as shared
from fantosoc.cli.outputs import deliver
from fantosoc.report import text_table
from fantosoc.support import tools


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_folders(parser)
    shared.add_units(parser)
    shared.add_outputs(parser, "json")


def execute(options: argparse.Namespace) -> int:
    lab = shared.lab(options)
    blocks = areas(lab=lab)
    versions = {**lab.tool_versions(), "yosys": tools.version("yosys")}
    header = ["unit", "ALUTs", "registers", "M10K blocks", "multipliers"]
    table = text_table.render(header, [[each.unit, *each.cells] for each in blocks], "<>>>>")
    note = f"\nAn estimate for Cyclone V, by Yosys {versions['yosys']}. Quartus will differ.\n"
    deliver(options, table + note, "area", versions, blocks)
    return 0
