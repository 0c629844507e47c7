"""Configure a board's FPGA from a compiled project, or from a .sof or .svf compiled elsewhere."""

import argparse
from pathlib import Path

from fantosoc.cli import options as shared
from fantosoc.commands.program import program


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "default: this board's compiled project under build/"
    parser.add_argument("what", nargs="?", type=Path, metavar="DIR|FILE", help=text)
    parser.add_argument("--board", required=True, help="a board's name, or its description file")
    shared.add_cable(parser)


def execute(options: argparse.Namespace) -> int:
    keywords = shared.given(options, "cable timeout")
    program(options.board, options.what, say=lambda text: print(text, flush=True), **keywords)
    return 0
