"""All RTL is free of warnings, and Yosys reads it."""

import pytest

from fantosoc.support import process, tools
from fantosoc.support.resources import resource
from hdl.specimens import PARITY_SV, PARITY_VHDL, edited

RTL = resource("hw/rtl")
VERILOG = sorted(
    [*RTL.rglob("*.sv"), *RTL.rglob("*.v")], key=lambda it: ("_pkg." not in it.name, it)
)
PACKAGES = [source for source in VERILOG if source.stem.endswith("_pkg")]
MODULES = [source for source in VERILOG if source not in PACKAGES]
VHDL = sorted(RTL.rglob("*.vhd"))
FOLDERS = sorted({source.parent for source in VERILOG} | {resource("sim/models")})


def lint_verilog(source, *options):
    search = [option for folder in FOLDERS for option in ("-y", folder)]
    return process.run(
        [tools.require("verilator"), "--lint-only", "-Wall", *search, *options, *PACKAGES, source]
    )


def lint_vhdl(source, folder):
    warnings = ["-Wbinding", "-Wbody", "-Wlibrary", "-Wothers", "-Wspecs", "-Wunused", "-Werror"]
    return process.run([tools.require("ghdl"), "-a", "--std=08", *warnings, source], cwd=folder)


@pytest.mark.parametrize("source", MODULES, ids=lambda source: source.name)
def test_verilator_has_no_warning(source):
    outcome = lint_verilog(source)
    assert outcome.returncode == 0, outcome.stdout


@pytest.mark.parametrize("source", VHDL, ids=lambda source: source.name)
def test_ghdl_has_no_warning(source, tmp_path):
    outcome = lint_vhdl(source, tmp_path)
    assert outcome.returncode == 0, outcome.stdout


def test_yosys_reads_every_module():
    outcome = process.run(
        [tools.require("yosys"), "-q", "-f", "verilog -sv", "-p", "proc", *VERILOG]
    )
    assert outcome.returncode == 0, outcome.stdout


def test_unused_signal_fails_both_linters(tmp_path):
    change = ("halves, word", "halves, word, spare")
    verilog = lint_verilog(edited(PARITY_SV, tmp_path, *change))
    vhdl = lint_vhdl(edited(PARITY_VHDL, tmp_path, *change), tmp_path)
    for outcome in (verilog, vhdl):
        assert outcome.returncode != 0
        assert "spare" in outcome.stdout


def test_too_many_counter_sections_stop_elaboration():
    outcome = lint_verilog(RTL / "peripherals/performance_counter.sv", "-GSections=8")
    assert outcome.returncode != 0
    assert "Sections must be from 1 to 7" in outcome.stdout


@pytest.mark.parametrize("sizes", [(0, 0), (512, 65536)])
def test_core_has_no_warning_at_other_cache_sizes(sizes):
    options = (f"-GIcacheBytes={sizes[0]}", f"-GDcacheBytes={sizes[1]}")
    outcome = lint_verilog(RTL / "nios2/nios2_core.sv", *options)
    assert outcome.returncode == 0, outcome.stdout


def test_bad_cache_size_stops_elaboration():
    outcome = lint_verilog(RTL / "nios2/nios2_core.sv", "-GDcacheBytes=3000")
    assert outcome.returncode != 0
    assert "a cache size must be" in outcome.stdout
