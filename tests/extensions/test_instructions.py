"""Every instruction of every extension: on the core, in its model, in QEMU and in the tracker."""

import contextlib
import itertools
import random
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import z3

from extension_models import MODELS
from extensions.specimens import EVERY_EXTENSION, ROWS, assembly
from fantosoc.commands.leakage.timing.taint.tracker import Tracker
from fantosoc.errors import CheckFailed
from fantosoc.hdl.testbench import CORNERS
from fantosoc.isa import rv32_options
from fantosoc.soc.system import System
from fantosoc.support.resources import resource
from fantosoc.targets import trace as records
from hdl.blocks import run_block
from leakage.instruction_sets import traced

SYSTEM = System.named("vexriscv", isa=EVERY_EXTENSION)
FORMS = [
    (name, *assembly(name, immediate))
    for name in ROWS
    for immediate in ((0, 1, 2, 31) if name == "rori" or "aes" in name else (0,))
]
PROGRAM = """
#include <stdint.h>
uint32_t inputs[%(pairs)d][2] = {%(inputs)s};
volatile uint32_t results[%(pairs)d][%(forms)d];
#define RUN(form, text) __asm__(text : "=r"(r) : "r"(a), "r"(b)); results[i][form] = r;
int main(void)
{
    for (int i = 0; i < %(pairs)d; i++) {
        uint32_t a = inputs[i][0], b = inputs[i][1], r;
        %(body)s
    }
    return 0;
}
#ifdef UNDER_LINUX
__asm__(".globl _start; _start: call main; li a0, 1; la a1, results; li a2, %(bytes)d;"
        "li a7, 64; ecall; li a0, 0; li a7, 93; ecall");
#endif
"""


def program(pairs):
    return PROGRAM % {
        "pairs": len(pairs),
        "forms": len(FORMS),
        "bytes": 4 * len(pairs) * len(FORMS),
        "inputs": ",".join(f"{{{a:#x},{b:#x}}}" for a, b in pairs),
        "body": "\n".join(f'RUN({at}, "{text}")' for at, (_, text, _) in enumerate(FORMS)),
    }


def modelled(pairs):
    return [[MODELS[name](a, b, immediate) for name, _, immediate in FORMS] for a, b in pairs]


def operands():
    source = random.Random(0)
    masks = [0xFFFF_FFFF, 0x0703_0307, 0x00FF_0F00] * 40
    drawn = [
        (source.getrandbits(32) >> source.randrange(9), source.getrandbits(32) & m) for m in masks
    ]
    return [*itertools.product(CORNERS, repeat=2), *drawn]


def test_the_models_agree_with_qemu(c_file):
    source = c_file(program(operands()))
    flags = [f"-march={EVERY_EXTENSION}", "-mabi=ilp32", "-O1", "-nostdlib", "-mno-relax"]
    flags.append("-ffreestanding")
    elf = source.with_suffix(".elf")
    subprocess.run(
        ["riscv64-unknown-elf-gcc", *flags, "-DUNDER_LINUX", source, "-o", elf], check=True
    )
    cpu = ",".join(["rv32", *(f"{part}=true" for part in rv32_options.EXTENSIONS)])
    results = np.frombuffer(subprocess.check_output(["qemu-riscv32", "-cpu", cpu, elf]), "<u4")
    assert results.reshape(-1, len(FORMS)).tolist() == modelled(operands())


def stored_results(elf, trace, pairs):
    start, count = elf.symbols["results"], pairs * len(FORMS)
    stores = trace[(trace["flags"] == records.STORE) & (trace["address"] - start < 4 * count)]
    return stores["store_data"][-count:].reshape(pairs, -1)


def test_the_core_agrees_with_the_models(lab, c_file):
    elf, trace = traced(lab, "vexriscv", c_file(program(operands())), isa=EVERY_EXTENSION)
    assert stored_results(elf, trace, len(operands())).tolist() == modelled(operands())


def test_the_table_agrees_with_binutils(tmp_path):
    source = tmp_path / "forms.s"
    text = "\n".join(text for _, text, _ in FORMS)
    source.write_text(re.sub("%([012])", r"x1\1", text) + "\n")
    flags = [f"-march={EVERY_EXTENSION}", "-mabi=ilp32"]
    subprocess.run(["riscv64-unknown-elf-as", *flags, source, "-o", tmp_path / "o"], check=True)
    subprocess.run(["riscv64-unknown-elf-objcopy", "-O", "binary", tmp_path / "o"], check=True)
    words = struct.iter_unpack("<I", (tmp_path / "o").read_bytes())
    for (name, text, immediate), (word,) in zip(FORMS, words, strict=True):
        found = SYSTEM.isa.decode(word)
        assert (found.name, found.immediate % 32) == (name, immediate)
        assert {0, *found.reads} == {0, 11, *([12] if "%2" in text else [])}


def test_the_specifications_examples_hold_on_the_core(console_of):
    examples = Path(__file__).with_name("examples.c")
    assert console_of(examples, isa=EVERY_EXTENSION) == "all hold\n"


