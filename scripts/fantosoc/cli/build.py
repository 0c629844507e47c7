"""Write a board's Quartus project, compile it, and report its area and Fmax."""

import argparse

from fantosoc.cli import options as shared
from fantosoc.cli.outputs import deliver
from fantosoc.commands.build import BY_HAND, CONSOLES, build
from fantosoc.cores import CPUS, DEFAULT_CPU
from fantosoc.errors import BadInput
from fantosoc.report import layout
from fantosoc.soc.board import builtin_boards
from fantosoc.soc.system import CACHE_SETTINGS

_FORMS = ("json", "markdown", "latex")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    boards = f"{', '.join(builtin_boards())}, or the path of a description"
    parser.add_argument("--board", required=True, help=boards)
    soft_cpus = [name for name, cpu in CPUS.items() if cpu.in_soc]
    parser.add_argument("--cpu", choices=soft_cpus, default=DEFAULT_CPU, help="default: vexriscv")
    parser.add_argument("--cache", choices=CACHE_SETTINGS, default="on", help="the data cache")
    shared.add_memory(parser)
    shared.add_folders(parser)
    shared.add_units(parser)
    text = "over the USB cable (the default), or on two header pins"
    parser.add_argument("--console", choices=CONSOLES, default="jtag", help=text)
    shared.add_switch(parser, "--no-compile", "only write the project")
    parser.add_argument("-o", dest="folder", metavar="DIR", help="default: build/BOARD-CPU")
    shared.add_outputs(parser, *_FORMS)


def execute(options: argparse.Namespace) -> int:
    form = next((name for name in _FORMS if getattr(options, name)), None)
    if options.no_compile and form:
        raise BadInput(f"--{form} reports on a compilation; leave out one of it and --no-compile.")
    lab = shared.lab(options)
    keywords = shared.given(options, f"{shared.SYSTEM} console folder")
    built = build(options.board, lab=lab, compile=not options.no_compile, **keywords)
    if options.no_compile:
        print(f"Wrote {built.folder}. To compile it, on this machine or another, {BY_HAND}.")
        return 0
    system, cells = built.areas[0], [[block.unit, *block.cells] for block in built.areas]
    summary: layout.Report = [
        layout.Table(["unit", "ALUTs", "registers"], cells, "<>>"),
        f"Timing is met: Fmax {system.fmax_mhz:.2f} MHz, by Quartus {built.quartus_version}.",
        layout.Verbatim(f"Wrote {system.project.bitstream()}"),
    ]
    versions = {**lab.tool_versions(), "quartus": built.quartus_version}
    deliver(options, summary, "area", versions, built.areas)
    return 0
