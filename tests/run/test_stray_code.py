"""Opcodes that no unit owns, and jumps to the reset address."""

from pathlib import Path

import pytest

FAULTS = Path(__file__).parents[1] / "cases/faults"
NOT_RUN_TO_END = 125
# Opcode 200 on the zero register, and a return.
UNOWNED = {"vexriscv": 0x3200000B, "nios2": 0x0001F232}
RETURN = {"vexriscv": 0x00008067, "nios2": 0xF800283A}


def test_opcode_in_the_text(fantosoc):
    outcome = fantosoc("run", FAULTS / "unowned-opcode/app.c")
    assert (outcome.status, outcome.out) == (NOT_RUN_TO_END, "")
    assert "custom opcode 200" in outcome.err and "in main" in outcome.err


@pytest.mark.parametrize("executed", [False, True])
def test_only_an_executed_opcode_counts(fantosoc, c_file, cpu, executed):
    source = c_file(f"""
        const unsigned code[] = {{{UNOWNED[cpu]:#x}, {RETURN[cpu]:#x}}};
        void (*volatile call)(void) = (void (*)(void))code;
        int main(void) {{
            for (int i = 0; i < 9; i++)
                __asm__ volatile("beq zero, zero, 1f\\n.fill 3, 4, {UNOWNED[cpu]}\\n1:");
            if ({executed:d}) call();
            return 7;
        }}""")
    outcome = fantosoc("run", source, "--cpu", cpu)
    assert outcome.status == (NOT_RUN_TO_END if executed else 7)
    assert ("custom opcode 200" in outcome.err) == executed


def test_jump_to_the_reset_address(fantosoc, c_file, cpu):
    source = c_file("""
        #include <stdio.h>
        void _start(void);
        __attribute__((noinline)) int culprit(void) { puts("once"); _start(); return 1; }
        int main(void) { return culprit() + 1; }""")
    outcome = fantosoc("run", source, "--cpu", cpu)
    assert (outcome.status, outcome.out) == (NOT_RUN_TO_END, "once\n")
    assert "jump to the reset address" in outcome.err and "in culprit" in outcome.err


def test_zeros_run_as_nios2_code(fantosoc):
    outcome = fantosoc("run", FAULTS / "restart/app.c", "--cpu=nios2")
    assert (outcome.status, outcome.out) == (NOT_RUN_TO_END, "once\n")
    assert "jump to the reset address" in outcome.err and "in main" in outcome.err
