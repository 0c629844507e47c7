"""Set two runs side by side: results files, console logs or Intel's counter reports."""

import argparse
import re
import sys
from fractions import Fraction

from fantosoc.cli import options as shared
from fantosoc.cli.outputs import deliver
from fantosoc.commands.compare import comparison
from fantosoc.errors import BadInput, CheckFailed
from fantosoc.support import files

_REGRESSIONS_SHOWN = 20


def _percent(text: str) -> Fraction:
    if not (match := re.fullmatch(r"\+?([0-9]{1,9}|[0-9]{0,9}\.[0-9]{1,9}) ?%?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage such as 0, 2 or 0.5")
    return Fraction(match[1])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="the reference run, or - for standard input")
    parser.add_argument("new", metavar="NEW", help="the run to judge, or - for standard input")
    text = "exit with status 1 if any count grew by more than this, or has gone from NEW"
    parser.add_argument("--fail-above", type=_percent, metavar="PERCENT", help=text)
    shared.add_outputs(parser, "json", "markdown", "latex")


def execute(options: argparse.Namespace) -> int:
    result = comparison.compare(options.old, options.new)
    deliver(options, comparison.report(result), "compare", {}, result.pairs)
    for caution in comparison.cautions(result):
        print(caution, file=sys.stderr)
    if (limit := options.fail_above) is None:
        return 0
    if idle := [pair.new for pair in result.pairs if not pair.new.ran]:
        raise BadInput(
            f"the counter never ran in {files.display_name(options.new)}, for: "
            f"{comparison.some_names(idle)}. Start the counter and enter each section "
            "(PERF_START_MEASURING, PERF_BEGIN), or leave the section out of the report."
        )
    problems = []
    if slower := [pair for pair in result.pairs if pair.slower_by_more_than(limit)]:
        problems += [
            f"{len(slower)} of {len(result.pairs)} counts grew by more than {float(limit):g}%:",
            *(f"  {pair.name}: {pair.change}" for pair in slower[:_REGRESSIONS_SHOWN]),
        ]
    if result.only_old:
        problems.append(
            f"{files.display_name(options.new)} has no count for: "
            f"{comparison.some_names(result.only_old)}. Measure it again, or take it out of "
            f"{files.display_name(options.old)}."
        )
    if problems:
        raise CheckFailed("\n".join(problems))
    return 0
