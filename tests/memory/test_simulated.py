"""Wait states, SDRAM and other cache sizes, in the simulator."""

import shutil

import pytest

import fantosoc as api
from fantosoc.cores import CPUS
from fantosoc.gateware import litex_soc
from fantosoc.lab import Lab
from fantosoc.soc.memory_map import RAM_BASE
from fantosoc.soc.system import System
from fantosoc.support.resources import resource

ECB = {"mode": "ecb", "direction": "encrypt", "bytes": 64}
BOTH_IF_LONG = ["vexriscv", pytest.param("nios2", marks=pytest.mark.long)]
TIMED_READS = """
#include <stdio.h>
#include "altera_avalon_performance_counter.h"
#include "hal.h"

static char memory[16384] __attribute__((aligned(2048)));

/* The cycles of `count` reads that go back and forth over `gap` bytes. */
__attribute__((noipa)) static unsigned timed(const volatile char *at, int gap, int count)
{
    hal_flush_dcache();
    hal_reset_branch_predictor();
    PERF_RESET(PERFORMANCE_COUNTER_0_BASE);
    PERF_START_MEASURING(PERFORMANCE_COUNTER_0_BASE);
    for (int i = 0; i < count; i++)
        (void)at[-(i & 1) & gap];
    return IORD(PERFORMANCE_COUNTER_0_BASE, 0);
}

static void show(const volatile char *at, int gap, int count)
{
    timed(at, gap, count);
    printf("%u ", timed(at, gap, count));
}

int main(void)
{
    show(memory, 32, 10);
    for (int gap = 4; gap <= 8192; gap = gap == 4 ? 1024 : 2 * gap)
        show(hal_uncached(memory), gap, 10);
    show(hal_uncached(memory), 4, 0);
    show(hal_uncached(memory), 4, 12);
    show(hal_uncached(memory), 4, 14);
    show(hal_uncached(memory), 4, 102);
}
"""
TURNS = """
#include <stdio.h>
#include "altera_avalon_performance_counter.h"
#include "hal.h"

static int memory[1024] __attribute__((aligned(2048)));

#define SHOW(step)                                                \\
    for (volatile int run = 0; run < 2; run++) {                  \\
        PERF_RESET(PERFORMANCE_COUNTER_0_BASE);                   \\
        PERF_START_MEASURING(PERFORMANCE_COUNTER_0_BASE);         \\
        step; step; step; step;                                   \\
        const int cycles = IORD(PERFORMANCE_COUNTER_0_BASE, 0);   \\
        if (run) printf("%d ", cycles);                           \\
    }

int main(void)
{
    SHOW(IORD(memory, 0); IORD(memory, 1))
    SHOW(IOWR(memory, 0, 0); IOWR(memory, 1, 0))
    SHOW(IOWR(memory, 0, 0); IORD(memory, 1))
    SHOW(IOWR(memory, 0, 0); IORD(memory, 512))
}
"""
NAMES = (
    "two fills",
    "next word",
    "same row",
    "next bank",
    "third bank",
    "next row",
    "0",
    "12",
    "14",
    "102",
)


@pytest.fixture(scope="module")
def plain():
    """Its SoCs have no units, and so build quickly."""
    return Lab(units=["none"])


def reads(lab, c_file, capfd, **system):
    assert api.run(c_file(TIMED_READS), lab=lab, **system) == 0
    return dict(zip(NAMES, map(int, capfd.readouterr().out.split()), strict=True))


def cycles(lab, impl, **system):
    return [row["cycles"] for row in api.bench(lab=lab, impl=impl, **ECB, **system)]


def test_each_access_and_each_fill_waits_once(lab, cpu, c_file, capfd):
    quick, slow = (reads(lab, c_file, capfd, cpu=cpu, memory=it) for it in ("onchip", "wait:50"))
    accesses = dict.fromkeys(NAMES, 10) | {"two fills": 2, "0": 0, "12": 12, "14": 14, "102": 102}
    stack = slow["0"] - quick["0"]  # the function's own frame
    assert {name: slow[name] - quick[name] - stack for name in NAMES} == {
        name: 50 * count for name, count in accesses.items()
    }


def test_a_sweep_is_recorded_summed_up_and_logged(fantosoc, tmp_path):
    flags = ["--impl=table-bypass", "--impl=online", "--mode=ecb", "--direction=encrypt"]
    flags += ["--bytes=16", "--memory=onchip", "--memory=wait:255"]
    results, log = tmp_path / "results.json", tmp_path / "log"
    assert "cycles by memory" in fantosoc("bench", *flags, "--json", results, "--log", log).out
    rows = fantosoc("bench", *flags, "--json", "-").rows
    assert [(row["icache"], row["dcache"], row["memory"]) for row in rows[1:3]] == [
        (4096, 4096, "onchip"),
        (4096, 4096, "wait:255"),
    ]
    assert rows[0]["cycles"] < rows[1]["cycles"] < rows[3]["cycles"] < rows[2]["cycles"]
    pairs = fantosoc("compare", log, results, "--json", "-").rows
    assert [pair["change_percent"] for pair in pairs] == [0] * 4


