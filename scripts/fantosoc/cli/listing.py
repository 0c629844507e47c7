"""List the implementations, with their modes and constant-time claims."""

import argparse

from fantosoc import api
from fantosoc.catalog.entries import NO_RNG
from fantosoc.cli import options as shared
from fantosoc.report import document
from fantosoc.report import text_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_selection(parser)
    shared.add_folders(parser)
    shared.add_outputs(parser, "json")


def _shares(row: document.Row) -> str:
    if row["rng"] == NO_RNG:
        return "-"
    fewest, most = row["min_shares"], row["max_shares"]
    return f"{row['shares']}{f' ({fewest} to {most})' * (fewest < most)}, {row['rng']}"


def execute(options: argparse.Namespace) -> int:
    outputs, lab = shared.Outputs(options), shared.lab(options)
    rows = api.implementations(lab=lab, **shared.chosen(options))
    table = text_table.render(
        ["cpu", "cipher", "implementation", "modes", "claims CT", "shares", "units"],
        [
            [
                *(row[name] for name in ("cpu", "cipher", "impl")),
                " ".join(row["modes"]),
                row["constant_time"],
                _shares(row),
                " ".join(row["units"]) or "-",
            ]
            for row in rows
        ],
        "<<<<<<<",
    )
    outputs.write(table, {"json": lambda: document.to_json("list", lab.tool_versions(), rows)})
    return 0
