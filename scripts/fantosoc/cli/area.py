"""Estimate the Cyclone V area of each unit and CPU with Yosys."""

import argparse

from fantosoc import api
from fantosoc.cli import options as shared
from fantosoc.report import document
from fantosoc.report import text_table
from fantosoc.support import tools


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_folders(parser)
    shared.add_units(parser)
    shared.add_outputs(parser, "json")


def execute(options: argparse.Namespace) -> int:
    outputs, lab = shared.Outputs(options), shared.lab(options)
    rows = api.area(lab=lab)
    versions = {**lab.tool_versions(), "yosys": tools.version("yosys")}
    counts = ("aluts", "registers", "memory_blocks", "multipliers")
    table = text_table.render(
        ["unit", "ALUTs", "registers", "M10K blocks", "multipliers"],
        [[row["unit"], *(f"{row[name]:,}" for name in counts)] for row in rows],
        "<>>>>",
    )
    note = f"\nAn estimate for Cyclone V, by Yosys {versions['yosys']}. Quartus will differ.\n"
    outputs.write(table + note, {"json": lambda: document.to_json("area", versions, rows)})
    return 0
