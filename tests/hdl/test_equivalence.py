"""The Yosys proof, and the conversion from VHDL that it rests on."""

import pytest

from fantosoc.errors import CheckFailed, Inconclusive
from fantosoc.hdl.design import Design
from hdl.equivalence import prove_equivalent
from hdl.specimens import PARITY_SV, PARITY_VHDL, TEST_RTL, edited


def prove(top, first, second):
    prove_equivalent(Design(top, (first,)), Design(top, (second,)))


def test_parity_is_the_same_in_both_languages():
    prove("parity", PARITY_VHDL, PARITY_SV)


def test_copy_that_is_wrong_for_one_operand_is_refuted(tmp_path):
    rare_fault = 'dataa when dataa = x"deadbeef" and n = "110" else pairs when'
    wrong = edited(PARITY_VHDL, tmp_path, "pairs   when", rare_fault)
    with pytest.raises(CheckFailed, match=r"dataa=0xdeadbeef, datab=\w+, n=0x6"):
        prove("parity", wrong, PARITY_SV)


def test_conversion_keeps_others_arms_and_wide_constants():
    prove("selections", TEST_RTL / "selections.vhd", TEST_RTL / "selections.sv")


def test_conversion_keeps_arithmetic_shifts_and_takes_any_name():
    prove("habits", TEST_RTL / "habits.vhd", TEST_RTL / "habits.sv")


def test_clocked_designs_are_not_called_equivalent():
    with pytest.raises(Inconclusive, match="must be combinational"):
        prove("slow_sum", TEST_RTL / "slow_sum.vhd", TEST_RTL / "slow_sum.sv")
