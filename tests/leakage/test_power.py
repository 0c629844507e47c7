"""`leak power` on a specimen with planted flaws, which is also a user's own folder."""

import json
from pathlib import Path

import numpy as np
import pytest
import trsfile
from scipy import stats

from fantosoc.commands.leakage.power import batches, device, lengths, tuples
from fantosoc.commands.leakage.power.model import CAVEAT
from fantosoc.support.progress import Progress

SPECIMEN = Path(__file__).with_name("power_specimen")


@pytest.fixture
def power(fantosoc):
    def run(*arguments, flaw=None, traces=2000):
        """Test one block in values, unless the arguments say otherwise."""
        flags = ["--model", "value", "--bytes", 4, *(["--cflags", f"-D{flaw}"] if flaw else [])]
        flags += [] if "--mode" in arguments else ["--mode", "ecb"]
        return fantosoc("leak", "power", "--with", SPECIMEN, "--traces", traces, *flags, *arguments)

    return run


@pytest.fixture
def row(power):
    def run(*arguments, **options):
        outcome = power("--json", "-", *arguments, **options)
        (only,) = json.loads(outcome.out)["rows"]
        assert outcome.status == {False: 0, True: 1, None: 4}[only["leaks"]]
        return only

    return run


def line_of(flaw):
    lines = (SPECIMEN / "specimen.c").read_text().splitlines()
    return 1 + next(number for number, line in enumerate(lines) if f"/* {flaw} */" in line)


@pytest.mark.parametrize("model", ["value", "value+transition"])
def test_shares_kept_apart_are_clean_until_the_masks_are_off(row, cpu, model):
    options = ("--cpu", cpu, "--model", model)
    clean = row(*options)
    assert (clean["leaks"], clean["traces"], clean["findings"]) == (False, 2000, [])
    assert row(*options, "--no-masks")["leaks"]


def test_overwrite_of_a_share_is_named_and_only_as_a_transition(row, cpu):
    (finding,) = row("--cpu", cpu, "--model", "transition", flaw="OVERWRITE")["findings"]
    assert finding["signal"] == "register file"
    assert finding["instruction"] in ("mv t0,t1", "mov r8,r9")
    assert (Path(finding["file"]).name, finding["line"]) == ("specimen.c", line_of("OVERWRITE"))
    assert not row("--cpu", cpu, flaw="OVERWRITE")["leaks"]


def test_unshared_value_is_named_in_each_stage_that_holds_it(row, cpu):
    (finding,) = row("--cpu", cpu, flaw="UNSHARE")["findings"]
    assert (finding["signal"], finding["line"]) == ("result", line_of("UNSHARE"))
    findings = row("--cpu", cpu, "--model", "transition", flaw="UNSHARE")["findings"]
    assert (findings[0]["signal"], findings[0]["line"]) == ("memory-stage result", finding["line"])


def test_window_holds_all_rounds_unless_narrowed(row):
    assert row(flaw="LATE")["findings"][0]["line"] == line_of("LATE")
    first = row("--rounds", 1, flaw="LATE")
    assert (first["leaks"], first["window"]["all_rounds"]) == (False, False)


@pytest.mark.parametrize("flaw", ["FIRST_OF_ALL", "LAST_OF_ALL"])
def test_window_holds_the_instructions_next_to_its_marks(row, cpu, flaw):
    assert row("--cpu", cpu, flaw=flaw)["findings"][0]["line"] == line_of(flaw)


def test_window_holds_every_block(row):
    both = row("--bytes", 8, flaw="SECOND_BLOCK")
    assert (both["findings"][0]["line"], both["window"]["openings"]) == (line_of("SECOND_BLOCK"), 2)


def test_key_that_is_not_shared_by_design_is_reported_and_can_be_tested(power):
    outcome = power("--model", "transition")
    assert outcome.status == 0
    assert "the key is not shared, by design" in " ".join(outcome.out.split())
    assert power("--model", "transition", "--vary", "key").status == 1


def test_window_that_misses_the_secret_is_inconclusive(row):
    missed = row(flaw="EARLY_CLOSE")
    assert missed["leaks"] is None
    assert "With the masks off" in missed["inconclusive_because"][0]


