"""`fantosoc harden` on users' code."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from fantosoc.hardening import tracing

CASES = Path(__file__).parents[1] / "cases/power"
BY_HAND = Path(__file__).with_name("by_hand")
EMITTED = """
[[function]]
name = "gate"
symbol = "run"
args = [{ name = "out", output = 8, shares = 2 }, { name = "in", secret = 16 }]

[[impl]]
name = "emitted"
function = "gate"
sources = ["run.c"]
shares = 2
window = ["run_circuit"]
constant_time = "yes"
"""
CALLER = """
#include "randombytes.h"
#include "gate.c"
uint32_t masked_random_word(void *source) { uint32_t r; randombytes((uint8_t *)&r, 4); return r; }
void run(uint32_t *out, const uint32_t *in)
{
    uint32_t shares[4];
    for (int i = 0; i < 2; i++) {
        shares[2 * i] = masked_random_word(0);
        shares[2 * i + 1] = shares[2 * i] ^ in[i];
    }
    gate_shared(out, shares, 0);
}
"""


@pytest.fixture
def harden(fantosoc, tmp_path):
    def run(folder, *flags):
        return fantosoc("harden", "--with", folder, "-o", tmp_path / "out", "--traces=2000", *flags)

    return run


def power_status(fantosoc, folder, *flags):
    return fantosoc("leak", "power", "--with", folder, "--traces=10000", *flags).status


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("case", ["sound-in-values", "transition"])
def test_code_that_is_sound_in_values_passes_afterwards(fantosoc, harden, tmp_path, cpu, case):
    folder = shutil.copytree(CASES / case, tmp_path / "my code")
    before = contents(folder)
    assert power_status(fantosoc, folder, "--cpu", cpu) == 1
    outcome = harden(folder, "--cpu", cpu, "--json=-")
    (row,) = json.loads(outcome.out)["rows"]
    assert (outcome.status, row["leaks"], contents(folder)) == (0, False, before)
    assert row["seed"] != 1 and row["cycles"] > row["cycles_before"]
    assert {"inserted", "moved"} <= {change["change"] for change in row["changes"]}
    assert all(change["file"] and change["line"] for change in row["changes"])
    assert power_status(fantosoc, tmp_path / "out", "--cpu", cpu) == 0
    (measured,) = fantosoc("bench", "--with", tmp_path / "out", "--cpu", cpu, "--json=-").rows
    assert (measured["impl"], measured["cycles"]) == ("mine-hardened", row["cycles"])


def test_both_folders_together_give_both_forms(fantosoc, harden, tmp_path):
    assert harden(CASES / "shared-args").status == 0
    both = ("--with", tmp_path / "out", "--with", CASES / "shared-args")
    assert [row["impl"] for row in fantosoc("bench", *both, "--json=-").rows] == ["c", "c-hardened"]
    assert fantosoc("check", tmp_path / "out", "--cpu=vexriscv").status == 0


def test_assembly_is_hardened_too(fantosoc, harden, tmp_path):
    assert power_status(fantosoc, BY_HAND) == 1
    outcome = harden(BY_HAND)
    assert (outcome.status, "swap.S:1" in outcome.out) == (0, True)
    assert power_status(fantosoc, tmp_path / "out") == 0


@pytest.mark.full
def test_emitted_file_says_how_and_that_works(fantosoc, harden, tmp_path):
    folder = tmp_path / "mine"
    folder.mkdir()
    (folder / "gate.txt").write_text("width 32\ninput a b\nt = a & b\nu = t ^ a\noutput u\n")
    (folder / "fantosoc.toml").write_text(EMITTED)
    (folder / "run.c").write_text(CALLER)
    assert fantosoc("mask", "emit", folder / "gate.txt", "-o", folder / "gate.c").status == 0
    assert "fantosoc harden" in (folder / "gate.c").read_text()
    assert power_status(fantosoc, folder) == 1
    outcome = harden(folder)
    assert outcome.status == 0, outcome.err
    assert power_status(fantosoc, tmp_path / "out") == 0


@pytest.mark.full
def test_what_the_prediction_misses_is_mended_from_the_power_test(harden, monkeypatch):
    real = tracing.trace_call

    def without_secrets(*arguments):
        call = real(*arguments)
        return replace(call, ranges=[part for part in call.ranges if part[2]])

    monkeypatch.setattr(tracing, "trace_call", without_secrets)
    outcome = harden(CASES / "sound-in-values", "--json=-")
    assert outcome.status == 0, outcome.err
    assert json.loads(outcome.out)["rows"][0]["seed"] > 2


@pytest.mark.parametrize(("case", "line"), [("length", "f.c:16"), ("order", "f.c:15")])
def test_leak_in_values_is_refused_with_its_line(harden, tmp_path, case, line):
    outcome = harden(CASES / case)
    assert (outcome.status, line in outcome.err, "No rewriting" in outcome.err) == (1, True, True)
    assert not (tmp_path / "out").exists()


def test_work_outside_the_window_stays_open(harden):
    outcome = harden(CASES / "outside")
    assert (outcome.status, "f.c:12" in outcome.out) == (4, True)


def test_unmasked_code_and_a_folder_in_use_are_refused(fantosoc, tmp_path):
    unmasked = fantosoc("harden", "--impl=parity", "-o", tmp_path / "out")
    assert (unmasked.status, "is masked" in unmasked.err) == (2, True)
    (tmp_path / "notes.txt").write_text("mine")
    in_use = fantosoc("harden", "--with", CASES / "transition", "-o", tmp_path)
    assert (in_use.status, "not an empty folder" in in_use.err) == (2, True)
