"""The replay must give the simulator's traces, or refuse."""

import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fantosoc.catalog.selection import Selection
from fantosoc.commands.leakage.power import (
    command,
    device,
    lengths,
    outside,
    proof,
    replay,
    source,
    window,
)
from fantosoc.commands.leakage.power.scope import Scope
from fantosoc.commands.leakage.power.settings import PowerSettings
from fantosoc.commands.leakage.prover import Expressions
from fantosoc.errors import ToolMissing
from fantosoc.lab import open_lab

CFU = Path(__file__).parents[1] / "cases/forms/cfu"
OPERATORS = Path(__file__).with_name("power_operators")
SPECIMEN = Path(__file__).with_name("power_specimen")


def setup_of(lab, cpu, cipher, impl, model="value+transition", **system):
    (variant, *_) = command.select(lab, Selection([cpu], [cipher], [impl], **system))
    return device.prepare(lab, variant, PowerSettings(model)).setup


def as_the_prover_reads(replayed, mailbox):
    """Given constants in place of variables, the prover folds each sample's bits to constants."""
    bits, nodes = Expressions(), replayed.replay.nodes
    constants = np.unpackbits(mailbox, bitorder="little").astype(np.uint32)
    proof.watched_bits(bits, replayed.replay, constants)
    literals, bounds = proof.sample_bits(bits, nodes, both_words=False)
    sums = np.diff(np.concatenate([[0], np.cumsum(literals, dtype=int)])[bounds])
    return np.where(nodes > 0, sums, ~nodes)


def assert_same_as_simulated(setup, traces):
    replayed, scope = source.TraceSource(setup), Scope(setup)
    assert not replayed.why_simulated
    mailboxes = np.random.default_rng(5).integers(0, 256, (traces, setup.mailbox_bytes), np.uint8)
    mailboxes[0], mailboxes[1] = 0, 255
    simulated = np.array([window.trace(scope, replayed.window, row).ravel() for row in mailboxes])
    columns = np.arange(simulated.shape[1])
    assert np.array_equal(replayed.samples(mailboxes, columns), simulated)
    assert np.array_equal(as_the_prover_reads(replayed, mailboxes[-1]), simulated[-1])
    exact = simulated.astype(float)
    assert np.array_equal(
        replayed.moments(mailboxes, columns, None).powers,
        [(exact**power).sum(0) for power in (1, 2, 3, 4)],
    )


@pytest.mark.parametrize("model", ["value", "transition"])
def test_every_sample_of_every_lane_is_the_simulators(cpu, model):
    setup = setup_of(open_lab(folders=SPECIMEN), cpu, "specimen", "shared", model)
    assert_same_as_simulated(setup, 300)


@pytest.mark.parametrize(
    ("cpu", "impl"),
    [
        ("nios2", "masked-lbox"),
        ("nios2", "masked-engine"),
        *(
            pytest.param("vexriscv", impl, marks=pytest.mark.long)
            for impl in ("masked", "masked-engine")
        ),
    ],
)
def test_units_and_shifters_are_replayed(lab, cpu, impl):
    assert_same_as_simulated(setup_of(lab, cpu, "fantomas", impl), 20)


@pytest.mark.parametrize("masks", [True, False])
def test_every_sample_of_the_masked_engine_is_proved_only_with_its_masks(lab, masks):
    (variant, *_) = command.select(lab, Selection(["nios2"], ["fantomas"], ["masked-engine"]))
    ready = device.prepare(lab, variant, PowerSettings(masks=masks))
    traces = source.TraceSource(ready.setup)
    nodes = traces.replay.nodes[traces.distinct]
    found = proof.prove(traces.replay, ready.layout, traces.window.signals, nodes)
    assert (found.proved.all(), len(found.assumed)) == ((True, 2) if masks else (False, 0))


def test_wait_states_that_the_host_sets_are_replayed():
    lab = open_lab(folders=SPECIMEN)
    assert_same_as_simulated(setup_of(lab, "nios2", "specimen", "shared", memories=["wait:3"]), 5)


@pytest.mark.long
@pytest.mark.parametrize(
    ("cpu", "units", "system"),
    [
        ("vexriscv", None, {"memories": ["sdram"]}),
        ("nios2", None, {"dcaches": ["none"]}),
        ("vexriscv", ["mac"], {}),
        ("vexriscv", ["parity", "sigma", "lbox", "round", "engine"], {}),
    ],
)
def test_other_systems_are_replayed(cpu, units, system):
    lab = open_lab(folders=[SPECIMEN, CFU] if units == ["mac"] else SPECIMEN, units=units)
    assert_same_as_simulated(setup_of(lab, cpu, "specimen", "shared", **system), 5)


