"""Implementations that need something of the CPU, on machines made up for the purpose."""

import pytest

from fantosoc.cores import host as host_cpu

OLD_PC = "processor\t: 0\nmodel name\t: Old   PC\nflags\t\t: fpu sse2 ssse3\nvmx flags\t: avx2\n"
AARCH64 = "processor\t: 0\nFeatures\t: fp asimd cpuid\nCPU part\t: 0xd03\n"
ARMV7 = "model name\t: ARMv7 Processor rev 4 (v7l)\nFeatures\t: half thumb vfp neon\n"
SPECIAL = {"popcnt", "sse", "sse-x16", "avx2", "avx2-gfni", "avx512", "neon", "neon-x16"}


@pytest.fixture
def machine(monkeypatch, tmp_path):
    def become(description):
        monkeypatch.setattr(host_cpu, "DESCRIPTION", tmp_path / "cpuinfo")
        if description:
            host_cpu.DESCRIPTION.write_text(description)
        host_cpu.features.cache_clear()

    yield become
    host_cpu.features.cache_clear()


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        (OLD_PC, {"sse", "sse-x16"}),
        (AARCH64, {"neon", "neon-x16"}),
        (ARMV7, {"neon", "neon-x16"}),
        (None, set()),
    ],
    ids=["x86", "aarch64", "armv7", "unknown"],
)
def test_list_shows_what_the_machine_can_run(fantosoc, machine, description, expected):
    machine(description)
    listed = {row["impl"] for row in fantosoc("list", "--cpu=host", "--json=-").rows}
    assert listed & SPECIAL == expected
    assert {"bitsliced", "online-x4"} <= listed


def test_naming_another_is_refused(fantosoc, machine):
    machine(OLD_PC)
    outcome = fantosoc("bench", "--cpu=host", "--impl=sse", "--impl=avx2")
    assert outcome.status == 2
    assert "avx2 needs a CPU with avx2, and this one (Old PC)" in outcome.err


def test_a_program_that_calls_another_is_refused(fantosoc, machine, c_file):
    machine(OLD_PC)
    text = "void fantomas_avx2_wipe(void *); int main(void) { fantomas_avx2_wipe(0); }"
    outcome = fantosoc("run", c_file(text), "--cpu=host")
    assert outcome.status != 0
    assert "avx2 needs a CPU with avx2" in outcome.err
