"""Rewrite masked code's assembly until its transitions do not leak."""

import argparse
import shlex
from pathlib import Path

from fantosoc.cli import options as shared
from fantosoc.cli.outputs import deliver
from fantosoc.report.coverage import exit_status
from fantosoc.support.progress import notice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "a new or empty folder"
    parser.add_argument("-o", dest="home", type=Path, required=True, metavar="DIR", help=text)
    shared.add_selection(parser)
    shared.add_build(parser)
    group = parser.add_argument_group("the power test", argument_default=argparse.SUPPRESS)
    shared.add_number(group, "--traces", "of each t-test (default: what fits in 12 seconds)")
    group.add_argument("--seed", type=int, help="the tests take those after it (default: 1)")
    shared.add_outputs(parser, "json", "markdown")


def execute(options: argparse.Namespace) -> int:
    from fantosoc.commands.harden import command, result  # NumPy is slow to import

    lab = shared.lab(options)
    rows = command.hardenings(options.home, lab=lab, **shared.chosen(options, "traces seed"))
    deliver(options, result.report(rows), "harden", lab.tool_versions(), rows, result.TITLE)
    notice(f"Wrote {options.home}. Next: fantosoc bench --with {shlex.quote(str(options.home))}")
    return exit_status({row.verdict for row in rows})
