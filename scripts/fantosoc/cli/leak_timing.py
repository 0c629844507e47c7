"""Test whether time, branches or cache lines depend on a secret."""

import argparse
from pathlib import Path

from fantosoc.cli import options as shared
from fantosoc.cli.leak_verdict import conclude


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_selection(parser)
    shared.add_build(parser)
    text = "calls of the first case from each starting state (default: a few seconds' worth)"
    shared.add_number(parser, "--traces", text)
    shared.add_switch(parser, "--quick", "a short run, with fewer calls")
    text = "also cover messages of this length; may repeat"
    shared.add_repeated(parser, "--bytes", "N", text, type=shared.length)
    text = "also cover these cases of your own"
    parser.add_argument("--inputs", type=Path, metavar="FILE.json", help=text)
    parser.add_argument("--seed", type=int, help="repeats a run (default: random)")
    shared.add_outputs(parser, "json", "html", "markdown", "latex")


def execute(options: argparse.Namespace) -> int:
    from fantosoc.commands.leakage.timing import command, report  # NumPy is slow to import

    lab, keywords = shared.lab(options), shared.chosen(options, "traces quick seed bytes inputs")
    return conclude(options, lab, report, command.timing_tests(lab=lab, **keywords))
