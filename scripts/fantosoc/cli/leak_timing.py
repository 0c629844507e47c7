"""Test whether time, branches or cache lines depend on a secret."""

import argparse

from fantosoc.cli import options as shared
from fantosoc.cli.leak_verdict import conclude


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_selection(parser)
    shared.add_build(parser)
    parser.add_argument(
        "--traces",
        type=shared.positive,
        metavar="N",
        help="calls on one block, from each starting state (default: what a few seconds allow)",
    )
    parser.add_argument("--quick", action="store_true", help="a short run, with few secrets")
    shared.add_random_seed(parser)
    shared.add_outputs(parser, "json", "html")


def execute(options: argparse.Namespace) -> int:
    from fantosoc.leakage.timing import command, report  # NumPy is slow to import

    lab, keywords = shared.lab(options), shared.chosen(options, "traces quick seed")
    return conclude(options, lab, report, command.timing_tests(lab=lab, **keywords))