def test_window_that_is_cut_short_is_inconclusive(row, monkeypatch):
    cycles = row(flaw="LATE")["findings"][0]["cycle"]
    monkeypatch.setattr(device, "MAX_CYCLES", cycles - 3)
    assert row("--model", "transition", flaw="LATE")["leaks"]  # in the window's second part
    monkeypatch.setattr(lengths, "MAX_CALL_CYCLES", cycles - 3)
    short = row("--model", "transition", flaw="LATE")
    assert (short["leaks"], short["window"]["cut_short"]) == (None, True)
    assert any("cut short" in reason for reason in short["inconclusive_because"])


def test_traces_of_varying_length_are_aligned_by_instruction(row):
    late = row("--cflags=-DLOOK_UP -DLATE", traces=500)
    assert (late["window"]["steady"], late["findings"][0]["line"]) == (False, line_of("LATE"))
    assert {finding["instruction"] for finding in late["findings"]} == {"xor t0,t0,t1"}
    assert row(flaw="LOOK_UP", traces=500)["leaks"] is False


@pytest.mark.parametrize(("flaw", "lost"), [("LOOK_UP", True), (None, False)])
def test_losing_the_replay_is_said_at_once_and_in_the_report(power, caplog, flaw, lost):
    with caplog.at_level("INFO", "fantosoc"):
        report = " ".join(power(flaw=flaw, traces=100).out.split())
    assert ("Simulating each trace" in caplog.text) == lost
    assert ("Each trace was simulated" in report) == lost


def test_report_names_the_idle_units_that_the_soc_held(row):
    bare = row("--cpu", "nios2")
    assert (bare["units"], "lbox" in bare["absent_units"]) == ([], True)
    held = row("--cpu", "nios2", "--units", "lbox", "--model", "transition")
    assert (held["idle_units"], "lbox" in held["absent_units"]) == (["lbox"], False)
    assert held["window"]["samples"] > 15 * held["window"]["cycles"]


def test_two_shares_leak_at_second_order(row):
    finding = row("--order", 2, traces=8000)["findings"][0]
    assert {finding["instruction"][:2], finding["with"]["instruction"][:2]} <= {"lw", "xo", "sw"}
    assert finding["cycle"] != finding["with"]["cycle"]


def test_distant_samples_are_paired_where_their_masks_cancel(row, monkeypatch):
    monkeypatch.setattr(tuples, "MAX_TUPLES", 1)
    (finding, *_) = row("--order", 2, traces=8000)["findings"]
    assert finding["cycle"] != finding["with"]["cycle"]


def test_pairs_of_only_some_transitions_are_never_clean(row, monkeypatch):
    monkeypatch.setattr(tuples, "MAX_TUPLES", 1)
    partial = row("--order", 2, "--model", "transition", traces=200)
    assert (partial["leaks"], partial["fixed_values"]) == (None, 4)


def test_sentence_names_the_flags_that_narrow_the_claim(row):
    claim = row("--rounds", 1)["claim"]
    assert claim.endswith("narrowed by --mode ecb --model value --rounds 1 --bytes 4.")


@pytest.mark.parametrize("mode", ["cbc", "ctr"])
def test_other_modes_vary_what_enters_the_cipher(row, mode):
    assert row("--mode", mode, "--bytes", 8, flaw="UNSHARE")["leaks"]


def test_code_without_marks_is_tested_over_the_whole_call(fantosoc):
    outcome = fantosoc("leak", "power", "--impl", "diagonal", "--mode", "ctr", "--traces", 200)
    assert outcome.status == 1
    assert "no MASKED_WINDOW_OPEN()" in outcome.out
    assert "was simulated" not in " ".join(outcome.out.split())


def test_wrong_output_gets_no_verdict(power):
    outcome = power(flaw="WRONG")
    assert (outcome.status, outcome.out) == (1, "")
    assert "wrong output" in outcome.err


