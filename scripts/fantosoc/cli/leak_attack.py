"""Recover a Fantomas key through the data cache, with a spy on the simulated SoC."""

import argparse

from fantosoc import api
from fantosoc.api.checks import ATTACK_TRACES
from fantosoc.cli import options as shared
from fantosoc.cli.leak_verdict import deliver
from fantosoc.leakage.attack import report as attack_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_selection(parser)
    shared.add_build(parser)
    parser.add_argument(
        "--traces",
        type=shared.positive,
        default=ATTACK_TRACES,
        metavar="N",
        help="the most encryptions to watch (default: %(default)s)",
    )
    shared.add_random_seed(parser)
    shared.add_outputs(parser, "json", "html")


def execute(options: argparse.Namespace) -> int:
    outputs, lab = shared.Outputs(options), shared.lab(options)
    rows = api.leak_attack(
        lab=lab, traces=options.traces, seed=options.seed, **shared.chosen(options)
    )
    return deliver(outputs, lab, attack_report, rows)
