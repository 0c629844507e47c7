"""`area --fmax`, and the CPUs' recorded areas."""

import pytest

import pinned
from fantosoc.commands import area
from fantosoc.cores import OPEN_CPUS
from fantosoc.hdl.design import Design
from fantosoc.lab import Lab
from fantosoc.synth import unit_fmax, yosys

DIVIDER = """module divider(input [31:0] dataa, input [31:0] datab, output [31:0] result);
  assign result = {20'd0, dataa[11:0] / datab[11:0]};
endmodule
"""


@pytest.mark.parametrize("tech", yosys.TECHNOLOGIES)
def test_the_record_of_the_cpus_is_current(tech):
    """`scripts/figures/update_figures.py area` renews it."""
    pinned.require_yosys()
    assert [block.unit for block in area.recorded_cpus(tech)] == list(OPEN_CPUS)


def test_chosen_units_never_synthesize_a_cpu(monkeypatch):
    pinned.require_yosys()
    monkeypatch.setattr(yosys, "synthesize", lambda *_, **__: pytest.fail("it synthesized"))
    lab = Lab(units=["none"])
    assert [block.unit for block in area.areas(lab=lab)] == list(OPEN_CPUS)
    monkeypatch.setattr(yosys, "inputs", lambda *_: ["another Yosys"])
    assert area.areas(lab=lab) == []


@pytest.mark.parametrize(
    ("tech", "field", "size"),
    [pytest.param("xilinx7", "luts", 8, marks=pytest.mark.long), ("gates", "gate_equivalents", 61)],
)
def test_other_technologies(tmp_path, tech, field, size):
    """Eight XORs and eight flip-flops are 8 LUTs, or 8 * (2 + 5.67) gate equivalents."""
    (path := tmp_path / "t.v").write_text(
        "module t(input clk, input [7:0] a, b, output reg [7:0] q);\n"
        "always @(posedge clk) q <= a ^ b;\nendmodule\n"
    )
    (block,) = area._synthesized({"t": Design("t", (path,))}, tech)
    row = block.row()
    assert (row[field], row["registers"], "aluts" in row) == (size, 8, False)


@pytest.mark.long
def test_the_record_is_what_yosys_gives():
    pinned.require_yosys()
    assert area.recorded_cpus() == area._synthesized(area._cpu_designs())


@pytest.mark.full
def test_a_failed_router_is_no_failed_check(fantosoc, monkeypatch):
    monkeypatch.setattr(unit_fmax, "_DEVICE_FLAGS", "--25k --package NONE")
    outcome = fantosoc("area", "--units", "parity", "--fmax")
    assert outcome.status == 3
    assert "nextpnr cannot route the unit parity" in outcome.err


@pytest.mark.full
def test_a_slow_unit_draws_a_warning_and_a_quick_one_none(fantosoc, tmp_path):
    (tmp_path / "divider.v").write_text(DIVIDER)
    (tmp_path / "fantosoc.toml").write_text('[[unit]]\nname = "divider"\nrtl = ["divider.v"]\n')
    command = ("area", "--with", tmp_path, "--units", "parity,divider", "--fmax")
    outcome = fantosoc(*command, "--json", "-")
    parity, divider = outcome.rows[:2]
    assert divider["fmax_mhz"] < 50 < 100 < parity["fmax_mhz"]
    assert "ECP5" in parity["fmax_device"] and parity["aluts"] < 50
    assert "Warning: divider" in outcome.err and "parity" not in outcome.err
    assert "ECP5 Fmax" in fantosoc(*command).out

    checked = fantosoc("check", tmp_path, "--fmax", "--json", "-")
    assert checked.rows[0]["fmax_mhz"] == divider["fmax_mhz"]
    assert "50 MHz" in checked.err
