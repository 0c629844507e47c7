"""Check a folder of your own: is it right, how fast, how large, and constant time?"""

import argparse
import sys
from pathlib import Path

from fantosoc.cli import options as shared
from fantosoc.cli.area import add_fmax
from fantosoc.cli.outputs import deliver
from fantosoc.cores import OPEN_CPUS
from fantosoc.cores.host import HOST
from fantosoc.errors import CheckFailed, Inconclusive
from fantosoc.report.coverage import Verdict
from fantosoc.support import tools
from fantosoc.synth import nextpnr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="as written by `fantosoc new`")
    parser.add_argument(
        "--cpu",
        action="append",
        default=[],
        choices=(*OPEN_CPUS, HOST.name),
        help="may repeat (default: vexriscv, and nios2 once its compiler is built)",
    )
    shared.add_memory(parser, action="append", default=[])
    add_fmax(parser)
    shared.add_folders(parser)
    shared.add_compiler(parser)
    parser.add_argument("--seed", type=int, default=1, help="picks operands, keys and messages")
    shared.add_outputs(parser, "json", "html", "markdown", "latex")


def execute(options: argparse.Namespace) -> int:
    from fantosoc.commands.check import command, report  # NumPy is slow to import
    from fantosoc.commands.leakage.timing import remarks

    found = command.check_folder(
        options.folder,
        **shared.given(options, "cpu icache dcache memory ram isa fmax seed folders cc cflags"),
    )
    leaking, undecided = found.claiming(Verdict.LEAK), found.claiming(Verdict.INCONCLUSIVE)
    sections = [
        *report.report(found),
        *remarks.about([kernel.timing for kernel in found.checked_kernels]),
    ]
    unexamined = found.open_units + ([] if options.cpu else found.not_run)
    if not (leaking or undecided or unexamined):
        sections.append(report.passed(found))
    versions = found.tools | ({"yosys": tools.version("yosys")} if found.units else {})
    versions |= {"nextpnr": nextpnr.version()} if found.units and options.fmax else {}
    results = [*found.checked_units, *found.checked_kernels]
    if options.html is not None or options.plot is not None:
        sections.append(report.charts(found))
    summary = report.for_paper(found) if options.latex else None
    title = f"Check of {options.folder.resolve().name}"
    deliver(options, sections, "check", versions, results, title, summary)
    for note in found.notes:
        print(note, file=sys.stderr)
    if leaking:
        names = ", ".join(dict.fromkeys(test.variant.impl.name for test in leaking))
        raise CheckFailed(
            f"the timing of {names} depends on a secret; mend that, or set "
            '`constant_time = "no"` in the manifest.'
        )
    if undecided:
        raise Inconclusive(
            "the timing test did not decide: the report says why, and `fantosoc leak timing` "
            "runs it in full."
        )
    if unexamined:
        raise Inconclusive(f"{', '.join(unexamined)} was not fully examined; the report says why.")
    return 0