def test_a_result_is_forwarded_as_the_alus_is(lab, c_file):
    """Each instruction reads the one before, after a store, and through either operand."""
    chain = "".join(
        re.sub(
            "%[012]", "t0", f'"sw zero, -4(sp); add t0, t0, t0; {text}; {text}; xor t0, t0, t0;"\n'
        )
        for _, text, _ in FORMS
    )
    loop = f'for (volatile int i = 0; i < 2; i++) __asm__ volatile({chain} ::: "t0");'
    _, trace = traced(lab, "vexriscv", c_file(f"int main(void) {{ {loop} }}"), isa=EVERY_EXTENSION)
    names = [SYSTEM.isa.decode(word).name for word in trace["instruction"].tolist()]
    writes_t0 = np.flatnonzero(trace["instruction"] >> 7 & 31 == 5)
    warm = [at for at in writes_t0 if names[at] in ROWS][-2 * len(FORMS) :]
    assert {names[at] for at in warm} == set(ROWS)
    cycles = trace["cycle"].astype(int)
    assert {cycles[at + 1] - cycles[at - 1] for at in warm} == {2}


# The public bits of two operands, and then their secret ones, which are few enough to try them all.
PARTLY_SECRET = [
    (0x1234_5678, 0x0302_0100, 0, 0),
    (0x1234_5600, 0x0102_0703, 0x0000_0007, 0),
    (0x0000_0000, 0x8000_0011, 0x8001_0080, 0),
    (0x0080_0100, 0x0000_0000, 0, 0x0000_0007),
    (0x7654_3210, 0x0000_0100, 0, 0x0402_0080),
    (0x0000_0010, 0x0000_0010, 0x0000_0003, 0x0000_0004),
    (0x00F0_0000, 0x0000_0000, 0x0000_8000, 0x8000_0100),
]


def subsets(mask):
    bits = [1 << at for at in range(32) if mask >> at & 1]
    return [sum(chosen) for chosen in itertools.product(*((0, bit) for bit in bits))]


def test_the_tracker_marks_the_bits_that_vary_and_few_others(lab, c_file):
    pairs = [(a | secret_a & 0x8000_0005, b) for a, b, secret_a, _ in PARTLY_SECRET]
    elf, trace = traced(lab, "vexriscv", c_file(program(pairs)), isa=EVERY_EXTENSION)
    masks = np.array([case[2:] for case in PARTLY_SECRET], np.uint32)
    with contextlib.closing(Tracker(lab.soc(SYSTEM), elf)) as tracker:
        tracker.write(elf.symbols["inputs"], np.array(pairs, np.uint32).tobytes(), masks.tobytes())
        tracker.follow(trace)
        assert tracker.events() == []  # so each rule also computed the core's result
        places = range(elf.symbols["results"], 1 << 32, 4)[: len(pairs) * len(FORMS)]
        marked = np.array(list(map(tracker.secret_bits, places))).reshape(len(pairs), -1)
    for row, (a, b, secret_a, secret_b) in zip(marked, PARTLY_SECRET, strict=True):
        every = [(a | x, b | y) for x in subsets(secret_a) for y in subsets(secret_b)]
        results = np.array(modelled(every))
        varied = np.bitwise_or.reduce(results ^ results[0])
        for (name, _, _), got, wanted in zip(FORMS, row.tolist(), varied.tolist(), strict=True):
            assert not wanted & ~got, (name, a, b)
            # Counts and extremes are followed as ranges, and an S-box as a whole.
            assert got == wanted or re.match("aes|c[lt]z|cpop|min|max", name), (name, a, b)
            assert wanted or not got or re.match("min|max", name), (name, a, b)


QUERIES = r"""
#include <cstdio>
#include "query.h"
int main() {
    ShadowMemory memory(0, 4);
    for (uint32_t index = 0; index < std::size(named::kAll); index++) {
        if (!named::kAll[index].compute) continue;
        Expressions nodes(1, true);
        nodes.inputs = {{0, 0, 0, 0, kAllBits, 1, 0}};
        Value a, b;
        a.symbol = nodes.variable(0, 0, 0), b.symbol = nodes.variable(0, 1, 0);
        const Operation operation{Flow::kNamed, Meaning(uint32_t(Meaning::kFirstNamed) + index)};
        const uint32_t node = nodes.apply(operation, a, b, *evaluate(operation, 0, 0)).node;
        std::printf("@%s %s(declare-const r (_ BitVec 32))(assert (= r n%u))",
                    named::kAll[index].name, Query(nodes, memory).text(node, 0, {}).c_str(), node);
    }
}
"""


@pytest.mark.full
def test_the_solver_is_told_what_each_computes(c_file):
    source = c_file(QUERIES, "queries.cpp")
    program = source.with_suffix("")
    subprocess.run(
        ["g++", "-std=c++17", f"-I{resource('sim/taint')}", source, "-o", program], check=True
    )
    queries = subprocess.check_output([program], text=True).split("@")[1:]
    assert len(queries) == 31
    for name, text in (query.split(" ", 1) for query in queries):
        solver = z3.Solver()
        solver.from_string(re.sub(r"\(assert-soft .*", "", text))
        first, second, result = z3.BitVecs("v0 v1 r", 32)
        for a, b in operands()[::17]:
            assert solver.check(first == a, second == b) == z3.sat
            assert solver.model()[result].as_long() == MODELS[name](a, b, 0), (name, a, b)


@pytest.mark.parametrize(
    "chosen", [1, *(pytest.param(1 << bit, marks=pytest.mark.long) for bit in range(1, 7))]
)
def test_each_extension_by_itself(chosen):
    assert run_block("extensions", Chosen=chosen).passed


@pytest.mark.full
def test_the_testbench_fails_on_a_lost_result(tmp_path):
    with pytest.raises(CheckFailed, match="xperm"):
        run_block("extensions", [(" | from_xperm |", " |")], tmp_path)
