"""Test whether the power that the RTL would draw depends on the input or the key."""

import argparse

from fantosoc.cli import options as shared
from fantosoc.cli.leak_verdict import conclude


def _rounds(text: str) -> int | None:
    return None if text == "all" else shared.positive(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_selection(parser)
    shared.add_build(parser)
    # What is left out takes its default from `Settings`.
    group = parser.add_argument_group("the test", argument_default=argparse.SUPPRESS)
    text = "value: Hamming weight; or transition: Hamming distance (default: both)"
    group.add_argument("--model", help=text)
    shared.add_number(group, "--order", "1, 2 or 3 (default: its claim, up to 2)")
    text = "input or key (default: each in turn)"
    group.add_argument("--vary", action="append", metavar="WHAT", help=text)
    text = "of CPU time for each implementation's traces (default: 12)"
    shared.add_number(group, "--seconds", text)
    shared.add_number(group, "--traces", "of each t-test, in place of --seconds")
    text = "all masks are 0, so it must leak"
    group.add_argument("--no-masks", dest="masks", action="store_false", help=text)
    shared.add_number(group, "--rounds", "to record (default: all)", type=_rounds)
    text = "the message's length (default: those that reach all its code)"
    shared.add_number(group, "--bytes", text)
    group.add_argument("--seed", type=int, help="of the key, inputs and masks (default: 1)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument("--export", metavar="FILE", help="also write the traces: .npz or .trs")
    shared.add_outputs(parser, "json", "html", "markdown", "latex")


def execute(options: argparse.Namespace) -> int:
    from fantosoc.commands.leakage.power import command, report  # NumPy is slow to import

    lab = shared.lab(options)
    flags = "model order traces seconds masks rounds vary bytes seed scheduler export"
    results = command.power_tests(lab=lab, **shared.chosen(options, flags))
    return conclude(options, lab, report, results)
