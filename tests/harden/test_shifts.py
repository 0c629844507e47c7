"""Shifts whose constant names a register that holds a share."""

import pytest

from fantosoc.hardening.shifts import split


@pytest.mark.parametrize("name", ["slli", "srli", "srai", "sll"])
@pytest.mark.parametrize("distance", range(5, 32))
def test_parts_add_up_and_name_no_register_that_may_hold_a_share(name, distance):
    parts = [part.replace(",", "").split() for part in split(f"{name}\ta2,s2,{distance}")]
    names, destinations, sources, distances = zip(*parts, strict=True)
    assert ({*names}, {*destinations}) == ({f"{name[:3]}i"}, {"a2"})
    assert sources == ("s2", *["a2"] * (len(parts) - 1))
    assert sum(map(int, distances)) == distance and {*distances} <= {"2", "3", "4"}


@pytest.mark.parametrize("text", ["sll a0,a1,a2", "slli a0,a1,3", "slli a0,a1,010", "xori a0,a1,9"])
def test_other_instructions_stay(text):
    assert split(text) == [text]


@pytest.mark.long
def test_pyjamask_passes_beside_an_idle_unit(fantosoc, tmp_path):
    beside = ("--cpu=vexriscv", "--units=parity")
    assert fantosoc("leak", "power", "--cipher=pyjamask128", *beside).status == 1
    assert fantosoc("harden", "--cipher=pyjamask128", *beside, "-o", tmp_path / "out").status == 0
    assert fantosoc("leak", "power", "--with", tmp_path / "out", *beside).status == 0
