"""Write a board's Quartus project, compile it, and report its area and Fmax."""

import argparse
from pathlib import Path

from fantosoc.synth.quartus import project_files
from fantosoc.synth.quartus import project_folder
from fantosoc.synth.quartus import flow
from fantosoc.soc.board import Board
from fantosoc.soc.board import builtin_boards
from fantosoc.soc.board import find_board
from fantosoc.synth.quartus.project import NAME
from fantosoc.synth.quartus.project import default_folder
from fantosoc.soc.config import CACHE_SETTINGS
from fantosoc.cli import options as shared
from fantosoc.errors import BadInput, ToolMissing
from fantosoc.report import document
from fantosoc.report import text_table
from fantosoc.cpus import OPEN_CPUS
from fantosoc.soc.config import SocConfig
from fantosoc.support.progress import notice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    boards = f"{', '.join(builtin_boards())}, or the path of a description"
    parser.add_argument("--board", required=True, help=boards)
    parser.add_argument("--cpu", choices=(*OPEN_CPUS, "nios2f"), default="vexriscv")
    parser.add_argument("--cache", choices=CACHE_SETTINGS, default="on", help="the data cache")
    shared.add_folders(parser)
    shared.add_units(parser)
    parser.add_argument(
        "--console",
        choices=("jtag", "uart"),
        default="jtag",
        help="over the USB cable (the default), or on two header pins",
    )
    parser.add_argument("--no-compile", action="store_true", help="only write the project")
    parser.add_argument("-o", dest="folder", metavar="DIR", help="default: build/BOARD-CPU")
    shared.add_outputs(parser, "json")


def _rows(board: Board, config: SocConfig, result: flow.Compilation) -> list[document.Row]:
    areas = {"system": result.area} | {
        unit.name: result.instances[unit.instance]
        for unit in config.units
        if unit.instance in result.instances
    }
    return [
        {
            "unit": name,
            "aluts": area.aluts,
            "registers": area.registers,
            "source": "quartus",
            "board": board.name,
            "cpu": config.cpu,
            "fmax_mhz": result.timing.fmax_mhz,
        }
        for name, area in areas.items()
    ]


def _summary(rows: list[document.Row], result: flow.Compilation) -> str:
    cells = [[row["unit"], f"{row['aluts']:,}", f"{row['registers']:,}"] for row in rows]
    return text_table.render(["unit", "ALUTs", "registers"], cells, "<>>") + (
        f"\nTiming is met: Fmax {result.timing.fmax_mhz:.2f} MHz, by Quartus {result.version}.\n"
        f"Wrote {result.sof}\n"
    )


def execute(options: argparse.Namespace) -> int:
    if options.no_compile and options.json:
        raise BadInput("--json reports on a compilation; leave out one of it and --no-compile.")
    outputs, lab, board = (
        shared.Outputs(options),
        shared.lab(options),
        find_board(options.board),
    )
    lab.lint_units()
    config = project_files.board_config(
        board, options.cpu, lab.units, options.cache == "on", options.console
    )
    folder = Path(options.folder) if options.folder else default_folder(board, config)
    project = project_folder.write(board, config, folder)
    by_hand = f"open {NAME}.qpf in Quartus, or run `quartus_sh --flow compile {NAME}` there"
    if options.no_compile:
        print(f"Wrote {folder}. To compile it, on this machine or another, {by_hand}.")
        return 0
    if config.cpu == "nios2f" and " " in str(folder.resolve()):
        notice("Intel's Nios II tools may fail on the space in this folder's path; -o moves it")
    try:
        result = flow.compile_project(project)
    except ToolMissing as error:
        advice = f"The project is ready in {folder}. To compile it on another machine, {by_hand}."
        raise ToolMissing(f"{error}\n{advice}") from error
    rows = _rows(board, config, result)
    versions = {**lab.tool_versions(), "quartus": result.version}
    outputs.write(
        _summary(rows, result), {"json": lambda: document.to_json("area", versions, rows)}
    )
    return 0
