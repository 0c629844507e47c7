"""Build and run a program, show its console, and return its exit status."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from fantosoc.cli import options as shared
from fantosoc.cli.outputs import deliver
from fantosoc.commands.run import pins
from fantosoc.commands.run.application import DEFAULT_MAX_CYCLES
from fantosoc.commands.run.command import run
from fantosoc.errors import NOT_RUN_TO_END, BadInput, FantosocError, ToolMissing
from fantosoc.firmware.application import Sources
from fantosoc.soc.user_system import system_for

if TYPE_CHECKING:
    from fantosoc.commands.run.program_profile import ProgramProfile

_FORMS = ("json", "markdown", "latex")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "C, C++ and assembly files, or one ELF file"
    parser.add_argument("sources", type=Path, nargs="+", metavar="SOURCE", help=text)
    text = "search this folder for headers"
    shared.add_repeated(parser, "-I", "DIR", text, dest="include_dirs", type=Path)
    shared.add_repeated(parser, "-D", "NAME[=VALUE]", "define a macro", dest="defines")
    parser.add_argument("-o", "--output", metavar="APP.elf", help="also save the ELF file")
    shared.add_system(parser)
    text = "give up after this many cycles; on a board, of silence (default: %(default)s)"
    shared.add_number(parser, "--max-cycles", text, default=DEFAULT_MAX_CYCLES)
    group = parser.add_argument_group("looking inside", "These need a simulated CPU.")
    group.add_argument("--waves", type=Path, metavar="FILE", help="write every signal, as FST")
    group.add_argument("--trace", metavar="FILE", help="write every retired instruction, as text")
    text = "set a PIO's inputs, from the start or from that cycle; may repeat"
    shared.add_repeated(group, "--pio", "NAME=VALUE[@CYCLE]", text)
    group.add_argument("--pio-log", metavar="FILE", help="write every change of a PIO's outputs")
    shared.add_switch(group, "--profile", "print the cycles by function and by cause")
    shared.add_switch(group, "--inlined", "give inlined functions rows of their own")
    for form in _FORMS:
        group.add_argument(f"--{form}", metavar="FILE", help="also write the profile in this form")
    shared.add_build(parser)
    shared.add_target(parser)


def execute(options: argparse.Namespace) -> int:
    lab = shared.lab(options)
    system = shared.given(options, shared.SYSTEM)
    # Here, so that a bad flag or path gives status 2.
    list(pins.input_changes(system_for(lab.catalog.components, **system), options.pio))
    Sources(options.sources, options.include_dirs, options.defines)
    for flag in ("inlined", *_FORMS):
        if getattr(options, flag) and not options.profile:
            raise BadInput(f"--{flag} is for the profile; add --profile.")

    def report(profile: "ProgramProfile") -> None:
        deliver(options, profile.report(), "run", lab.tool_versions(), [profile])

    keywords = system | shared.given(options, "max_cycles include_dirs defines waves trace inlined")
    keywords |= shared.given(options, "pio pio_log")
    try:
        profile = options.profile and report
        return run(options.sources, lab=lab, elf=options.output, profile=profile, **keywords)
    except FantosocError as error:
        if not isinstance(error, ToolMissing):
            error.exit_status = NOT_RUN_TO_END
        raise
