"""What must be said beside figures that were measured on the host."""

from collections.abc import Sequence

from fantosoc.report.document import Row

OPENSSL = "OpenSSL's AES-128-CTR"

_TICKS = {
    "tsc": "a tick of the time-stamp counter, whose rate is fixed",
    "nanoseconds": "a nanosecond, since a process here cannot read a cycle counter",
}


def openssl_figures(row: Row) -> list[str]:
    """The minimum and the median per byte; nothing if OpenSSL was not found."""
    names = ("openssl_cycles_per_byte", "openssl_median_cycles_per_byte")
    return [f"{row[name]:,.2f}" for name in names if name in row]


def _span(values: Sequence[float], form: str) -> str:
    return " to ".join(dict.fromkeys(format(value, form) for value in (min(values), max(values))))


def notes(rows: Sequence[Row]) -> list[str]:
    timed = [row for row in rows if "median_cycles" in row]
    if not timed:
        return []
    runs = _span([row["runs"] for row in timed], ",")
    rate = _span([row["core_cycles_per_tick"] for row in timed], ".2f")
    return [
        f"Host: {timed[0]['cpu_name']}. Cycles are the least of {runs} interleaved runs.",
        f"A cycle on the host is {_TICKS[timed[0]['clock']]}.",
        f"The core ran an estimated {rate} of its own cycles in each.",
        *([] if openssl_figures(timed[0]) else [f"{OPENSSL} is left out: no libcrypto loads."]),
    ]
