"""Our masked code under `leak power`. The full-length campaigns are `make campaigns`."""

import itertools
from dataclasses import replace
from pathlib import Path

import pytest

from fantosoc.catalog.impl import RNGS
from fantosoc.catalog.manifest import builtin_catalog
from fantosoc.catalog.selection import Selection
from fantosoc.commands.bench.command import measured
from fantosoc.commands.leakage.power import command, device
from fantosoc.commands.leakage.power.settings import PowerSettings
from fantosoc.cores import OPEN_CPUS
from fantosoc.lab import open_lab
from fantosoc.report.coverage import Status, Verdict

MASKED = [
    impl for impl in builtin_catalog().impls if impl.order and set(OPEN_CPUS) <= set(impl.cpus)
]
PAPERS_FORM = "fantomas masked-table"
QUICK = (
    *("fantomas masked", "fantomas masked-lbox", "fantomas masked-engine"),
    *("baseking threshold", "doubleking threshold", "ascon generated"),
)
QUICK_ON_VEXRISCV = ("ascon generated", "present80 masked")


def claims():
    """Only a few, and on one CPU, are cheap enough for every run."""
    for impl, cpu in itertools.product(MASKED, OPEN_CPUS):
        name = f"{impl.cipher.name} {impl.name}"
        if name in (QUICK if cpu == "nios2" else QUICK_ON_VEXRISCV) or name == PAPERS_FORM:
            marks = pytest.mark.long if name == PAPERS_FORM else []
            yield pytest.param(cpu, impl, marks=marks, id=f"{cpu}-{name.replace(' ', '-')}")


@pytest.mark.parametrize(("cpu", "impl"), list(claims()))
def test_one_block_holds_what_its_manifest_claims(lab, cpu, impl):
    cipher = impl.cipher
    selection = Selection([cpu], [cipher.name], [impl.name], ["ecb"], ["encrypt"])
    settings = PowerSettings(
        impl.leakage_model,
        order=1,
        traces=10_000 if impl.name == "threshold" else 1000,  # a stale share takes 4,000 there
        message_bytes=cipher.block_bytes,
    )
    (row,) = command.examine(lab, command.select(lab, selection), settings)
    assert not [part for part in row.coverage if part.status in (Status.OPEN, Status.FAILED)]


@pytest.mark.full
@pytest.mark.parametrize(("shares", "rng"), [(2, "drbg"), (2, "slow"), (3, "fast"), (4, "fast")])
def test_one_form_of_each_kind(lab, shares, rng):
    forms = lab.select(Selection(["vexriscv"], ["clyde128"], shares=[shares], rngs=[rng]))
    (row,) = command.examine(lab, forms, PowerSettings(traces=1000, message_bytes=16))
    assert (row.verdict, row.simulated_because) == (Verdict.CLEAN, "")


@pytest.mark.full
def test_control_finds_the_rounds_of_a_unit_that_is_started_long_before_them(lab):
    chosen = {"cpu": "nios2", "impl": "masked-engine", "mode": "ecb", "direction": "encrypt"}
    forms = lab.variants(chosen | {"rng": "drbg"})
    (row,) = command.examine(lab, forms, PowerSettings(traces=1000, message_bytes=16))
    assert row.verdict is Verdict.CLEAN


@pytest.mark.full
def test_description_that_overflows_the_instruction_cache_gets_a_window_for_each_step():
    lab = open_lab(folders=Path(__file__).with_name("power_long_round"))
    forms = lab.variants({"cpu": "vexriscv", "cipher": "long-round"})
    (row,) = command.examine(lab, forms, PowerSettings(traces=1000, message_bytes=32))
    assert (row.verdict, row.window.openings > 2) == (Verdict.CLEAN, True)


@pytest.mark.full
def test_load_that_misses_shows_no_share_in_the_registers_that_it_leaves_unwritten(lab):
    forms = lab.select(Selection(["vexriscv"], ["subterranean"], rngs=["slow"]))
    (row,) = command.examine(lab, forms, PowerSettings(traces=1000, message_bytes=33))
    assert row.verdict is Verdict.CLEAN


def every_form():
    for impl, shares, rng in itertools.product(MASKED, (2, 3, 4), RNGS):
        name = f"{impl.cipher.name} {impl.name}"
        if shares in impl.share_range and name != PAPERS_FORM:
            yield pytest.param(impl, shares, rng, id=f"{name.replace(' ', '-')}-{shares}-{rng}")


@pytest.mark.long
@pytest.mark.parametrize(("impl", "shares", "rng"), list(every_form()))
def test_every_form_passes_the_default_test(lab, cpu, impl, shares, rng):
    chosen = Selection([cpu], [impl.cipher.name], [impl.name], shares=[shares], rngs=[rng])
    rows = command.examine(lab, command.select(lab, chosen), PowerSettings())
    assert {(row.verdict, row.simulated_because) for row in rows} == {(Verdict.CLEAN, "")}


@pytest.mark.long
@pytest.mark.parametrize(("shares", "limit"), [(2, 1.2), (4, 1.1)])
@pytest.mark.parametrize("cipher", ["ascon", "xoodoo", "gimli"])
def test_hardening_is_cheap(lab, cpu, cipher, shares, limit):
    (variant,) = lab.select(Selection([cpu], [cipher], shares=[shares]))
    plain = replace(variant, impl=replace(variant.impl, harden=False))
    before, after = (measured(lab, [form], [1024], 0)[0].cycles for form in (plain, variant))
    assert after <= limit * before


@pytest.mark.long
def test_hardened_code_with_a_large_state_runs_without_a_data_cache(lab):
    chosen = {"cipher": "present80", "impl": "masked", "mode": "ctr", "shares": 5}
    assert measured(lab, lab.variants(chosen | {"cpu": "nios2", "dcache": 0}), [8], 0)[0].cycles


def test_generated_code_leaks_until_it_is_hardened(lab):
    (variant,) = lab.select(Selection(["vexriscv"], ["ascon"]))
    plain = replace(variant, impl=replace(variant.impl, harden=False))
    (row,) = command.examine(lab, [plain], PowerSettings(traces=100, message_bytes=40))
    assert {peak.samples[0].model for peak in row.findings} == {"transition"}


@pytest.mark.full
def test_long_window_is_tested_in_parts(lab, monkeypatch):
    monkeypatch.setattr(device, "MAX_CYCLES", 2500)
    (variant,) = lab.select(Selection(["vexriscv"], ["ascon"]))
    (row,) = command.examine(lab, [variant], PowerSettings(traces=100, message_bytes=40))
    parts = {part.what for part in row.coverage if part.what.startswith("transitions")}
    assert (row.verdict, len(parts)) == (Verdict.CLEAN, 3)


def test_list_gives_the_order_and_the_models_that_are_claimed(fantosoc):
    def claim(*flags):
        (row,) = fantosoc("list", "--json=-", *flags).rows
        return row["order"], row["leakage_model"]

    assert claim("--impl=masked-lbox") == (1, "value+transition")
    assert claim("--impl=masked-lbox", "--shares=3") == (2, "value+transition")
    assert claim("--impl=masked-lbox", "--rng=slow") == (1, "value+transition")
    assert claim("--impl=masked", "--cipher=fantomas") == (1, "value+transition")
    assert claim("--impl=masked-table") == (1, "value")
    assert claim("--impl=generated", "--cipher=ascon") == (1, "value+transition")
    assert claim("--impl=threshold", "--cipher=baseking")[0] == 1
    assert claim("--impl=diagonal") == (0, None)
