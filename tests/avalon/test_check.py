"""The testbench passes sound units, and fails each of these careless ones."""

import shutil
from pathlib import Path

import pytest

from fantosoc.catalog.folders import catalog_with
from fantosoc.errors import BadInput, CheckFailed
from fantosoc.hdl.model_check import verify_against_model

UNITS = Path(__file__).with_name("units")
CASE = Path(__file__).parents[1] / "cases/systems/avalon"
FULL, LONG = pytest.mark.full, pytest.mark.long


def spoiled(tmp_path, name, file, old, new):
    folder = shutil.copytree(UNITS, tmp_path / "units")
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new, 1))
    return catalog_with([folder]).units[name]


@FULL
def test_check_says_what_it_did_not_cover(fantosoc):
    outcome = fantosoc("check", CASE)
    assert outcome.status == 0
    text = " ".join(outcome.out.split())
    assert "tested acc keeps to the bus's rules" in text
    assert "does not cover the results of acc, the timing of acc" in text


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("inverter", marks=FULL),
        *(pytest.param(name, marks=LONG) for name in ("narrow", "wide", "patient")),
    ],
)
def test_sound_units_match_their_models(name):
    assert verify_against_model(catalog_with([UNITS]).units[name]).observed.compared > 500


def control(mark, *fields, id):
    return pytest.param(*fields, marks=mark, id=id)


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "message"),
    [
        control(
            FULL,
            *("narrow", "fantosoc.toml", "base = 0x2000", "read_wait_time = 0"),
            "the read of word 0 gave .* expected",
            id="undeclared latency",
        ),
        control(
            FULL,
            *("patient", "patient.v", "rd && !waitrequest}", "rd}"),
            "`readdatavalid` is high with no read pending",
            id="an answer for each cycle of waiting",
        ),
        control(
            FULL,
            *("inverter", "inverter.v", "src_read && !src_waitrequest", "src_read"),
            "dropped a transfer while `waitrequest` was high",
            id="a master that does not wait",
        ),
        control(
            LONG,
            *("doubler", "doubler.vhd", "chipselect = '1' and write_n = '0'", "true"),
            "when the bus carried other traffic",
            id="no write strobe, and no model",
        ),
        control(
            LONG,
            *("patient", "patient.v", "waited != 20", "!wr || waited != 20"),
            "did not end within 1,024 cycles",
            id="a read that never ends",
        ),
        control(
            LONG,
            *("patient", "patient.v", "if (rd) irq_n <= 1'b1;", ""),
            "the interrupt is 1; expected 0",
            id="an interrupt that stays",
        ),
        control(
            LONG,
            *("wide", "registers.v", " && !avs_byteenable_n[i]", ""),
            "gave .* expected",
            id="no byte enables",
        ),
        control(
            LONG,
            *("inverter", "inverter.v", "~block[15:0]", "block[15:0]"),
            "the RAM holds",
            id="a master that writes wrongly",
        ),
    ],
)
def test_controls(tmp_path, name, file, old, new, message):
    with pytest.raises(CheckFailed, match=message):
        verify_against_model(spoiled(tmp_path, name, file, old, new))


def test_a_model_needs_both_methods(tmp_path):
    with pytest.raises(BadInput, match="`read` and `write`"):
        verify_against_model(spoiled(tmp_path, "narrow", "model.py", "def read", "def load"))


@LONG
def test_a_model_may_choose_the_transfers(tmp_path):
    own = "    def transfers(self, random):\n        return [(0, 7), (0, None), (0, None)]\n\n"
    unit = spoiled(tmp_path, "narrow", "model.py", "    def read", f"{own}    def read")
    assert verify_against_model(unit).observed.compared == 1333


@LONG
def test_without_a_model_a_transfer_that_never_ends_is_inconclusive(fantosoc, tmp_path):
    folder = shutil.copytree(CASE, tmp_path / "case")
    rtl = (folder / "acc.v").read_text().replace("avs_readdata);", "avs_readdata, waitrequest);")
    rtl = rtl.replace(", waitrequest);", ", output waitrequest);\n  assign waitrequest = avs_read;")
    (folder / "acc.v").write_text(rtl)
    outcome = fantosoc("check", folder)
    assert outcome.status == 4
    assert "the read of word 0 did not end" in " ".join(outcome.out.split())
