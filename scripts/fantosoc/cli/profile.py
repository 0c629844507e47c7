"""Show where the timed call's cycles go, by function and by cause."""

import argparse

from fantosoc.cli import options as shared
from fantosoc.cli.bench import add_workload
from fantosoc.cli.outputs import deliver
from fantosoc.commands.profile import profile_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_selection(parser)
    shared.add_build(parser)
    add_workload(parser)
    shared.add_switch(parser, "--inlined", "give inlined functions rows of their own")
    shared.add_outputs(parser, "json", "markdown", "latex")


def execute(options: argparse.Namespace) -> int:
    from fantosoc.commands.profile.command import profiles  # NumPy is slow to import

    lab = shared.lab(options)
    results = profiles(lab=lab, **shared.chosen(options, "bytes seed inlined"))
    deliver(options, profile_table.report(results), "profile", lab.tool_versions(), results)
    return 0
