"""Write a working example of your own instruction, or a manifest for a unit or a system."""

import argparse
import shlex
from pathlib import Path

from fantosoc.cli.options import given
from fantosoc.commands.new import system_file
from fantosoc.commands.new.command import new


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--vhdl", action="store_true", help="in VHDL, not SystemVerilog")
    parser.add_argument("--multicycle", action="store_true", help="a clocked unit, with `done`")
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="FILE",
        help="describe this instead: a .qsys or .sopcinfo system, a _hw.tcl, or a top RTL file",
    )
    parser.add_argument("--cpu", metavar="NAME", help="the instance, if the system has several")


def execute(options: argparse.Namespace) -> int:
    written = new(options.folder, report=print, **given(options, "vhdl multicycle source cpu"))
    print(f"Wrote {', '.join(path.name for path in written)} in {options.folder}.")
    is_system = options.source and options.source.suffix.lower() in system_file.SUFFIXES
    command = "run SOURCE... --with" if is_system else "check"
    print(f"Next: fantosoc {command} {shlex.quote(str(options.folder))}")
    return 0
