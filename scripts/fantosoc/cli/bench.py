"""Measure cycles per byte, with every output checked against the model."""

import argparse

from fantosoc import api
from fantosoc.api.costs import benched_variants
from fantosoc.catalog.variant import Variant
from fantosoc.bench import paper
from fantosoc.bench import trade_offs
from fantosoc.bench.measure import DEFAULT_BYTES
from fantosoc.cli import options as shared
from fantosoc.errors import FantosocError
from fantosoc.lab import Lab
from fantosoc.bench import bench_table
from fantosoc.report import document
from fantosoc.bench import paper_table


def add_workload(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bytes",
        type=shared.positive,
        default=DEFAULT_BYTES,
        metavar="N",
        help="message length, rounded down to whole blocks (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, help="picks the key and the message")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_selection(parser)
    shared.add_build(parser)
    shared.add_target(parser)
    add_workload(parser)
    parser.add_argument(
        "--paper",
        action="store_true",
        help=f"the paper's Nios II table beside ours, on {paper.CPU} unless --cpu says otherwise",
    )
    shared.add_outputs(parser, "json", "csv", "html")


def _page(
    lab: Lab, variants: list[Variant], rows: list[document.Row], swept: list[document.Row]
) -> str:
    from fantosoc.bench import bench_page

    return bench_page.render(rows, swept, trade_offs.added_aluts(variants), lab.tool_versions())


def _write(
    options: argparse.Namespace,
    outputs: shared.Outputs,
    lab: Lab,
    variants: list[Variant],
    rows: list[document.Row],
    swept: list[document.Row],
) -> None:
    outputs.write(
        paper_table.render(rows) if options.paper else bench_table.render(rows, lab.catalog),
        {
            "json": lambda: document.to_json("bench", lab.tool_versions(), rows),
            "csv": lambda: document.to_csv(rows),
            "html": lambda: _page(lab, variants, rows, swept),
        },
    )


def execute(options: argparse.Namespace) -> int:
    outputs, lab = shared.Outputs(options), shared.lab(options)
    select = shared.chosen(options)
    variants = benched_variants(lab, select, options.bytes, options.paper)
    so_far: list[document.Row] = []
    try:
        workload = {"bytes": options.bytes, "seed": options.seed}
        rows = api.bench(lab=lab, paper=options.paper, on_row=so_far.append, **workload, **select)
        swept = []
        if options.html is not None:
            swept = trade_offs.sweep(lab, trade_offs.one_operation(variants), rows, options.seed)
    except FantosocError as error:
        if lab.board and so_far:
            _write(options, outputs, lab, variants, so_far, [])
            error.args = (f"{error}\nKept the {len(so_far)} of {len(variants)} rows so far.",)
        raise
    finally:
        shared.report_skipped(lab)
    _write(options, outputs, lab, variants, rows, swept)
    return 0
