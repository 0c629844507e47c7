"""Say whether a circuit resists probing at every order, and which refreshes it needs."""

import argparse

from fantosoc import api
from fantosoc.cli import mask_options
from fantosoc.cli import options as shared
from fantosoc.errors import CheckFailed
from fantosoc.masking.limits import Undecided
from fantosoc.masking import report as mask_report

_STATUS = {"secure": 0, "attack": CheckFailed.exit_status, "undecided": Undecided.exit_status}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    mask_options.add_arguments(
        parser,
        model_help="whether a probe reads a whole word or one bit (default: register)",
        shares_help="count random words for this many (default: 2); the verdict holds for all",
    )


def execute(options: argparse.Namespace) -> int:
    outputs = shared.Outputs(options)
    row = api.mask_check(options.circuit, **mask_options.keywords(options))
    outputs.write(mask_report.text(row), {"json": lambda: mask_options.to_json(row)})
    return _STATUS[row["verdict"]]
