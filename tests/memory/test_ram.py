from pathlib import Path

import pytest

from fantosoc.errors import BadInput
from fantosoc.gateware import litex_soc
from fantosoc.soc.board import find_board
from fantosoc.soc.board_system import board_system
from fantosoc.soc.system import System

BIG = Path(__file__).parents[1] / "cases/programs/big-ram/main.c"
FRAME = "int main(void) { volatile char a[%d]; a[0] = 1; return a[0] - 1; }"


@pytest.mark.full
def test_a_large_program_runs_with_more_ram(fantosoc):
    assert fantosoc("run", BIG, "--ram=1048576").out == "100000\n"


@pytest.mark.long
@pytest.mark.parametrize(
    ("cpu", "flags"),
    [("nios2", "--ram=64M"), ("vexriscv", "--ram=256k"), ("vexriscv", "--ram=1M --memory=sdram")],
)
def test_counts_on_every_size(fantosoc, cpu, flags):
    command = ("bench", "--impl=table", "--mode=ctr", f"--cpu={cpu}", "--json=-")
    ram, *memory = flags.split()
    counts = [fantosoc(*command, *memory, *more).rows[0]["cycles"] for more in ([], [ram])]
    assert counts[0] == counts[1]


def test_what_does_not_fit_names_the_flag(fantosoc, c_file):
    assert fantosoc("run", c_file(FRAME % 40_000)).status == 0
    for command in (
        ("run", BIG),
        ("run", c_file(FRAME % 40_000), "--ram=40k"),
        ("run", c_file("volatile char a[200000]; int main(void) { return a[1]; }", "static.c")),
        ("bench", "--bytes=200000"),
        ("leak", "timing", "--bytes=200000"),
    ):
        outcome = fantosoc(*command)
        assert outcome.status and "--ram" in outcome.err, command


def test_sizes_share_simulators():
    keys = [litex_soc.inputs(System.named(ram=size)) for size in (None, "20k", "1M", "64 MiB")]
    assert keys[0] == keys[1] != keys[2] == keys[3]


@pytest.mark.parametrize("size", ["65M", "0", "-1", "1.5M", "lots"])
def test_bad_sizes(size):
    with pytest.raises(BadInput, match="--ram cannot be"):
        System.named(ram=size)


def test_a_board_takes_what_its_blocks_hold():
    def fitted(board, ram):
        return board_system(find_board(board), System.named(ram=ram), ()).ram_bytes

    assert (fitted("de10-nano", "256k"), fitted("de10-lite", "156k")) == (262_144, 159_744)
    for board, ram in (("de0-nano", "128k"), ("de10-nano", "1M"), ("de10-nano", 50_000)):
        with pytest.raises(BadInput, match="--ram"):
            fitted(board, ram)
