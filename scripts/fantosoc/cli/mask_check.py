"""Say whether a circuit resists probing at every order, and which refreshes it needs."""

import argparse

from fantosoc.cli import mask_options
from fantosoc.cli.outputs import deliver
from fantosoc.errors import CheckFailed
from fantosoc.masking import report as mask_report
from fantosoc.masking.command import check
from fantosoc.masking.limits import Undecided

_STATUS = {"secure": 0, "attack": CheckFailed.exit_status, "undecided": Undecided.exit_status}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    mask_options.add_arguments(
        parser,
        model_help="whether a probe reads a whole word or one bit (default: register)",
        shares_help="count random words for this many (default: 2); the verdict holds for all",
    )


def execute(options: argparse.Namespace) -> int:
    found = check(options.circuit, options.model, options.shares, options.max_seconds)
    deliver(options, mask_report.text(found), "mask", {}, [found])
    return _STATUS[found.verdict]
