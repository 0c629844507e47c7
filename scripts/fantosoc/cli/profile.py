"""Show where the timed call's cycles go, by function and by cause."""

import argparse

from fantosoc import api
from fantosoc.cli import options as shared
from fantosoc.cli.bench import add_workload
from fantosoc.report import document
from fantosoc.profile import profile_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_selection(parser)
    shared.add_build(parser)
    add_workload(parser)
    parser.add_argument(
        "--inlined", action="store_true", help="give inlined functions rows of their own"
    )
    shared.add_outputs(parser, "json")


def execute(options: argparse.Namespace) -> int:
    outputs, lab = shared.Outputs(options), shared.lab(options)
    workload = {"bytes": options.bytes, "seed": options.seed}
    rows = api.profile(lab=lab, inlined=options.inlined, **workload, **shared.chosen(options))
    outputs.write(
        profile_table.render(rows),
        {"json": lambda: document.to_json("profile", lab.tool_versions(), rows)},
    )
    return 0
