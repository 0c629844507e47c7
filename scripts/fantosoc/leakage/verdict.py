"""How the reports of the leakage tests name a row, and its verdict."""

from fantosoc.bench import bench_table
from fantosoc.report.document import Row

VERDICTS = {True: "LEAKS", False: "no leak", None: "inconclusive"}


def impl(row: Row) -> str:
    name = bench_table.name(row)
    return name if row["cipher"] == "fantomas" else f"{row['cipher']} {name}"


def cpu(row: Row) -> str:
    return str(row["cpu"] + ", cache off" * (row["cache"] == "off"))


def operation(row: Row) -> str:
    return "ctr" if row["mode"] == "ctr" else f"{row['mode']} {row['direction']}"