def test_every_report_says_that_it_is_a_model(power, tmp_path):
    page, rows = tmp_path / "power.html", tmp_path / "power.json"
    outcome = power("--html", page, "--json", rows, flaw="UNSHARE", traces=1000)
    for report in (" ".join(outcome.out.split()), page.read_text(), rows.read_text()):
        assert CAVEAT in report
        assert "xor t0,t0,t1" in report
    assert page.read_text().count("<svg") == 2
    counts, peaks = zip(*json.loads(rows.read_text())["rows"][0]["t_by_traces"], strict=True)
    assert (counts, peaks[0] < peaks[-1]) == ((100, 250, 500, 1000), True)


def test_exported_traces_give_the_same_t_in_scipy(row, tmp_path):
    result = row("--export", tmp_path / "traces.npz", traces=2501)
    with np.load(tmp_path / "traces.npz") as saved:
        traces, fixed, inputs = saved["traces"], saved["is_fixed"], saved["inputs"]
        assert traces.shape == (2501, result["window"]["cycles"], len(saved["signals"]))
    assert len(np.unique(inputs[fixed], axis=0)) == 1
    assert len(np.unique(inputs[~fixed], axis=0)) == (~fixed).sum()
    varying = traces[:, np.ptp(traces, axis=0) > 0]
    classes = varying[fixed], varying[~fixed]
    squares = [(samples - samples.mean(axis=0)) ** 2 for samples in classes]
    t = [stats.ttest_ind(*pair, equal_var=False).statistic for pair in (classes, squares)]
    assert np.abs(t).max() == pytest.approx(result["max_t"], abs=0.01)


def test_trs_export_holds_the_same_traces_as_npz(row, tmp_path):
    for name in ("traces.npz", "traces.TRS"):
        row("--export", tmp_path / name, traces=101)
    with np.load(tmp_path / "traces.npz") as saved, trsfile.open(tmp_path / "traces.TRS") as trs:
        assert np.array_equal([trace.samples for trace in trs], saved["traces"].reshape(101, -1))
        for name, array in (("INPUT", saved["inputs"]), ("IS_FIXED", saved["is_fixed"][:, None])):
            assert np.array_equal([trace.parameters[name].value for trace in trs], array)


def test_interrupted_run_carries_on_to_the_same_result(row, monkeypatch):
    whole, summarise, started = row(traces=6000), batches.summarise, []

    def interrupted(*arguments):
        if arguments[-1].traces.start >= 2000:
            raise KeyboardInterrupt
        return summarise(*arguments)

    def watched(*arguments):
        started.append(arguments[-1].traces.start)
        return summarise(*arguments)

    monkeypatch.setattr(batches, "summarise", interrupted)
    with pytest.raises(KeyboardInterrupt):
        row(traces=6000)
    monkeypatch.setattr(batches, "summarise", watched)
    assert row(traces=6000) == whole
    assert sorted(start for start in started if start >= 500) == [2000] * 5
    assert row("--seed", 2, traces=6000)["t_by_cycle"] != whole["t_by_cycle"]


@pytest.mark.full
def test_cluster_that_loses_a_worker_gives_the_same_result(row, monkeypatch):
    from distributed import Client, LocalCluster

    alone = row(traces=12_000)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        before = set(client.nthreads())

        def lose_a_worker(_progress, text):
            if text.startswith("4,800 of 12,000"):  # with later batches under way
                cluster.workers[0].process.process.kill()

        monkeypatch.setattr(Progress, "show", lose_a_worker)
        assert row("--scheduler", cluster.scheduler_address, traces=12_000) == alone
        assert before - set(client.nthreads())


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("--model", "transitions"), "did you mean 'transition'"),
        (("--vary", "keys"), "did you mean 'key'"),
        (("--order", 4), "1, 2 or 3"),
        (("--traces", 500, "--seconds", 5), "not both"),
        (("--traces", 5), "from 100"),
        (("--bytes", 17), "multiple of 16"),
        (("--cpu", "host"), "no RTL"),
        (("--export", "traces.npz"), "one implementation"),
        (("--rounds", "some"), "not a positive whole number"),
    ],
)
def test_bad_request_is_refused(fantosoc, arguments, advice):
    outcome = fantosoc("leak", "power", *arguments)
    assert outcome.status == 2
    assert advice in outcome.err
