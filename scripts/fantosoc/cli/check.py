"""Check a folder of your own: is it right, how fast, how large, and constant time?"""

import argparse
import sys
from pathlib import Path

from fantosoc import api
from fantosoc.cli import options as shared
from fantosoc.errors import CheckFailed, Inconclusive
from fantosoc.report import document
from fantosoc.check import report as review_report
from fantosoc.cpus import OPEN_CPUS
from fantosoc.support import tools


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="as written by `fantosoc new`")
    parser.add_argument(
        "--cpu",
        action="append",
        default=[],
        choices=(*OPEN_CPUS, "host"),
        help="may repeat (default: vexriscv, and nios2 once its compiler is built)",
    )
    shared.add_folders(parser)
    shared.add_compiler(parser)
    parser.add_argument("--seed", type=int, default=1, help="picks operands, keys and messages")
    shared.add_outputs(parser, "json")


def execute(options: argparse.Namespace) -> int:
    from fantosoc.leakage.timing import report as timing_report

    outputs = shared.Outputs(options)
    found = api.check_folder(
        options.folder,
        cpu=options.cpu,
        seed=options.seed,
        folders=options.folders,
        cc=options.cc,
        cflags=options.cflags,
    )
    leaking, undecided = found.claiming(leaks=True), found.claiming(leaks=None)
    sections = [review_report.text(found.units, found.kernels)]
    sections += [timing_report.text(leaking)] if leaking else []
    cpus = " and ".join(dict.fromkeys(row["cpu"] for row in found.kernels))
    sections += [] if leaking or undecided else [f"Passed{f' on {cpus}' if cpus else ''}.\n"]
    versions = found.tools | ({"yosys": tools.version("yosys")} if found.units else {})
    rows = [*found.units, *found.kernels]
    outputs.write("\n".join(sections), {"json": lambda: document.to_json("check", versions, rows)})
    sys.stdout.flush()
    for note in found.notes:
        print(note, file=sys.stderr)
    if leaking:
        names = ", ".join(dict.fromkeys(row["impl"] for row in leaking))
        raise CheckFailed(
            f"the timing of {names} depends on a secret; mend that, or set "
            '`constant_time = "no"` in the manifest.'
        )
    if undecided:
        raise Inconclusive("the quick timing test did not decide; run `fantosoc leak timing`.")
    return 0
