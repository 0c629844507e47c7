"""Write one system's board support package, to build programs with your own Makefile."""

import argparse
from pathlib import Path

from fantosoc.cli import options as shared
from fantosoc.commands.export import write_bsp


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    shared.add_system(parser)
    shared.add_build(parser)


def execute(options: argparse.Namespace) -> int:
    system = shared.given(options, shared.SYSTEM)
    written = write_bsp(options.folder, lab=shared.lab(options), **system)
    print(f"Wrote {len(written)} files. Include {options.folder / 'bsp.mk'} in your Makefile.")
    return 0
