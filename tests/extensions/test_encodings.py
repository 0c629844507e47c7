"""Units under other major opcodes, and with an immediate."""

import contextlib
from pathlib import Path

import pytest

from fantosoc.commands.leakage.timing.taint.tracker import Tracker
from fantosoc.errors import BadInput
from fantosoc.lab import open_lab
from fantosoc.soc.system import System
from leakage.instruction_sets import traced

FOLDER = Path(__file__).with_name("encodings")
CASE = Path(__file__).parents[1] / "cases/baselines/insn-space"
MACROS = r"""
#include <stdio.h>
#include "cfu.h"
int main(void)
{
    printf("%d %d %d", (int)cfu_op1(0, 40, 2),
           ALT_CI_OFFSET_0(0, 50, -8), ALT_CI_OFFSET_0(1, 40, 2));
    printf(" %d %d %d", ALT_CI_FIRST_0(0, 40, 2),
           ALT_CI_SECOND_0(1, 6, 3), ALT_CI_USUAL_0(0, 1, 2));
}
"""
RAW = r"""
#include <stdio.h>
#define SHOW(text) __asm__ volatile(".insn " text : "=r"(r) : "r"(6), "r"(3)); printf("%%d ", r);
int main(void)
{
    int r;
    %s
}
"""


def raw(*instructions):
    return RAW % "".join(f'SHOW("{text}")' for text in instructions)


@pytest.mark.parametrize("folder", [FOLDER, pytest.param(CASE, marks=pytest.mark.long)])
def test_a_cfu_under_custom_1(fantosoc, folder):
    outcome = fantosoc("run", CASE / "main.c", "--with", folder)
    assert (outcome.status, outcome.out) == (0, "42\n")


def test_each_major_opcode_counts_from_zero(fantosoc, c_file):
    registers = [f"r CUSTOM_3, {funct3}, 0, %0, %1, %2" for funct3 in range(4)]
    source = raw(*registers, "i CUSTOM_2, 0, %0, %1, -2048", "i CUSTOM_2, 1, %0, %1, 2047")
    assert fantosoc("run", c_file(source), "--with", FOLDER).out == "9 5 1009 1005 -2042 2041 "


@pytest.mark.parametrize("cpu", ["vexriscv", pytest.param("nios2", marks=pytest.mark.long)])
def test_the_macros_issue_them(fantosoc, c_file, cpu):
    outcome = fantosoc("run", c_file(MACROS), "--with", FOLDER, "--cpu", cpu)
    assert outcome.out == "42 42 42 42 1005 2003"


@pytest.mark.parametrize(("major", "funct3"), [(0, 0), (1, 2), (3, 4)])
def test_a_word_that_no_unit_takes_traps(fantosoc, c_file, major, funct3):
    source = raw(f"r CUSTOM_{major}, {funct3}, 0, %0, %1, %2")
    outcome = fantosoc("run", c_file(source), "--with", FOLDER)
    assert outcome.status == 125
    assert f"no unit of this SoC takes this custom-{major} instruction" in outcome.err


# The immediate's low bits are the number of t0, which a load has only just begun to write.
BESIDE_A_SECRET = """
volatile unsigned secret = 1, spared, mixed;
int main(void)
{
    __asm__ volatile("lw t0, %2; .insn i CUSTOM_2, 0, %0, zero, 5; .insn i CUSTOM_2, 0, %1, t0, 0"
                     : "=&r"(spared), "=&r"(mixed) : "m"(secret) : "t0");
}
"""


def test_the_tracker_takes_an_immediate_for_no_register(c_file):
    lab = open_lab(folders=FOLDER)
    elf, trace = traced(lab, "vexriscv", c_file(BESIDE_A_SECRET))
    with contextlib.closing(Tracker(lab.soc(System.named()), elf)) as tracker:
        tracker.write(elf.symbols["secret"], b"\1", b"\xff")
        tracker.follow(trace)
        marks = [tracker.secret_bits(elf.symbols[name]) for name in ("spared", "mixed")]
        assert (marks, tracker.events()) == ([0, 0xFFFF_FFFF], [])


def units_of(folder, *entries):
    start = f'[[unit]]\nrtl = ["{FOLDER}/add_or_xor.v"]\n'
    text = "".join(f'{start}name = "u{n}"\n{entry}\n' for n, entry in enumerate(entries))
    (folder / "fantosoc.toml").write_text(text)
    return open_lab(folders=folder).catalog.units


def test_only_an_immediate_under_custom_0_displaces_our_units(tmp_path):
    assert "parity" in units_of(tmp_path, 'major_opcode = "custom-1"\nimmediate = true')
    assert list(units_of(tmp_path, "immediate = true")) == ["u0"]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (['major_opcode = "custom-4"'], "custom-3"),
        (["immediate = true\nopcodes = 9"], "from 1 to 8"),
        (["immediate = true", ""], "only one of it and `u0` has an `immediate`"),
        (["immediate = true\nopcodes = 8", "immediate = true"], "another `major_opcode`"),
    ],
)
def test_encodings_that_cannot_be_are_refused(tmp_path, entries, message):
    with pytest.raises(BadInput, match=message):
        units_of(tmp_path, *entries)
