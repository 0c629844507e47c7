"""List the implementations, with their modes and their claims."""

import argparse
import sys

from fantosoc.cli import options as shared
from fantosoc.cli.outputs import deliver
from fantosoc.commands.listing import ListedImpl, entries
from fantosoc.report import layout


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_selection(parser)
    shared.add_folders(parser)
    shared.add_outputs(parser, "json", "markdown", "latex")


def _cells(entry: ListedImpl) -> list[str]:
    impl, fewest, most = entry.impl, entry.impl.share_range[0], entry.impl.share_range[-1]
    span = f" ({fewest} to {most})" if fewest < most else ""
    shares = f"{impl.shares}{span}, {impl.rng}"
    names = [entry.cpu, impl.function.name, impl.name, " ".join(impl.modes or impl.directions)]
    units = " ".join([*(unit.name for unit in impl.units), *impl.extensions])
    claim = f"order {impl.order}, {impl.leakage_model}" if impl.order else "-"
    return [*names, impl.constant_time, shares if impl.masking else "-", claim, units or "-"]


def execute(options: argparse.Namespace) -> int:
    lab = shared.lab(options)
    found = entries(lab=lab, **shared.chosen(options))
    only_ciphers = all(entry.impl.modes for entry in found)
    kind, ways = ("cipher", "modes") if only_ciphers else ("function", "modes or operations")
    header = ["cpu", kind, "implementation", ways, "claims CT", "shares", "masking claims", "units"]
    table = layout.Table(header, list(map(_cells, found)), "<" * len(header))
    deliver(options, [table], "list", lab.tool_versions(), found)
    others = [name for name in lab.catalog.functions if name not in lab.catalog.ciphers]
    if others and not options.folders and not any(shared.chosen(options).values()):
        print(f"--function also selects: {', '.join(others)}.", file=sys.stderr)
    return 0
