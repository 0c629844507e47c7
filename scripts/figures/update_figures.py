"""Measures again the files of docs/results/, and what stands between the pages' figure markers."""

import argparse
import re

import accelerator_tables
import ascon_tables
import attack_tables
import extension_tables
import fantomas_tables
import figure_tables
import flag_tables
import generator_tables
import glitch_tables
import masking_tables
import memory_tables
import pictures
import schema_tables
from fantosoc.support import files, progress
from figure_tables import ROOT

TABLES = figure_tables.TABLES | masking_tables.TABLES | fantomas_tables.TABLES
TABLES |= ascon_tables.TABLES | extension_tables.TABLES | pictures.TABLES | generator_tables.TABLES
TABLES |= memory_tables.TABLES | glitch_tables.TABLES | schema_tables.TABLES
TABLES |= accelerator_tables.TABLES | attack_tables.TABLES | flag_tables.TABLES
RESULTS = ROOT / "docs/results"
MARKED = re.compile(r"(<!-- figures: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def place(name: str, content: str) -> None:
    """Replace the full table of that name, or else the figure in whichever page marks it."""
    if (table := RESULTS / f"{name}.csv").exists():
        files.write_text(table, content)
        return
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))):
        old = page.read_text()
        new = MARKED.sub(
            lambda mark: mark[1] + content + mark[3] if mark[2] == name else mark[0], old
        )
        if new != old:
            files.write_text(page, new)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = ", ".join(TABLES)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{known} (default: all)")
    names = parser.parse_args().names or list(TABLES)
    if unknown := [name for name in names if name not in TABLES]:
        parser.error(f"no table is called {unknown[0]!r}; choose from {known}")
    progress.show_progress()
    for name in names:
        place(name, TABLES[name]())


if __name__ == "__main__":
    main()
