"""PRESENT and the Kings on the SoCs: their promised speeds, and the figures shown beside them."""

import pytest

import pinned
from fantosoc.catalog.selection import Selection
from fantosoc.commands.bench import measure
from fantosoc.cores import OPEN_CPUS
from fantosoc.report.document import as_rows

bench = as_rows(measure.bench)
# CTR cycles per byte: the most allowed on each of OPEN_CPUS, and the published figure.
# Masked PRESENT's round keys crowd the data cache of nios2, which hardening clears for each window.
PROMISES = {
    ("present80", "bitsliced"): ((108, 108), 132.25),
    ("present80", "masked"): ((620, 770), 774.19),
    ("present128", "bitsliced"): ((108, 108), 132.25),
    ("present128", "masked"): ((620, 770), 774.19),
    ("doubleking", "bitsliced"): ((46, 40), 44.31),
    ("doubleking", "threshold"): ((245, 210), 201.88),
}


@pytest.mark.parametrize(
    ("cipher", "impl"),
    [pytest.param(*key, marks=[pytest.mark.long] * (key[0] == "present128")) for key in PROMISES],
)
def test_ctr_cycles_per_byte(lab, cpu, cipher, impl):
    pinned.require_compiler(cpu)
    limits, published = PROMISES[cipher, impl]
    (row,) = bench(lab, lab.select(Selection([cpu], [cipher], [impl], ["ctr"])))
    assert row["cycles_per_byte"] <= limits[OPEN_CPUS.index(cpu)]
    assert row["paper_cycles_per_byte"] == published


@pytest.mark.parametrize(
    ("cipher", "source"), [("present80", "Cortex-M3, by Reis"), ("doubleking", "Cortex-M4, by van")]
)
def test_bench_names_the_source_of_a_published_figure(fantosoc, cipher, source):
    arguments = ("bench", "--cipher", cipher, "--impl", "bitsliced", "--mode", "ctr")
    out = fantosoc(*arguments).out
    assert source in out
    assert "Nios II/f" not in out
    assert "Published" not in fantosoc(*arguments, "--bytes", 96).out


@pytest.mark.long
@pytest.mark.parametrize("shares", range(1, 11))
def test_masked_present_is_right_on_any_number_of_shares(fantosoc, cpu, shares):
    selection = ("--cpu", cpu, "--cipher", "present80", "--impl", "masked", "--shares", shares)
    rows = fantosoc("bench", *selection, "--bytes", 24, "--seed", shares, "--json", "-").rows
    assert [(row["shares"], row["verified"]) for row in rows] == [(shares, True)] * 5
