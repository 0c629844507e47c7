"""Build and run a C file or an ELF, show its console, and return its exit status."""

import argparse
from pathlib import Path

from fantosoc.cli import options as shared
from fantosoc.cpus import CPUS, DEFAULT_CPU
from fantosoc.errors import BadInput, FantosocError, ToolMissing
from fantosoc.run.application import DEFAULT_MAX_CYCLES
from fantosoc.run.command import run
from fantosoc.soc.config import CACHE_SETTINGS, System

NOT_RUN_TO_END = 125


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("program", type=Path, metavar="APP.c|APP.elf")
    parser.add_argument("--cpu", choices=CPUS, default=DEFAULT_CPU)
    parser.add_argument("--cache", choices=CACHE_SETTINGS, default="on")
    shared.add_memory(parser)
    parser.add_argument("--waves", type=Path, metavar="FILE", help="write every signal, as FST")
    parser.add_argument(
        "--max-cycles",
        type=shared.positive,
        default=DEFAULT_MAX_CYCLES,
        metavar="N",
        help="give up after this many cycles; on a board, of silence (default: %(default)s)",
    )
    shared.add_build(parser)
    shared.add_target(parser)


def execute(options: argparse.Namespace) -> int:
    lab = shared.lab(options)
    if not options.program.is_file():
        raise BadInput(f"there is no file {options.program}. Check the path.")
    keywords = shared.given(options, "cpu cache icache dcache memory waves max_cycles")
    System.named(**shared.given(options, "cpu cache icache dcache memory"))  # a bad flag gives 2
    try:
        return run(options.program, lab=lab, **keywords)
    except FantosocError as error:
        # Any other status could be taken for the program's own.
        if not isinstance(error, ToolMissing):
            error.exit_status = NOT_RUN_TO_END
        raise
