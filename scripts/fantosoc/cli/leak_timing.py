"""Test whether time, branches or cache lines depend on a secret."""

import argparse

from fantosoc import api
from fantosoc.cli import options as shared
from fantosoc.cli.leak_verdict import deliver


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
    from fantosoc.leakage.timing import report as timing_report

    outputs, lab = shared.Outputs(options), shared.lab(options)
    effort = {"quick": options.quick, "traces": options.traces}
    rows = api.leak_timing(lab=lab, seed=options.seed, **effort, **shared.chosen(options))
    return deliver(outputs, lab, timing_report, rows)
