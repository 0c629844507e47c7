"""Every unit passes the generic bench, and the bench catches each way of being wrong."""

import re
from dataclasses import replace

import pytest

from fantosoc.catalog.manifest import builtin_catalog
from fantosoc.errors import CheckFailed
from fantosoc.hdl.testbench import check_unit
from fantosoc.models import units as models
from hdl.specimens import PARITY_SV, PARITY_VHDL, TEST_RTL, edited, parity, slow_sum

SLOW_SUM_VHDL = TEST_RTL / "slow_sum.vhd"


@pytest.mark.parametrize("name", builtin_catalog().units)
def test_unit_matches_its_model(name):
    assert "random_operands" in check_unit(builtin_catalog().units[name]).passed


def test_vhdl_parity_matches_the_model():
    assert "random_operands" in check_unit(parity(PARITY_VHDL)).passed


@pytest.mark.parametrize("file", ["slow_sum.sv", "slow_sum.vhd"])
def test_clocked_unit_without_a_selector_passes(file):
    assert "frozen_while_clk_en_is_low" in check_unit(slow_sum(TEST_RTL / file)).passed


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (PARITY_SV, "result = bytes;", "result = nibbles;"),
        (PARITY_VHDL, "bytes   when", "nibbles when"),
    ],
    ids=["sv", "vhdl"],
)
def test_wrong_result_is_reported_with_its_operands(tmp_path, source, old, new):
    with pytest.raises(CheckFailed) as failure:
        check_unit(parity(edited(source, tmp_path, old, new)))
    report = re.search(
        r"n=(\d), dataa=(\w+), datab=(\w+): got (\w+), expected (\w+)", str(failure.value)
    )
    n, dataa, datab, got, expected = (int(number, 0) for number in report.groups())
    assert n == 2
    assert got == models.parity(1, dataa, datab)
    assert expected == models.parity(2, dataa, datab)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("<= stage(2);", "<= '0';", "no `done` within"),
        ("<= stage(2);", "<= stage(1) when dataa(9) = '1' else stage(2);", "came 2 edges after"),
        ("elsif clk_en = '1' then", "else", "frozen_while_clk_en_is_low: "),
        ("if reset = '1' then", "if false then", "`done` is U: some of its bits are undefined"),
    ],
    ids=["never-done", "latency-depends-on-data", "ignores-clk_en", "no-reset"],
)
def test_broken_handshake_fails(tmp_path, old, new, complaint):
    with pytest.raises(CheckFailed, match=complaint):
        check_unit(slow_sum(edited(SLOW_SUM_VHDL, tmp_path, old, new)))


@pytest.mark.parametrize(
    ("unit", "claim", "complaint"),
    [
        (slow_sum(SLOW_SUM_VHDL), {"latency": 4}, "3 edges after `start`; the manifest's .* is 4"),
        (slow_sum(SLOW_SUM_VHDL), {"latency": 0}, "has a `clk`, but its latency is 0"),
        (slow_sum(SLOW_SUM_VHDL), {"opcodes": 2}, "no port `n`"),
        (parity(PARITY_SV), {"opcodes": 4}, "`n` has 3 bits"),
        (parity(PARITY_SV), {"latency": 1}, "no port `clk`"),
    ],
)
def test_manifest_that_misdescribes_the_unit_fails(unit, claim, complaint):
    with pytest.raises(CheckFailed, match=complaint):
        check_unit(replace(unit, **claim))
