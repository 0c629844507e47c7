"""Tabulate what each implementation costs, and how many traces each attack needs for its key."""

import argparse

from fantosoc.cli import options as shared
from fantosoc.cli.leak_attack import SHARED_FLAGS, add_shared_arguments
from fantosoc.cli.outputs import deliver
from fantosoc.report.coverage import Verdict, exit_status

add_arguments = add_shared_arguments


def execute(options: argparse.Namespace) -> int:
    from fantosoc.commands.leakage import matrix  # NumPy is slow to import

    lab = shared.lab(options)
    rows = matrix.matrix(lab=lab, **shared.chosen(options, SHARED_FLAGS))
    deliver(options, matrix.report(rows), "leak", lab.tool_versions(), rows, matrix.TITLE)
    return exit_status(matrix.verdicts(rows) - {Verdict.LEAK})  # a key that falls is no failure
