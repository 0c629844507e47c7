"""Every count of a default `bench`, held to what release 587c9a0 gave.

`counts.csv` is the release's record. `counts-since.csv` has the variants that are new or have been
made faster or safer, and takes its place for those.
`counts-by-shares.csv` has masked CTR on more shares.
"""

import csv
from pathlib import Path

import pytest

import fantosoc
import pinned

VARIANT = ("cpu", "impl", "mode", "direction")


def read(name):
    with Path(__file__).with_name(name).open() as file:
        return list(csv.DictReader(file))


def counts(rows):
    return {tuple(map(row.get, VARIANT)): int(row["cycles"]) for row in rows}


RELEASED = counts(read("counts.csv"))
SINCE = counts(read("counts-since.csv"))


def test_no_count_has_grown_but_for_hardening():
    replaced = SINCE.keys() & RELEASED.keys()
    grown = {variant for variant in replaced if SINCE[variant] >= RELEASED[variant]}
    assert replaced and {impl for _, impl, *_ in grown} <= {"masked", "masked-lbox", "masked-table"}
    assert all(SINCE[variant] < 1.08 * RELEASED[variant] for variant in grown)


@pytest.mark.parametrize(
    "mode", ["ctr", *(pytest.param(mode, marks=pytest.mark.full) for mode in ("ecb", "cbc"))]
)
def test_no_count_has_moved(lab, cpu, mode):
    pinned.require_compiler(cpu)
    recorded = {it: n for it, n in (RELEASED | SINCE).items() if (it[0], it[2]) == (cpu, mode)}
    assert len(recorded) >= 21
    impls = list(dict.fromkeys(impl for _, impl, *_ in recorded))
    assert counts(fantosoc.bench(lab=lab, cpu=cpu, mode=mode, impl=impls)) == recorded


def masked_forms():
    for row in read("counts-by-shares.csv"):
        marks = pytest.mark.full if int(row["shares"]) == 4 else pytest.mark.long
        yield pytest.param(row, id="-".join(list(row.values())[:4]), marks=marks)


@pytest.mark.parametrize("row", list(masked_forms()))
def test_more_shares_keep_their_counts(lab, row):
    pinned.require_compiler(row["cpu"])
    chosen = {name: row[name] for name in ("cpu", "cipher", "impl")}
    sizes = {name: int(row[name]) for name in ("shares", "bytes")}
    (measured,) = fantosoc.bench(lab=lab, mode="ctr", **chosen, **sizes)
    assert measured["cycles"] == int(row["cycles"])
