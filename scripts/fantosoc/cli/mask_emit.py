"""Write a circuit as one file of masked C, with the refreshes that the verifier asks for."""

import argparse
import sys

from fantosoc import api
from fantosoc.masking.command import MAX_SHARES
from fantosoc.cli import mask_options
from fantosoc.cli import options as shared
from fantosoc.errors import Inconclusive
from fantosoc.masking.limits import with_advice
from fantosoc.masking import report as mask_report
from fantosoc.support import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    mask_options.add_arguments(
        parser,
        model_help="register writes word-sliced C, and bit bitsliced C (default: register, "
        "unless the description is bitsliced)",
        shares_help=f"1 to {MAX_SHARES} (default: 2)",
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")


def execute(options: argparse.Namespace) -> int:
    outputs = shared.Outputs(options)
    output = files.STANDARD_STREAM if options.output is None else options.output
    text, row = api.mask_emit(options.circuit, **mask_options.keywords(options))
    if text is not None:
        files.write_text(output, text)
    outputs.write("", {"json": lambda: mask_options.to_json(row)})
    if text is None:
        raise Inconclusive(f"undecided, so no C was written: {with_advice(row['limit'])}")
    print(mask_report.emitted(row), file=sys.stderr)
    return 0
