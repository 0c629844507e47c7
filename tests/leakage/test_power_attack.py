"""`leak attack --channel power` and `leak matrix`."""

import itertools
import json
import random
import re
import shutil
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trsfile

from fantosoc.commands.leakage import matrix
from fantosoc.commands.leakage.attack import oscilloscope
from fantosoc.commands.leakage.attack.correlation import ClassSums
from fantosoc.commands.leakage.attack.power import rank_log2
from fantosoc.commands.leakage.power import batches
from fantosoc.commands.leakage.power.source import TraceSource
from fantosoc.models import fantomas, present
from fantosoc.support import process, tools
from fantosoc.support.resources import resource

HERE = Path(__file__).parent
XOR = "[a ^ b for a, b in zip(key, block)]"


@pytest.fixture
def attack(fantosoc):
    def run(*arguments):
        outcome = fantosoc("leak", "attack", "--channel", "power", "--json", "-", *arguments)
        assert outcome.out, outcome.err
        (row,) = json.loads(outcome.out)["rows"]
        assert outcome.status == {False: 0, True: 1, None: 4}[row["leaks"]]
        return row

    return run


@pytest.fixture
def specimen(tmp_path):
    """Return the flags for a user's two-share cipher, whose model names this intermediate."""

    def copy(intermediate=XOR):
        folder = shutil.copytree(HERE / "power_specimen", tmp_path / "own", dirs_exist_ok=True)
        if intermediate:
            with (folder / "specimen_model.py").open("a") as model:
                model.write(f"def first_round(key, block):\n    return {intermediate}\n")
        return "--with", folder

    return copy


@pytest.mark.parametrize(
    ("count", "classes", "samples"), [(900, 256, 70), (5000, 16, 3), (70_000, 2, 64)]
)
def test_correlations_are_those_of_scalib(count, classes, samples):
    scalib = pytest.importorskip("scalib.attacks")
    source = np.random.default_rng(count)
    models = source.normal(size=(3, classes, samples))
    labels = source.integers(0, classes, (3, count), np.uint8)
    traces = source.integers(-(2**15), 2**15, (count, samples), np.int16)
    traces[:, 0] = 2000 * models[1, labels[1] ^ 1, 0] + traces[:, 0] // 64
    ours, theirs = ClassSums(3, classes, samples), scalib.Cpa(classes, scalib.Cpa.Xor, True)
    for part in (slice(0, 7), slice(7, None)):
        ours.add(labels[:, part], traces[part])
    theirs.fit_u(traces, labels.T.astype(np.uint16, order="C"))
    found = ours.correlations(models)
    assert np.allclose(found, theirs.get_correlation(models), rtol=2 / count, atol=1e-9)
    assert found[1, 1, 0] > 0.9


