import re
from dataclasses import replace

import pytest

from fantosoc.commands.bench import charts, sweeps
from fantosoc.commands.bench.measure import bench
from fantosoc.report import chart
from fantosoc.soc.system import System


@pytest.fixture(scope="module")
def on(lab):
    """One real row, moved to other systems."""
    variants = lab.variants({"impl": "table", "mode": "ecb", "direction": "encrypt"})
    (row,) = bench(lab, variants, 16)

    def moved(cycles, *cpu, **choices):
        variant = replace(row.variant, system=System.named(*cpu, **choices))
        return replace(row, variant=variant, cycles=cycles)

    return moved


def test_each_sweep_holds_all_else_fixed(on):
    rows = [on(1), on(2, dcache=512), on(3, dcache="none"), on(4, cache="off"), on(5, "nios2")]
    rows += [on(6, memory="sdram"), on(7, memory="wait:10"), on(8, memory="wait:9")]
    sizes, memories = (sweep.table() for sweep in sweeps.find(rows))
    assert (sizes.header[1:], sizes.rows) == (["none", "512 B", "4 KiB"], [["table", *"321"]])
    assert memories.header[1:] == ["onchip", "wait:9", "wait:10", "sdram"]
    assert memories.rows == [["table", *"1876"]]


def test_cache_on_and_off_are_no_sweep(on):
    assert not list(sweeps.find([on(1, "nios2"), on(2, "nios2", "off")]))


def test_charts_show_cache_size_and_latency(on):
    rows = [on(10), on(20, icache=512), on(30, memory="sdram"), on(40, memory="wait:7")]
    sizes, memories = map(chart.svg, map(charts.against_setting, sweeps.find(rows)))
    assert {"512 B", "4 KiB", "instruction cache", "table"} <= set(re.findall(">([^<]+)<", sizes))
    assert {"0", "7", "SDRAM", "table"} <= set(re.findall(">([^<]+)<", memories))
