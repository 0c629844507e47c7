"""Recover a key through the data cache or through power, on the simulated SoC."""

import argparse

from fantosoc.cli import options as shared
from fantosoc.cli.leak_verdict import conclude

SHARED_FLAGS = "traces seed noise model keys scheduler"


def add_shared_arguments(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    """Add the flags that `leak matrix` has too."""
    shared.add_selection(parser)
    shared.add_build(parser)
    text = "the most encryptions to watch (default: 12,000 for the cache, 100,000 for power)"
    shared.add_number(parser, "--traces", text)
    parser.add_argument("--seed", type=int, help="repeats a run (default: 1 for power, or random)")
    shared.add_outputs(parser, "json", "html", "markdown", "latex")
    group = parser.add_argument_group("the power attack")
    group.add_argument("--noise", type=float, metavar="SIGMA", help="in bits (default: 1)")
    group.add_argument("--model", help="sum only the value or transition samples (default: both)")
    shared.add_number(group, "--keys", "to attack (default: 5)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    return group


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--channel", default="cache", help="cache (the default) or power")
    group = add_shared_arguments(parser)
    shared.add_number(group, "--order", "1 (the default) or 2")
    group.add_argument("--export", metavar="FILE", help="also write the traces: .npz or .trs")


def execute(options: argparse.Namespace) -> int:
    from fantosoc.commands.leakage.attack import command, report  # NumPy is slow to import

    lab = shared.lab(options)
    keywords = shared.chosen(options, f"{SHARED_FLAGS} channel order export")
    return conclude(options, lab, report, command.attacks(lab=lab, **keywords))