def test_kernel_compiles_without_warnings():
    flags = ("-std=c++17", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-Wno-psabi")
    outcome = process.run([tools.require("g++"), *flags, resource("sim/attack/correlation.cpp")])
    assert outcome.returncode == 0, outcome


def test_rank_is_near_that_of_a_full_count():
    source = random.Random(1)
    scores = [{guess << shift: source.gauss(0, 1) for guess in range(256)} for shift in (0, 8)]
    totals = {a + b: scores[0][a] + scores[1][b] for a, b in itertools.product(*scores)}
    ranked = sorted(totals, key=totals.get, reverse=True)
    for rank in (1, 300, 4000, 60_000):
        key = ranked[rank - 1].to_bytes(3, "little")  # nothing is known of its last byte
        assert rank_log2([scores], key) == pytest.approx(8 + np.log2(rank), abs=0.15)
    assert rank_log2([[dict.fromkeys(range(256), 0.0)]], b"\x07") == 8


@pytest.mark.parametrize("key_bytes", [10, 16])
def test_presents_intermediates_are_its_state(key_bytes):
    source = random.Random(key_bytes)
    key, block = source.randbytes(key_bytes), source.randbytes(8)
    first = int.from_bytes(block) ^ present.round_keys(key)[0]
    second = present.permute(present.substitute(first)) ^ present.round_keys(key)[1]
    for named, state in ((present.first_round, first), (present.second_round, second)):
        assert named(key, block) == [int(digit, 16) for digit in f"{state:016x}"]


@pytest.mark.parametrize(("cipher", "impl"), [("fantomas", "online"), ("present128", "bitsliced")])
def test_unmasked_code_gives_up_its_keys(attack, cipher, impl, tmp_path):
    page = tmp_path / "attack.html"
    row = attack("--cipher", cipher, "--impl", impl, "--keys", 3, "--html", page)
    assert (row["leaks"], row["keys_recovered"], row["key_rank_log2"]) == (True, 3, 0)
    assert row["traces_to_key"] == sorted(ranks[-1][0] for ranks in row["progress"])[1] <= 1000
    assert "<svg" in page.read_text()
    key = random.Random("key 1 1").randbytes(16).hex()
    assert key not in json.dumps(row) + page.read_text()


def test_users_cipher_falls_though_each_trace_is_simulated(attack):
    row = attack("--with", HERE / "attack_bytewise", "--keys", 3)
    assert (row["keys_recovered"], row["traces_to_key"] <= 200) == (3, True)


def test_masks_hold_at_first_order_and_fall_at_second(attack, specimen, fantosoc):
    held = attack(*specimen(), "--traces", 20_000)
    assert (held["leaks"], held["traces_to_key"], held["traces"]) == (False, None, 20_000)
    assert (held["keys"], held["keys_recovered"]) == (3, 0)
    assert held["key_rank_log2"] > 25
    assert held["control_traces_to_key"] < attack(*specimen(), "--order", 2)["traces_to_key"]
    assert attack(*specimen(), "--cflags", "-DOVERWRITE", "--keys", 1)["traces_to_key"]
    text = fantosoc("leak", "attack", "--channel", "power", *specimen(), "--traces", 2000).out
    assert "held at 2,000 traces" in text
    assert "secure" not in text


def test_attack_whose_control_fails_is_inconclusive(attack, specimen):
    row = attack(*specimen(), "--traces", 100, "--noise", 300, "--keys", 1)
    assert (row["leaks"], row["control_traces_to_key"]) == (None, None)


def test_attacker_learns_the_key_only_from_the_traces(attack, monkeypatch):
    """The device works under another key than the one that the attack is scored on."""
    record = oscilloscope.Oscilloscope.record

    def with_another_key(scope, *arguments):
        return record(replace(scope, key=scope.key[::-1]), *arguments)

    monkeypatch.setattr(oscilloscope.Oscilloscope, "record", with_another_key)
    row = attack("--impl", "online", "--keys", 1, "--traces", 200)
    assert (row["leaks"], row["keys_recovered"], row["key_rank_log2"] > 108) == (None, 0, True)


def test_a_cycle_is_the_sum_of_its_samples_plus_the_noise(attack, specimen, monkeypatch):
    record, seen = oscilloscope._record, []

    def watched(experiment, noise, batch):
        seen.append((experiment, noise))
        return record(experiment, noise, batch)

    monkeypatch.setattr(oscilloscope, "_record", watched)
    attack(*specimen(), "--traces", 100, "--keys", 1, "--noise", 3)
    (experiment, noise), batch = seen[-1], batches.Batch(0, batches.RANDOM, range(300, 900))
    mailboxes, traces = record(experiment, noise, batch)
    simulated = TraceSource(experiment.setup)
    simulated.replay = None
    added = traces - simulated.cycle_sums(mailboxes)
    assert np.allclose(added.std(axis=0), 3, atol=0.4)
    assert np.allclose(added.mean(axis=0), 0, atol=0.6)


def test_another_process_would_find_the_saved_state():
    code = (
        "from fantosoc.commands.leakage.attack import command as c; lab = c.Lab();"
        "(variant,) = c.single_encryptions(lab, {'impl': 'online'});"
        "print(c.PowerAttack(lab, variant, c.settings_of()).identity)"
    )
    first, second = (subprocess.check_output([sys.executable, "-c", code]) for _ in range(2))
    assert first == second


def test_interrupted_attack_carries_on_to_the_same_result(attack, specimen, monkeypatch):
    flags = (*specimen(), "--traces", 20_000, "--keys", 1)
    whole, record, started = attack(*flags), oscilloscope._record, []

    def interrupted(experiment, noise, batch):
        if noise and batch.traces.start >= 16_384:
            raise KeyboardInterrupt
        return record(experiment, noise, batch)

    def watched(*arguments):
        started.append(arguments[-1].traces.start)
        return record(*arguments)

    monkeypatch.setattr(oscilloscope, "_record", interrupted)
    with pytest.raises(KeyboardInterrupt):
        attack(*flags)
    monkeypatch.setattr(oscilloscope, "_record", watched)
    assert attack(*flags) == whole
    assert started == [16_384]


@pytest.mark.full
def test_memory_does_not_grow_with_the_traces(attack, specimen):
    def peak(traces):
        tracemalloc.start()
        try:
            assert attack(*specimen(), "--traces", traces, "--keys", 1)["traces"] == traces
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    few = peak(20_000)
    assert peak(1_000_000) < few + 8_000_000  # the blocks alone would take half of that


@pytest.mark.full
def test_cluster_gives_the_same_result(attack, specimen):
    from distributed import LocalCluster

    flags = (*specimen(), "--order", 2, "--keys", 1)
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        assert attack(*flags, "--scheduler", cluster.scheduler_address) == attack(*flags)


@pytest.mark.full
def test_manuals_script_finds_the_key_in_an_export(attack, tmp_path, monkeypatch):
    pytest.importorskip("scalib")
    monkeypatch.chdir(tmp_path)
    attack("--impl", "online", "--keys", 1, "--traces", 2000, "--export", "online.trs")
    with trsfile.open("online.trs") as trace_set:
        assert len(trace_set) == 2000
        key, block, output = (
            bytes(trace_set[-1].parameters[name].value) for name in ("KEY", "INPUT", "OUTPUT")
        )
    assert fantomas.encrypt(key, block) == output
    manual, names = (HERE.parents[1] / "docs/attacks.md").read_text(), {}
    exec(re.search(r"```python\n(import numpy.*?)```", manual, re.DOTALL)[1], names)
    columns = np.bitwise_xor(*(fantomas.first_round(one, bytes(16)) for one in (key, bytes(16))))
    assert list(names["key_columns"]) == list(columns)


@pytest.mark.parametrize(
    ("intermediate", "advice"),
    [
        ("", "needs a function `first_round(key, block)`"),
        (f"{XOR}[:2]", "cannot reach 16 bits of the key"),
        ("[(a + b) % 256 for a, b in zip(key, block)]", "does more than XOR the key"),
        ("[a ^ key[0] for a in block]", "its own bits of the key"),
        ("[key[0] << 8 ^ block[0]]", "numbers below 256"),
        ("[int.from_bytes(key) ^ int.from_bytes(block)]", "is a NumPy array"),
    ],
)
def test_unfit_model_is_refused(fantosoc, specimen, intermediate, advice):
    outcome = fantosoc("leak", "attack", "--channel", "power", *specimen(intermediate))
    assert (outcome.status, advice in " ".join(outcome.err.split())) == (2, True), outcome.err


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("attack --channel powers", "did you mean 'power'"),
        ("attack --noise 2", "--noise needs --channel power"),
        ("attack --channel power --noise nan", "from 0 to"),
        ("attack --channel power --order 3", "1 or 2"),
        ("attack --channel power --export t.trs", "one implementation"),
        ("attack --channel power --cipher ascon", "has no key"),
        ("matrix --noise -1", "from 0 to"),
        ("matrix --cpu host", "--cpu vexriscv"),
    ],
)
def test_bad_request_is_refused(fantosoc, arguments, advice):
    outcome = fantosoc("leak", *arguments.split())
    assert (outcome.status, advice in outcome.err) == (2, True), outcome.err