def test_every_kind_of_operator_and_storage_in_a_users_unit_is_replayed():
    setup = setup_of(open_lab(folders=OPERATORS), "vexriscv", "xor", "in-unit")
    labels = {signal.label.partition(",")[0] for signal in Scope(setup).signals}
    assert {"operators.product_q", "operators.latched", "operators.odd.name__q"} <= labels
    assert_same_as_simulated(setup, 100)


def test_register_that_the_simulator_hides_stops_the_test():
    setup = setup_of(open_lab(folders=OPERATORS), "vexriscv", "xor", "in-unit")
    setup.probed.units[0].registers.append("hidden_q")
    with pytest.raises(ToolMissing, match="hidden_q of operators"):
        Scope(setup)


def test_look_up_by_a_share_is_simulated():
    lab = open_lab(folders=SPECIMEN, cflags="-DLOOK_UP")
    assert (
        "data" in source.TraceSource(setup_of(lab, "vexriscv", "specimen", "shared")).why_simulated
    )


@pytest.mark.parametrize("is_warm", [True, False])
def test_log_of_the_checked_call_is_that_of_any_other_simulator(cpu, is_warm):
    lab = open_lab(folders=SPECIMEN)
    (variant, *_) = command.select(lab, Selection([cpu], ["specimen"], ["shared"]))
    ready = device.prepare(lab, variant, PowerSettings(), is_warm)
    again = Scope(ready.setup).instructions(np.frombuffer(ready.logged_mailbox, np.uint8))
    assert np.array_equal(ready.log, again)


@pytest.mark.full
@pytest.mark.parametrize("first_is_long", [False, True])
def test_skipping_a_kernel_hides_no_code_of_another_length(lab, monkeypatch, first_is_long):
    (variant,) = lab.select(Selection(["vexriscv"], ["clyde128"], rngs=["drbg"]))
    monkeypatch.setattr(lengths, "MAX_CYCLES", 1000 if first_is_long else 10**6)

    def reached():
        calls, _ = lengths.choose(lab, variant, PowerSettings())
        paths = [call.device.log.addresses.tolist() for call in calls]
        steps = {step for path in paths for step in itertools.pairwise(path)}
        return steps, [(call.device.message_bytes, call.is_sampled) for call in calls]

    steps, calls = reached()
    monkeypatch.setattr(lengths, "_skipped_in_trials", lambda first: "")
    all_steps, all_calls = reached()
    assert calls == all_calls == [(16, True), (48, not first_is_long)]
    assert steps >= all_steps


@pytest.mark.parametrize(
    ("cpu", "rng", "room"),
    [
        ("vexriscv", "fast", 0),
        ("nios2", "fast", 10**9),
        pytest.param("vexriscv", "drbg", 10**9, marks=pytest.mark.full),
    ],
)
def test_parts_hold_every_sample_of_the_window_once(lab, monkeypatch, cpu, rng, room):
    (variant,) = lab.select(Selection([cpu], ["clyde128"], rngs=[rng]))
    monkeypatch.setattr(replay, "_MAX_CARRIED_BYTES", room)
    settings = PowerSettings(message_bytes=16)
    whole = device.prepare(lab, variant, settings).setup
    mailboxes = whole.self_check_mailboxes[3:5]

    def samples(setup):
        traces = source.source_for(setup)
        assert not traces.why_simulated
        return traces.samples(mailboxes, np.arange(traces.window.counted.size))

    expected = samples(whole)
    monkeypatch.setattr(device, "MAX_CYCLES", 1000)
    (call,), _ = lengths.choose(lab, variant, settings)
    parts = [samples(part.setup) for part in call.in_parts()]
    assert len(parts) > 3
    assert np.array_equal(np.concatenate(parts, axis=1), expected)


@pytest.mark.parametrize("case", ["outside", "moved-out"])
def test_replay_finds_the_same_work_outside_as_the_simulator(case, monkeypatch):
    lab = open_lab(folders=CFU.parents[1] / "power" / case)
    variant, *_ = lab.variants({"cpu": "vexriscv"})
    prepared = device.prepare(lab, variant, PowerSettings())
    simulated = source.TraceSource(prepared.setup)
    simulated.replay = None
    expected = outside.find_work(prepared, simulated)
    assert outside.find_work(prepared, None) == expected != []
    monkeypatch.setattr(replay, "MAX_CYCLES", 10)  # as in a long call
    monkeypatch.setattr(outside, "_INSTRUCTIONS_AT_ONCE", 7)
    assert outside.find_work(prepared, None) == expected


def test_replay_that_differs_from_the_simulator_is_dropped(monkeypatch):
    setup = setup_of(open_lab(folders=SPECIMEN), "vexriscv", "specimen", "shared")
    find = window.find

    def a_cycle_late(scope, runs):
        return replace(found := find(scope, runs), cycles_before=found.cycles_before + 1)

    monkeypatch.setattr(window, "find", a_cycle_late)
    assert "differs" in source.TraceSource(setup).why_simulated
