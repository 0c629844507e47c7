"""What taint tracking assumes of each CPU: no other instruction's time follows its operands."""

import random

import numpy as np
import pytest

from fantosoc.cores import CPUS, OPEN_CPUS
from fantosoc.isa import nios2 as nios2_isa
from fantosoc.isa.instruction import Flow
from leakage.instruction_sets import MNEMONICS, traced, visits

_EDGES = [0, 1, 31, 0xFF, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]
OPERANDS = [*_EDGES, *(random.Random(bits).getrandbits(bits) for bits in (13, 32))]
WARM_ROWS = 2  # of the table of operands, which fill the caches and are then run again
PROGRAM = """
#include <stdint.h>
#include "hal.h"
uint32_t line[8] __attribute__((aligned(32))), wide[2048];
#define PROBE(name, before, text) __attribute__((noipa)) uint32_t name(uint32_t a, uint32_t b) { \\
    uint32_t result, at = (uint32_t)line; before; \\
    __asm__ volatile(text "\\n add %%0, %%0, %%0\\n nop\\n nop\\n" #name "_end: nop" \\
                     : "=&r"(result) : "r"(a), "r"(b), "r"(at), "r"(line) : "memory"); \\
    return result; }
%(probes)s
static const uint32_t operands[] = {%(operands)s};
static void try(uint32_t (*probe)(uint32_t, uint32_t))
{
    for (unsigned i = 0; i < %(count)d + %(warm_rows)d; i++)
        for (unsigned j = 0; j < %(count)d; j++)
            probe(operands[i], operands[j]);
}
int main(void) { hal_flush_dcache(); %(calls)s }
"""


def probes(cpu):
    """By name: C that runs first, and assembly on %1 and %2 or on the address %3."""
    names, forget = MNEMONICS[cpu], "hal_reset_branch_predictor()"
    found = {name: ("", f"{name} %0, %1, %2") for name in names.on_registers}
    found |= {name: ("", f"{name} %0, %1, 7") for name in names.on_immediates}
    found |= {name: (forget, f"{name} %1, %2, 1f\\n nop\\n 1:") for name in names.branches}
    load, store = list(names.loads)[-1], list(names.stores)[-1]
    for name, width in (names.loads | names.stores).items():
        text = f"{name} {'%0' if name in names.loads else '%2'}, 0(%3)"
        apart = '__asm__ volatile("nop; nop; nop" ::: "memory")'
        found[name] = (f"at += a & {32 - width}; line[a >> 2 & 7] = b; {apart}", text)
        anywhere = f"at = (uint32_t)hal_uncached(wide) + (a & {8192 - width})"
        found[f"{name}_bypassed"] = (anywhere, text)
        if cpu == "nios2":
            found[f"{name}io"] = (
                f"at = (uint32_t)wide + (a & {8192 - width})",
                text.replace(" ", "io ", 1),
            )
    for distance in range(1, 5):
        gap = "nop\\n" * (distance - 1)
        found[f"reload_{distance}"] = (
            "at += a & 28",
            f"{store} %2, 0(%4)\\n{gap} {load} %0, 0(%3)",
        )
    found["custom"] = ("a = ALT_CI_PARITY_0(0, a, b)", "nop")
    found["library_division"] = ("a = ((uint64_t)a << 20) / ((uint64_t)b << 8 | 1)", "nop")
    return found


@pytest.fixture(scope="module", params=OPEN_CPUS)
def measured(request, lab, tmp_path_factory):
    """The CPU, its trace, and each probe's cycles and instructions for each pair of operands."""
    cpu, path = request.param, tmp_path_factory.mktemp("probes") / "probes.c"
    listed = probes(cpu)
    parts = {
        "probes": "\n".join(
            f'PROBE(p_{name}, {c}, "{text}")' for name, (c, text) in listed.items()
        ),
        "operands": ", ".join(map(hex, OPERANDS + OPERANDS[:WARM_ROWS])),
        "count": len(OPERANDS),
        "warm_rows": WARM_ROWS,
        "calls": "".join(f"try(p_{name});" for name in listed),
    }
    path.write_text(PROGRAM % parts)
    elf, trace = traced(lab, cpu, path)
    times, warm = {}, WARM_ROWS * len(OPERANDS)
    for name in listed:
        starts, ends = (visits(trace, elf.symbols[f"p_{name}{end}"]) for end in ("", "_end"))
        cycles = trace["cycle"][ends] - trace["cycle"][starts]
        times[name] = set(zip((ends - starts)[warm:], cycles[warm:], strict=True))
    return cpu, trace, times


def test_time_follows_operands_only_where_the_tracker_knows_it(measured):
    cpu, _, times = measured
    # A branch may take one time for each outcome, which its count of instructions shows.
    varying = {name for name, seen in times.items() if len(seen) > len(dict(seen))}
    window = CPUS[cpu].open_rtl.pipeline.replay_window
    assert varying - {"library_division"} == {f"reload_{at + 1}" for at in range(window)}
    several_paths = {name for name, seen in times.items() if len(dict(seen)) > 1}
    assert several_paths == {*MNEMONICS[cpu].branches, "library_division"}


def test_the_probes_cover_the_instruction_set(measured):
    cpu, trace, times = measured
    flows = {CPUS[cpu].isa.decode(word).flow for word in np.unique(trace["instruction"]).tolist()}
    lacking = {
        "vexriscv": {Flow.NOR, Flow.ROTATE_LEFT, Flow.ROTATE_RIGHT},
        "nios2": {Flow.MIX, Flow.DIVIDE},  # they trap
    }
    only_with_extensions = {Flow.NAMED}
    assert set(Flow) - flows == {Flow.UNKNOWN, *only_with_extensions, *lacking[cpu]}
    if cpu == "nios2":
        words = nios2_isa.OP | {
            name: code << 11 | nios2_isa.R_TYPE for name, code in nios2_isa.OPX.items()
        }
        sinks = {Flow.UNKNOWN, Flow.PUBLIC, Flow.JUMP, Flow.CACHE_LINE, Flow.CONTROL, *lacking[cpu]}
        decode = CPUS[cpu].isa.decode
        assert {name for name, word in words.items() if decode(word).flow not in sinks} <= set(
            times
        )