@pytest.mark.full
def test_matrix_repeats_the_single_commands_and_resumes(fantosoc, attack, monkeypatch):
    flags = ("leak", "matrix", "--impl", "online", "--impl", "lbox", "--keys", 1, "--noise", 2)
    make_row, made = matrix._row, []

    def interrupted_once(lab, planned, pool):
        made.append(planned.variant.impl.name)
        if len(made) == 2:
            raise KeyboardInterrupt
        return make_row(lab, planned, pool)

    monkeypatch.setattr(matrix, "_row", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        fantosoc(*flags)
    _, row = fantosoc(*flags, "--json", "-").rows
    assert made == ["online", "lbox", "lbox"]
    (speed,) = fantosoc("bench", "--impl", "lbox", "--mode", "ctr", "--json", "-").rows
    assert row["cycles_per_byte"] == pytest.approx(speed["cycles_per_byte"], abs=0.01)
    assert (row["leaks"], row["added_aluts"] > 0) == (False, True)
    assert row["cache_attack"]["key_bits_recovered"] == 0
    assert row["first_order"] == attack("--impl", "lbox", "--keys", 1, "--noise", 2)


@pytest.mark.long
@pytest.mark.parametrize(("order", "noises"), [(1, (20, 40, 80)), (2, (7, 10, 14))])
def test_traces_grow_as_the_noise_to_twice_the_order(attack, specimen, order, noises):
    flags = ["--model", "value", "--keys", 15, "--traces", 10_000_000, "--order", order]
    flags += ["--cflags", "-DUNSHARE"] if order == 1 else []
    traces = [attack(*specimen(), *flags, "--noise", noise)["traces_to_key"] for noise in noises]
    slope = np.polyfit(np.log(noises), np.log(traces), 1)[0]
    print(noises, traces, slope)
    assert slope == pytest.approx(2 * order, rel=0.2), traces


@pytest.mark.long
def test_parity_falls_in_a_thousand_traces(attack, cpu):
    row = attack("--cpu", cpu, "--impl", "parity")
    assert (row["keys_recovered"], row["traces"] <= 1000) == (5, True)


@pytest.mark.long
def test_masked_present_is_attacked_past_the_window_of_its_key_schedule(attack):
    row = attack("--cipher", "present80", "--impl", "masked", "--order", 2, "--keys", 1)
    assert row["control_traces_to_key"] < row["traces_to_key"]


@pytest.mark.long
def test_masked_lbox_holds_at_first_order_and_falls_at_second(attack):
    held = attack("--impl", "masked-lbox", "--traces", 1_000_000, "--keys", 1)
    assert (held["leaks"], held["traces"], held["traces_to_key"]) == (False, 1_000_000, None)
    assert attack("--impl", "masked-lbox", "--order", 2, "--keys", 3)["keys_recovered"] == 3
