"""Memory-mapped units in the simulator. All share one SoC for each CPU."""

import json
from pathlib import Path

import pytest

from fantosoc.support.resources import resource

HERE = Path(__file__).parent
CASE = HERE.parent / "cases/systems/avalon"
FOLDERS = (CASE, HERE / "units", HERE / "timing", resource("sw/apps/examples/avalon-engine"))
SOC = [f"--with={folder}" for folder in FOLDERS]
SOC.append("--units=acc,narrow,wide,patient,inverter,doubler,steady,hasty,engine-slave")
PROGRAM = HERE / "units/main.c"
PRINTED = """\
narrow 11aa3344 33 4
wide 4 60005 32 -1
patient 42 5
doubler 42
inverter 16 1 3 40005
"""

pytestmark = pytest.mark.full


def test_the_case(fantosoc, cpu):
    outcome = fantosoc("run", CASE / "main.c", *SOC, "--cpu", cpu)
    assert (outcome.status, outcome.out) == (0, "42\n")


@pytest.mark.parametrize(
    "memory", ["onchip", "wait:9", pytest.param("sdram", marks=pytest.mark.long)]
)
def test_widths_latencies_an_interrupt_and_masters(fantosoc, cpu, memory):
    outcome = fantosoc("run", PROGRAM, *SOC, "--cpu", cpu, "--memory", memory)
    assert (outcome.status, outcome.out) == (0, PRINTED)


def test_a_master_that_leaves_the_ram_stops_the_run(fantosoc):
    outcome = fantosoc("run", PROGRAM, "-DSTRAY=0x40", *SOC)
    assert outcome.status == 125
    assert "unmapped address 0x00000040" in outcome.err


def test_a_unit_ends_with_its_span(fantosoc, c_file):
    program = c_file('#include "io.h"\nint main(void) { return IORD(WIDE_BASE, 8); }')
    assert "unmapped address 0xff200060" in fantosoc("run", program, *SOC).err


def test_the_engine_is_right_as_a_slave_and_slower_than_as_an_instruction(fantosoc, cpu):
    select = ("--cpu", cpu, "--json", "-")
    slave = fantosoc("bench", "--impl=engine-slave", *SOC, *select).rows
    instruction = fantosoc("bench", "--impl=engine", *select).rows
    assert len(slave) == len(instruction) >= 5
    for own, other in zip(slave, instruction, strict=True):
        assert own["verified"] and other["cycles"] < own["cycles"] < 4 * other["cycles"]


def test_secrets_are_followed_through_units(fantosoc, cpu):
    flags = ("--function=invert", "--quick", "--cpu", cpu, "--json", "-")
    rows = json.loads(fantosoc("leak", "timing", *SOC, *flags).out)["rows"]
    found = {row["impl"]: (row["leaks"], {f["kind"] for f in row["findings"]}) for row in rows}
    assert found == {
        "polls": (False, set()),
        "peeks-at-status": (True, {"branch"}),
        "peeks-at-result": (True, {"branch"}),
        "polls-hasty": (True, {"branch", "unit_timing"}),
        "waits-for-hasty": (True, {"unit_timing"}),
        "by-master": (None, {"unit_master"}),
    }


def test_the_engine_takes_constant_time_as_a_slave(fantosoc):
    flags = ("--impl=engine-slave", "--mode=cbc", "--direction=decrypt", "--quick")
    assert fantosoc("leak", "timing", *SOC, *flags).status == 0
