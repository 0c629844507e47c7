"""The decoding tables, and what the taint tracker makes of a word that they get wrong or lack."""

import contextlib
import itertools
import random
import re
import struct
import subprocess
from dataclasses import replace

import pytest

from fantosoc.commands.leakage.timing.taint.tracker import Sink, Tracker
from fantosoc.cores import CPUS
from fantosoc.isa import rv32
from fantosoc.isa.instruction import Flow
from fantosoc.soc.system import System
from leakage.instruction_sets import traced, visits

VEXRISCV = CPUS["vexriscv"]
REV8, RORI = 0x6980_5013, 0x6000_5013
# One or more of each scalar cryptography and bit-manipulation extension, with zero for registers.
OTHER_EXTENSIONS = {
    "rev8": REV8,
    "rori": RORI,
    "brev8": 0x6870_5013,
    "orc.b": 0x2870_5013,
    "zip": 0x08F0_1013,
    "clz": 0x6000_1013,
    "andn": 0x4000_7033,
    "rol": 0x6000_1033,
    "pack": 0x0800_4033,
    "clmul": 0x0A00_1033,
    "xperm8": 0x2800_4033,
    "aes32esmi": 0x2600_0033,
    "sha256sum0": 0x1000_1013,
    "custom-1": 0x2B,
}


def test_no_word_matches_two_rows(cpu):
    for first, second in itertools.combinations(CPUS[cpu].isa.encodings, 2):
        assert (first.match ^ second.match) & first.mask & second.mask, (first.name, second.name)
    assert all(row.match & ~row.mask == 0 for row in CPUS[cpu].isa.encodings)


def test_rv32_agrees_with_binutils(tmp_path):
    source, isa = random.Random(0), rv32.define("rv32im", [])
    rows = isa.encodings
    # Binutils knows a fence only if its reserved fields are zero.
    words = [row.match for row in rows if row.name.startswith("fence")]
    rows = [row for row in rows if not row.name.startswith("fence")]
    words += [row.match | source.getrandbits(32) & ~row.mask for row in rows * 20]
    (binary := tmp_path / "words.bin").write_bytes(struct.pack(f"<{len(words)}I", *words))
    flags = ["-D", "-b", "binary", "-m", "riscv:rv32", "-M", "no-aliases,numeric"]
    listing = subprocess.check_output(["riscv64-unknown-elf-objdump", *flags, binary], text=True)
    lines = re.findall(r"^ *[0-9a-f]+:\t\S+\s+(\S+)\t?(\S*)", listing, re.MULTILINE)
    for word, (name, operands) in zip(words, lines, strict=True):
        instruction = isa.decode(word)
        assert instruction.name == name
        registers = [int(number) for number in re.findall(r"\bx(\d+)", operands)]
        if instruction.flow is not Flow.STORE and not instruction.branches:
            registers = registers[1:]  # the first is written
        assert {0, *instruction.reads} == {0, *registers}, (name, operands)
        if instruction.width:
            assert f",{instruction.immediate}(" in operands


@pytest.mark.parametrize("name", OTHER_EXTENSIONS)
def test_an_instruction_of_another_extension_is_unknown(name):
    assert VEXRISCV.isa.decode(OTHER_EXTENSIONS[name]).flow is Flow.UNKNOWN


# The core would trap on `rev8`, so it runs a shift that gives the same result for this operand.
SWAP_THEN_BRANCH = """
volatile unsigned secret = 0xab, swapped, sink;
int main(void)
{
    unsigned result;
    __asm__ volatile("swap: slli %0, %1, 24" : "=r"(result) : "r"(secret));
    swapped = result;
    if (result == 0xcd000000)
        sink = 1;
}
"""


def reading_rev8_as_a_shift(isa):
    rows = [row._replace(mask=rv32.FUNCT3) if row.name == "srli" else row for row in isa.encodings]
    return replace(isa, encodings=rows)


@pytest.mark.parametrize(
    ("isa", "secret_mask", "expected"),
    [
        (VEXRISCV.isa, 0xFF, {Sink.UNKNOWN_INSTRUCTION, Sink.BRANCH}),
        (VEXRISCV.isa, 0, {Sink.UNKNOWN_INSTRUCTION}),
        # As a shift right by 24, it would drop every secret bit.
        (reading_rev8_as_a_shift(VEXRISCV.isa), 0xFF, {Sink.MISREAD, Sink.BRANCH}),
        (reading_rev8_as_a_shift(VEXRISCV.isa), 0, set()),
    ],
    ids=["unknown", "unknown-public", "misread", "misread-public"],
)
def test_rev8_of_a_secret_is_caught(lab, c_file, isa, secret_mask, expected):
    elf, trace = traced(lab, "vexriscv", c_file(SWAP_THEN_BRANCH))
    (index,) = visits(trace, elf.symbols["swap"])
    trace["instruction"][index] = REV8 | trace["instruction"][index] & 0x000F_8F80
    soc = replace(lab.soc(System.named("vexriscv")), cpu=replace(VEXRISCV, isa=isa))
    with contextlib.closing(Tracker(soc, elf)) as tracker:
        tracker.write(elf.symbols["secret"], b"\xab", bytes([secret_mask]))
        tracker.follow(trace)
        assert {event.sink for event in tracker.events()} == expected
        assert bool(tracker.secret_bits(elf.symbols["swapped"]) >> 24) == bool(secret_mask)
