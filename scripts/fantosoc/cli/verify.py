"""Run a file of test vectors through the implementations."""

import argparse
import itertools
from collections import defaultdict

from fantosoc.cli import options as shared
from fantosoc.errors import CheckFailed
from fantosoc.report import text_table
from fantosoc.verify.command import Outcome, Verification, verify
from fantosoc.verify.vectors import Case

_FAILURES_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", metavar="VECTORS.json", help="the file, or - for standard input")
    shared.add_selection(parser)
    shared.add_build(parser)
    shared.add_target(parser)


def _table(verdict: Verification) -> str:
    groups: dict[tuple[str, ...], list[Outcome]] = defaultdict(list)
    for outcome in verdict.outcomes:
        variant = outcome.variant
        names = (
            variant.cpu.name + variant.system.changes,
            variant.system.cache,
            variant.impl.function.name,
        )
        groups[*names, variant.impl.label].append(outcome)
    rows = []
    for group, outcomes in groups.items():
        wrong = sum(not outcome.right for outcome in outcomes)
        rows.append([*group, str(len(outcomes)), f"{wrong} WRONG" if wrong else "ok"])
    header = ["cpu", "cache", "cipher", "implementation", "checks", "result"]
    return text_table.render(header, rows, "<<<<><")


def _numbers(cases: list[Case]) -> str:
    return ", ".join(str(case.number) for case in cases[:_FAILURES_SHOWN])


def _failure(verdict: Verification) -> str:
    wrong = (
        f"case {outcome.case.number} is wrong in {outcome.direction}ion with {outcome.variant}"
        for outcome in verdict.outcomes
        if not outcome.right
    )
    lines = list(itertools.islice(wrong, _FAILURES_SHOWN))
    if unrun := verdict.not_run or ([] if verdict.outcomes else verdict.left_out):
        lines.append(f"no implementation ran case {_numbers(unrun)}; widen the selection")
    return "\n  ".join(["verification failed:", *lines])


def execute(options: argparse.Namespace) -> int:
    lab = shared.lab(options)
    verdict = verify(options.vectors, lab=lab, **shared.chosen(options))
    shared.report_skipped(lab)
    if verdict.outcomes:
        print(_table(verdict))
    if not verdict.passed:
        raise CheckFailed(_failure(verdict))
    left_out = f"; the selection left out {len(verdict.left_out)}" if verdict.left_out else ""
    passed = len({outcome.case.number for outcome in verdict.outcomes})
    one_way = "".join(
        f", but {direction}ion was not run for {len(cases)} of them "
        f"({', '.join(dict.fromkeys(f'{case.cipher.name} {case.mode}' for case in cases))})"
        for direction, cases in verdict.directions_not_run.items()
    )
    print(f"All {passed} cases passed{one_way}{left_out}.")
    return 0
