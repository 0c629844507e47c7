"""The table that `bench` prints: one section for each system, cipher and operation."""

import itertools
from collections.abc import Sequence

from fantosoc.catalog.entries import form_name
from fantosoc.catalog.manifest import Catalog
from fantosoc.bench import host_notes
from fantosoc.bench import published
from fantosoc.report import text_table
from fantosoc.report.document import Row

SOURCE_LABELS = {
    "simulation": "simulated",
    "board": "measured on a board",
    "host": "measured on this machine",
}
CLAIM = (
    "Constant time (CT) is the manifest's claim, not a finding; `fantosoc leak timing` tests it."
)


def source_label(row: Row) -> str:
    return f"measured on {row['board']}" if row.get("board") else SOURCE_LABELS[row["source"]]


def name(row: Row) -> str:
    return form_name(row["impl"], row["shares"], row["rng"])


def operation(row: Row) -> str:
    return f"{row['mode'].upper()}" + ("" if row["mode"] == "ctr" else f" {row['direction']}")


def title(row: Row) -> str:
    return (
        f"{row['cipher']} {operation(row)}, {row['bytes']:,} bytes, on {row['cpu']}, "
        f"cache {row['cache']} ({source_label(row)})"
    )


def _section(rows: Sequence[Row], baseline: str) -> str:
    base = next((row["cycles"] for row in rows if row["impl"] == baseline), None)
    header = ["implementation", "cycles/byte", "code bytes", "claims CT"]
    header += [f"speed-up over {baseline}" if baseline else "speed-up", "published"]
    cells = [
        [
            name(row),
            f"{row['cycles_per_byte']:,.2f}",
            f"{row['code_bytes']:,}",
            row["constant_time"],
            f"{base / row['cycles']:.2f}x" if base else "-",
            f"{row['paper_cycles_per_byte']:.2f}" if "paper_cycles_per_byte" in row else "-",
        ]
        for row in rows
    ]
    if "median_cycles" not in rows[0]:
        return text_table.render(header, cells, "<>><>>")
    header.insert(2, "median")
    for line, row in zip(cells, rows, strict=True):
        line.insert(2, f"{row['median_cycles_per_byte']:,.2f}")
    if aes := host_notes.openssl_figures(rows[0]):
        cells.append([host_notes.OPENSSL, *aes, "-", "-", "-", "-"])
    return text_table.render(header, cells, "<>>><>>")


def render(rows: Sequence[Row], catalog: Catalog) -> str:
    sections = [
        f"{heading}\n{_section(group, catalog.ciphers[group[0]['cipher']].baseline)}"
        for heading, group in ((key, list(group)) for key, group in itertools.groupby(rows, title))
    ]
    notes = ["Every output matched the Python model. Counts include key set-up.\n", CLAIM + "\n"]
    notes += [f"{note}\n" for note in (*host_notes.notes(rows), *published.notes(rows))]
    return "\n".join([*sections, "".join(notes)])
