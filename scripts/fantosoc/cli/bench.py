"""Measure cycles, with every output checked against its reference."""

import argparse

from fantosoc.cli import options as shared
from fantosoc.cli.outputs import deliver
from fantosoc.commands.bench import bench_table, command, paper, summary_table, sweeps, trade_offs
from fantosoc.commands.bench.measure import DEFAULT_BYTES
from fantosoc.commands.bench.result import Measurement
from fantosoc.errors import FantosocError
from fantosoc.report import layout


def add_workload(parser: argparse.ArgumentParser) -> None:
    text = f"message length, in whole blocks for a cipher; may repeat (default: {DEFAULT_BYTES})"
    shared.add_repeated(parser, "--bytes", "N", text, type=shared.length)
    parser.add_argument("--seed", type=int, default=0, help="picks the key and the message")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_selection(parser)
    shared.add_build(parser)
    shared.add_target(parser)
    add_workload(parser)
    text = "time N inputs, from --seed up, and give their minimum, median and maximum"
    shared.add_number(parser, "--inputs", text, dest="input_count")
    tables = parser.add_mutually_exclusive_group()
    shared.add_switch(tables, "--overview", "one screen: CTR, with the paper's variants first")
    text = f"the paper's Nios II table beside ours, on {paper.CPU} unless --cpu says otherwise"
    shared.add_switch(tables, "--paper", text)
    shared.add_outputs(parser, "json", "csv", "html", "markdown", "latex")


def execute(options: argparse.Namespace) -> int:
    lab = shared.lab(options)
    if options.overview and not options.mode:
        options.mode = [bench_table.OVERVIEW_MODE]
    lengths = command.lengths_of(options.bytes)
    variants = command.chosen(lab, shared.chosen(options), lengths, options.paper)
    has_charts = options.html is not None or options.plot is not None
    so_far: list[Measurement] = []
    swept: list[Measurement] = []

    def write(results: list[Measurement]) -> None:
        form = bench_table.overview if options.overview else bench_table.report
        report = list(paper.report(results) if options.paper else form(results))
        if has_charts:
            from fantosoc.commands.bench import charts  # Matplotlib is slow to import

            areas = trade_offs.added_aluts(variants)
            report.append(layout.Detail(list(charts.parts(results, swept, areas))))
        title = "Cycles per byte" if all(row.bytes for row in results) else "Cycles"
        summary = None if options.paper or not options.latex else summary_table.report(results)
        deliver(options, report, "bench", lab.tool_versions(), results, title, summary)

    try:
        results = command.measured(
            lab, variants, lengths, options.seed, so_far.append, options.input_count
        )
        if has_charts:
            chosen = trade_offs.one_operation(sweeps.one_system(variants))
            swept = trade_offs.sweep(lab, chosen, results, options.seed)
    except FantosocError as error:
        if lab.board and so_far:
            write(so_far)
            error.args = (
                f"{error}\nKept the {len(so_far)} of {len(variants) * len(lengths)} rows so far.",
            )
        raise
    finally:
        shared.report_skipped(lab)
    write(results)
    return 0
