"""The CFU adapter and the peripherals, each on its own bench."""

import pytest

from fantosoc.errors import CheckFailed
from fantosoc.hdl.design import Design
from fantosoc.hdl.testbench import run_testbench
from fantosoc.support.resources import resource
from hdl.specimens import edited

ADAPTER = resource("hw/rtl/instructions/cfu_adapter.sv")
PERIPHERALS = tuple(sorted(resource("hw/rtl/peripherals").glob("*.sv")))


def test_cfu_adapter():
    run_testbench(Design("cfu_adapter", (ADAPTER,)), "cfu_adapter_bench")


def test_adapter_that_loses_a_result_fails(tmp_path):
    forgetful = edited(ADAPTER, tmp_path, "(!rsp_valid || rsp_ready)", "1'b1")
    with pytest.raises(CheckFailed, match="result_outlasts_a_cpu_that_is_not_ready"):
        run_testbench(Design("cfu_adapter", (forgetful,)), "cfu_adapter_bench")


@pytest.mark.parametrize(
    ("top", "parameters"),
    [
        ("console", {}),
        ("interval_timer", {}),
        ("performance_counter", {"Sections": 4}),
        ("performance_counter", {"Sections": 7}),
        ("random_source", {}),
        ("system_id", {"Id": 0xFA17_0003, "Timestamp": 1_700_000_000}),
    ],
)
def test_peripheral(top, parameters):
    run_testbench(Design(top, PERIPHERALS, parameters), f"{top}_bench", settings=parameters)


def test_random_source_that_is_not_slow_enough_fails(tmp_path):
    hasty = edited(resource("hw/rtl/peripherals/random_source.sv"), tmp_path, "7'd63", "7'd62")
    with pytest.raises(CheckFailed, match="slow_words_come_at_their_pace"):
        run_testbench(Design("random_source", (hasty,)), "random_source_bench")
