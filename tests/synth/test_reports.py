"""Every figure that is read from Quartus, on real reports where those lie beside the checkout."""

from pathlib import Path

import pytest

from fantosoc.errors import Inconclusive
from fantosoc.support import files
from fantosoc.synth.quartus.reports import CLOCK, Area, Slack, instance_areas, timing, total_area
from synth import recorded

REAL = Path(__file__).parents[3] / "shared/reference/intel/reports"
real = pytest.mark.skipif(not REAL.is_dir(), reason="no real Quartus reports here")


@real
@pytest.mark.parametrize(
    ("name", "total", "instances"),
    [
        ("max10-nios-18.1", (2928, 2012), {"u0": (2777, 1927), "auto_hub": (150, 85)}),
        ("cyclone4-nios-12.1", (2673, 1919), {"inst1": (2514, 1703), "auto_hub": (158, 97)}),
        ("cyclone5-de10nano-22.1std", (34, 253), {"DE10_NANO_SoC_GHRD": (34, 27), "u0": (0, 0)}),
    ],
)
def test_real_areas(name, total, instances):
    report = files.read_text(REAL / f"{name}.fit.rpt")
    areas = instance_areas(report)
    assert total_area(report) == Area(*total)
    assert {name: (areas[name].aluts, areas[name].registers) for name in instances} == instances
    assert max(area.aluts for area in areas.values()) == total[0]


@real
def test_real_timing():
    report = files.read_text(REAL / "max10-nios-18.1.sta.rpt")
    with pytest.raises(Inconclusive, match="timing is unchecked"):
        timing(report)
    report = report.replace("u0|pll|sd1|pll7|clk[0]", CLOCK)
    assert timing(report).fmax_mhz == 93.87
    assert timing(report).worst == Slack("Fast 1200mV 0C Model", "hold", CLOCK, 0.1)
    for check, slack in [("setup", 1.733), ("recovery", 8.558), ("minimum pulse width", 1.029)]:
        worst = timing(report.replace(f"; {slack} ", f"; -{slack} ")).worst
        assert worst == Slack("Slow 1200mV 85C Model", check, CLOCK, -slack)


@pytest.mark.parametrize("column", ["; Combinational ALUTs", "; Dedicated Logic Registers"])
def test_an_unknown_column_is_not_read_as_zero(column):
    report = files.read_text(recorded.QUARTUS / "reports/alm.fit.rpt")
    with pytest.raises(Inconclusive, match="no ALUTs or registers"):
        instance_areas(report.replace(column, "; Other"))
