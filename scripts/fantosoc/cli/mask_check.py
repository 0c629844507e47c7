"""Say whether a circuit resists probing at every order, and which refreshes it needs."""

import argparse

from fantosoc.cli import options as shared
from fantosoc.cli.outputs import deliver
from fantosoc.errors import CheckFailed
from fantosoc.masking import report as mask_report
from fantosoc.masking.command import check
from fantosoc.masking.flatten import MODELS
from fantosoc.masking.limits import DEFAULT_SECONDS, Undecided

_STATUS = {"secure": 0, "attack": CheckFailed.exit_status, "undecided": Undecided.exit_status}


def add_circuit(parser: argparse.ArgumentParser, model_help: str, shares_help: str) -> None:
    """Add the flags that `mask emit` has too."""
    text = "a circuit file (- for standard input), FILE.py[:NAME], or a primitive's name"
    parser.add_argument("circuit", metavar="CIRCUIT", help=text)
    parser.add_argument("--model", choices=MODELS, help=model_help)
    shared.add_number(parser, "--shares", shares_help, default=2)
    parser.add_argument(
        "--max-seconds",
        type=shared.seconds,
        default=DEFAULT_SECONDS,
        metavar="S",
        help='how long to search before answering "undecided" (default: %(default)g)',
    )
    shared.add_outputs(parser, "json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_circuit(
        parser,
        model_help="whether a probe reads a whole word or one bit (default: register)",
        shares_help="count random words for this many (default: 2); the verdict holds for all",
    )


def execute(options: argparse.Namespace) -> int:
    found = check(options.circuit, options.model, options.shares, options.max_seconds)
    deliver(options, mask_report.text(found), "mask", {}, [found])
    return _STATUS[found.verdict]