def test_unmapped_addresses_still_fault_on_slow_memory(fantosoc, c_file):
    program = c_file("int main(void) { return *(volatile int *)0xa0000040; }")
    outcome = fantosoc("run", program, "--memory", "wait:40")
    assert outcome.status == 125
    assert "0xa0000040" in outcome.err


def test_profile_charges_wait_states_to_the_accesses(lab):
    quick, slow = api.profile(lab=lab, impl="table-bypass", memory=["onchip", "wait:20"], **ECB)
    look_ups = 64 * 12
    assert slow["causes"]["uncached_access"] - quick["causes"]["uncached_access"] == 20 * look_ups


@pytest.mark.full
@pytest.mark.parametrize("cpu", BOTH_IF_LONG)
def test_sdram_keeps_one_row_open_and_is_refreshed(plain, cpu, c_file, capfd):
    took = reads(plain, c_file, capfd, cpu=cpu, memory="sdram")
    assert took["next word"] == took["same row"] < took["next bank"] == took["next row"]
    each = (took["14"] - took["12"]) / 2  # with the branch predictor trained, and no refresh yet
    assert took["102"] > took["14"] + 88 * each


@pytest.mark.full
def test_sdram_closes_its_row_between_a_read_and_a_write(plain, c_file, capfd):
    assert api.run(c_file(TURNS), lab=plain, memory="sdram") == 0
    reads_only, writes_only, in_turns, in_two_rows = map(int, capfd.readouterr().out.split())
    assert max(reads_only, writes_only) < in_turns == in_two_rows


@pytest.mark.full
@pytest.mark.parametrize("cpu", BOTH_IF_LONG)
def test_counts_on_sdram_owe_nothing_to_the_inputs_or_to_earlier_work(plain, cpu):
    counts = {cycles(plain, "table-bypass", cpu=cpu, memory="sdram", seed=n)[0] for n in range(4)}
    assert len(counts) == 1


@pytest.mark.full
def test_the_host_reaches_sdram_across_rows_and_banks(plain, c_file):
    system = System.named(memory="sdram")
    with plain.target(system).start(plain.program(c_file("int main(void) {}"), system)) as console:
        content = bytes(n % 251 for n in range(20_000))
        console.simulator.write_ram(RAM_BASE + 2047, content)
        assert console.simulator.read_ram(RAM_BASE + 8191, 3) == content[6144:6147]
        assert console.simulator.read_ram(RAM_BASE + 2047, len(content)) == content


@pytest.mark.full
@pytest.mark.parametrize("cpu", BOTH_IF_LONG)
def test_only_a_table_within_one_row_is_constant_time_on_sdram(cpu):
    lab = api.open_lab(folders=resource("sw/apps/examples/split-table"), units=[])
    impls = ["table-bypass", "one-row", "two-banks", "two-rows"]
    select = {"cpu": cpu, "impl": impls, "mode": "ecb", "direction": "encrypt"}
    rows = api.leak_timing(lab=lab, memory="sdram", quick=True, seed=1, **select)
    assert {row["impl"]: row["leaks"] for row in rows} == {
        "table-bypass": False,
        "one-row": False,
        "two-banks": True,
        "two-rows": True,
    }


@pytest.mark.full
def test_small_caches_slow_the_nios2_down(lab, plain):
    for impl, cause in (("online", "instruction_miss"), ("table", "data_miss")):
        (small,) = api.profile(lab=plain, impl=impl, cpu="nios2", icache=512, dcache=512, **ECB)
        assert small["cycles"] > 1.2 * cycles(lab, impl, cpu="nios2")[0]
        assert small["causes"][cause] > 0.1 * small["cycles"]


@pytest.mark.long
def test_vexriscv_generated_at_the_default_sizes_gives_the_shipped_counts(lab, monkeypatch):
    impls, cpu = ["table", "table-bypass", "bitsliced", "parity"], CPUS["vexriscv"]
    shipped = cycles(lab, impls, cache=["on", "off"])
    (core,) = cpu.open_rtl.generate(cpu.caches)
    generate, inputs = litex_soc.generate, litex_soc.inputs

    def with_generated_core(config, folder):
        sources = generate(config, folder)
        assert (folder / core.name).read_bytes() != core.read_bytes()
        shutil.copyfile(core, folder / core.name)
        return sources

    monkeypatch.setattr(litex_soc, "generate", with_generated_core)
    monkeypatch.setattr(litex_soc, "inputs", lambda config: [*inputs(config), core])
    assert cycles(Lab(units=["parity"]), impls, cache=["on", "off"]) == shipped


@pytest.mark.long
def test_vexriscv_runs_with_no_data_cache(plain):
    select = {"impl": "table", "icache": 1024, "dcache": "none", **ECB}
    (row,) = api.profile(lab=plain, **select)
    assert (row["cache"], row["dcache"], row["causes"]["data_miss"]) == ("off", 0, 0)
    del select["bytes"]
    assert api.leak_timing(lab=plain, quick=True, seed=1, **select)[0]["leaks"] is False


@pytest.mark.long
def test_the_spy_finds_the_tables_in_a_large_cache():
    (row,) = api.leak_attack(impl="table", cpu="nios2", icache="32k", dcache="32k", seed=1)
    assert row["key_bits_recovered"] == 128
