"""Reading assembly, and writing it with other registers."""

import re

import pytest

from fantosoc.cores import CPUS
from fantosoc.hardening import frames, prefetch
from fantosoc.hardening.assembly import Assembly, HardenedLine
from fantosoc.hardening.program import with_registers

SOURCE = """\
\t.section .text.f
f: addi a0, a0, 1 # a comment; with a semicolon
.LBB2:
\txor a1, a1, a0; and a2, a2, a1 /* two
lines */
\t.string "a: b; # c"
1: .pushsection .debug_masking, ""; .4byte 1b, 1; .popsection
.L2:
\t.rept 2
\tnop
\t.endr
\tret
"""


def test_statements_and_their_blocks():
    statements = Assembly({"f.s": SOURCE}).statements
    assert [(own.text, own.starts_block, own.position) for own in statements] == [
        ("addi a0, a0, 1", True, '# 2 "f.s"'),
        ("xor a1, a1, a0", False, '# 4 "f.s"'),
        ("and a2, a2, a1", False, '# 4 "f.s"'),
        (".rept 2\n\tnop\n\t.endr", True, '# 9 "f.s"'),
        ("ret", False, '# 12 "f.s"'),
    ]


def test_new_lines_precede_an_opening_mark_and_data_is_kept():
    replaced = {4: [HardenedLine(4, "nop", True), HardenedLine(4, "ret")]}
    text = Assembly({"f.s": SOURCE}).write(replaced, {3: ["fence"]})["f.s"]
    lines = [line.strip() for line in text.splitlines() if not line.startswith("#")]
    assert lines[lines.index("fence") - 1 :][:3] == ['.string "a: b; # c"', "fence", "1:"]
    assert lines[-2:] == ["nop", "ret"]


@pytest.mark.parametrize(
    ("cpu", "text", "word", "registers", "expected"),
    [
        ("vexriscv", "xor a0,a0,a1", 0x00B54533, (5, 11, 10), "xor t0,a1,a0"),
        ("vexriscv", "neg a0,a1", 0x40B00533, (5, 0, 6), "neg t0,t1"),
        ("vexriscv", "sw a0,8(a0)", 0x00A52423, (0, 10, 0), "sw zero,8(a0)"),
        ("vexriscv", "lw a0,%lo(a1x)(a1)", 0x0005A503, (5, 6, 0), "lw t0,%lo(a1x)(t1)"),
        ("nios2", "stw r2, 0(r3)", 0x18800015, (0, 4, 5), "stw r5, 0(r4)"),
    ],
)
def test_registers_are_replaced_by_their_roles(cpu, text, word, registers, expected):
    assert with_registers(CPUS[cpu].isa, text, word, *registers) == expected


FRAME = """\t.type\tf, @function
f:
\taddi\tsp,sp,-16
\t.cfi_def_cfa_offset 16
\tsw\ts0,12(sp)
\t.cfi_offset 8, -4
\tsb\ta0,5(sp)
\t%s
\taddi\tsp,sp,16
\tjr\tra
\t.size\tf, .-f
"""


def test_a_frame_is_spread_to_every_other_word():
    spread = frames.spread(FRAME % "lw\ta1,16(sp)", is_generated=False)
    numbers = [int(number) for number in re.findall(r"-?\b\d+\b", spread)]
    assert numbers == [-64, 64, 56, 8, -8, 9, 64, 64]


@pytest.mark.parametrize("line", ["addi\ta0,sp,4", "lw\ta1,20(sp)", "call\tg"])
def test_a_frame_that_others_may_reach_is_left_alone(line):
    assert frames.spread(FRAME % line, is_generated=False) == FRAME % line


def test_no_load_comes_straight_after_a_closing_mark():
    source = '1: .pushsection .debug_masking, ""; .4byte 1b, 3; .popsection\n\tlw s0, 8(sp)\n'
    assert [own.text for own in Assembly({"f.s": source}).statements] == ["nop", "lw s0, 8(sp)"]


@pytest.mark.parametrize("load", range(12))
def test_prefetching_pushes_no_work_into_the_shadow_of_a_load(load):
    work = ["xor a1, a1, a2"]
    lines = [*work * load, "lw a0, 0(sp)", *work * 2, "li t0, 0", "li t0, 0", *work * 12]
    assembly, replaced, region = Assembly({"f.s": "\n".join(lines)}), {}, range(len(lines))
    prefetch.plant(assembly, region, dict.fromkeys(region, 1), replaced, {}, may_miss=True)
    planted = [line.text for number in region for line in replaced[number]]
    assert any("beq sp, gp" in text for text in planted)
    assert work[0] not in planted[planted.index(lines[load]) :][3:5]
