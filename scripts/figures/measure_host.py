"""Measures again the host's table in docs/results.md, and its full tables.

They belong to one machine and vary from run to run, so update_figures.py leaves them alone.
"""

import argparse
import tempfile
from collections.abc import Iterator

from fantosoc.catalog.selection import Selection
from fantosoc.commands.bench import bench_table, notes
from fantosoc.commands.bench.measure import DEFAULT_BYTES, bench
from fantosoc.commands.bench.result import Measurement
from fantosoc.errors import CheckFailed
from fantosoc.support import process, progress
from figure_tables import ROOT, full_table, lab, markdown
from update_figures import place

SHORT_TABLE, FULL_TABLE, LIBRARY_TABLE = TABLES = ("host-short", "host", "host-library")
CIPHERS = ("fantomas", "present80")
SHORT_FORM = ("table", "bitsliced", "sse-x16", "avx2", "avx2-gfni", "avx512")
CTR, LONG_CTR = "CTR", "CTR, 64 KiB"
COLUMNS = {
    CTR: ("ctr", "encrypt", DEFAULT_BYTES),
    LONG_CTR: ("ctr", "encrypt", 64 * 1024),
    "CBC enc": ("cbc", "encrypt", DEFAULT_BYTES),
    "CBC dec": ("cbc", "decrypt", DEFAULT_BYTES),
}
HEADER = ["Cipher", "Implementation", "Constant time"]
HEADER += [*COLUMNS, *(f"{column}, median" for column in COLUMNS), "Published CTR"]


def measured(cipher: str) -> list[tuple[Measurement, ...]]:
    """Return each implementation's results, one for each column."""
    columns = (
        bench(lab, lab.select(Selection(["host"], [cipher], (), [mode], [direction])), length)
        for mode, direction, length in COLUMNS.values()
    )
    return list(zip(*columns, strict=True))


def lines(results: list[tuple[Measurement, ...]]) -> Iterator[list[str]]:
    for rows in results:
        impl = rows[0].variant.impl
        speeds = [row.cycles_per_byte for row in rows]
        speeds += [row.host.median_cycles / row.bytes for row in rows if row.host]
        names = [impl.function.name, impl.label, impl.constant_time]
        yield [*names, *(f"{speed:.2f}" for speed in speeds), bench_table.published_cell(rows[0])]
    if aes := [row.host.openssl for row in results[0][:2] if row.host and row.host.openssl]:
        least, median = ([f"{speed:.2f}" for speed in kind] for kind in zip(*aes, strict=True))
        yield ["aes128", notes.OPENSSL, "-", *least, "-", "-", *median, "-", "-", "-"]


def short_form(full: list[list[str]]) -> str:
    end = 3 + len(COLUMNS)
    shown = [
        [f"`{impl}`" if impl in SHORT_FORM else impl, *cells]
        for cipher, impl, *cells in (line[:end] for line in full)
        if impl == notes.OPENSSL or (cipher == "fantomas" and impl in SHORT_FORM)
    ]
    return markdown(["Fantomas", *HEADER[2:end]], shown, text_columns=2)


def library() -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = ["make", "--silent", "lib-bench", f"BUILD={folder}"]
        table = process.run_or_raise(command, ROOT, CheckFailed, "the library's benchmark failed")
    header, _rule, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
    return full_table(header, rows)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    progress.show_progress()
    results = [rows for cipher in CIPHERS for rows in measured(cipher)]
    full = list(lines(results))
    remarks = notes.describe_host([row for rows in results for row in rows])
    compiler = f"Compiled by {lab.tool_versions()['cc-host']}."
    place(FULL_TABLE, full_table(HEADER, full))
    place(SHORT_TABLE, "\n".join([short_form(full), *remarks, compiler, ""]))
    place(LIBRARY_TABLE, library())


if __name__ == "__main__":
    main()
