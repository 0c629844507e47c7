"""What lies between the console and the host on a board, each block on its own bench."""

import pytest

from fantosoc.errors import CheckFailed
from fantosoc.hdl.design import Design
from fantosoc.hdl.testbench import run_testbench
from fantosoc.support.resources import resource
from hdl.specimens import edited

BOARD = resource("hw/rtl/board")
HELPERS = (resource("hw/rtl/peripherals/byte_fifo.sv"), resource("sim/models/alt_jtag_atlantic.sv"))
PARAMETERS = {
    "jtag_link": {},
    "uart_link": {"CyclesPerBit": 30},
    "restart_detector": {"PatienceCycles": 20},
}


def run(source, **changes):
    parameters = PARAMETERS[source.stem] | changes
    design = Design(source.stem, (source, *HELPERS), parameters)
    run_testbench(design, f"{source.stem}_bench", settings=parameters)


@pytest.mark.parametrize("block", PARAMETERS)
def test_block(block):
    run(BOARD / f"{block}.sv")


@pytest.mark.long
def test_detector_with_no_patience():
    run(BOARD / "restart_detector.sv", PatienceCycles=0)


@pytest.mark.long
@pytest.mark.parametrize(
    ("block", "old", "new", "failing"),
    [
        ("jtag_link", "level < 5'd8", "level < 5'd16", "slow_console"),
        ("uart_link", "CyclesPerBit / 2 - 1", "0", "3_percent_off"),
        ("restart_detector", "(console_ready || gave_up)", "console_ready", "full_console"),
    ],
)
def test_broken_block_fails(block, old, new, failing, tmp_path):
    with pytest.raises(CheckFailed, match=failing):
        run(edited(BOARD / f"{block}.sv", tmp_path, old, new))
