"""Every count of a default `bench`, held to what release 587c9a0 gave."""

import csv
from pathlib import Path

import pytest

import fantosoc

with Path(__file__).with_name("counts.csv").open() as file:
    RECORD = list(csv.DictReader(file))
VARIANT = ("cpu", "impl", "mode", "direction")


@pytest.mark.parametrize(
    "mode", ["ctr", *(pytest.param(mode, marks=pytest.mark.full) for mode in ("ecb", "cbc"))]
)
def test_no_count_has_moved(lab, cpu, mode):
    recorded = [row for row in RECORD if (row["cpu"], row["mode"]) == (cpu, mode)]
    assert len(recorded) >= 20
    impls = list(dict.fromkeys(row["impl"] for row in recorded))
    measured = fantosoc.bench(lab=lab, cpu=cpu, mode=mode, impl=impls)

    def counts(rows):
        return {tuple(map(row.get, VARIANT)): int(row["cycles"]) for row in rows}

    assert counts(measured) == counts(recorded)
