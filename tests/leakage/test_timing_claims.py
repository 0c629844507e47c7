"""Holds every implementation that the catalog marks constant time to `leak timing`."""

import pytest

from crypto.subjects import needs_features
from extensions.specimens import EVERY_EXTENSION
from fantosoc.catalog.manifest import builtin_catalog
from fantosoc.catalog.selection import Selection
from fantosoc.commands.leakage.timing import report as timing_report
from fantosoc.commands.leakage.timing.command import examine
from fantosoc.cores import OPEN_CPUS
from fantosoc.functions.aead import Aead
from fantosoc.lab import Lab
from fantosoc.report import layout

LEVELS = ["-O0", "-O2", "-O3", "-Os"]


def marks(impl, cpu):
    """Generated code is all of one make, so a short run takes one sample of it. Portable code
    gets the SoCs' exact test, beside which a short statistical one adds little."""
    slow = impl.is_generated and (impl.function.name, cpu) != ("clyde128", "vexriscv")
    slow |= cpu == "host" and "vexriscv" in impl.cpus
    return [needs_features(impl)] * (cpu == "host") + [pytest.mark.long] * slow


def selection_of(impl, cpu):
    kind = "ciphers" if impl.function.name in builtin_catalog().ciphers else "functions"
    isas = [EVERY_EXTENSION] if impl.extensions else []
    return Selection([cpu], impls=[impl.name], isas=isas, **{kind: [impl.function.name]})


def claims(*cpus):
    return [
        pytest.param(
            selection_of(impl, cpu),
            id=f"{impl.function.name}-{impl.name}-{cpu}",
            marks=marks(impl, cpu),
        )
        for impl in builtin_catalog().impls
        for cpu in cpus
        if impl.constant_time == "yes" and cpu in impl.cpus
    ]


def hold_simulated(lab, selection, **effort):
    rows = examine(lab, lab.select(selection), seed=1, **effort)
    verdicts = {(row.verdict.value, row.evidence.distinct_cycle_counts) for row in rows}
    assert verdicts == {(False, 1)}, layout.to_text(timing_report.report(rows))
    for row in rows:  # whether a ciphertext was forged is the one thing that may be declared public
        opens = (
            isinstance(row.variant.impl.function, Aead) and row.variant.operation.name == "decrypt"
        )
        assert len(row.evidence.declassified) <= opens


def hold_on_host(lab, selection, **effort):
    """Noise can make a run inconclusive, so only a leak fails, and only one that repeats."""
    suspects = lab.select(selection)
    for seed in range(3):
        rows = examine(lab, suspects, seed, **effort)
        suspects = [row.variant for row in rows if row.verdict.value]
    assert not suspects, layout.to_text(timing_report.report(rows))


@pytest.mark.full
@pytest.mark.parametrize("selection", claims(*OPEN_CPUS))
def test_claim_survives_a_short_run(lab, selection):
    hold_simulated(lab, selection, quick=True)


@pytest.mark.full
@pytest.mark.parametrize("selection", claims("host"))
def test_claim_survives_a_short_run_on_the_host(lab, selection):
    hold_on_host(lab, selection, traces=1000)


@pytest.mark.long
@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("selection", claims(*OPEN_CPUS))
def test_claim_survives_a_full_run(selection, level):
    """At -O0 a full run takes a minute for each claim. A quick one follows every secret too."""
    hold_simulated(Lab(cflags=level), selection, quick=level == "-O0")


@pytest.mark.long
@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("selection", claims("host"))
def test_claim_survives_a_full_run_on_the_host(selection, level):
    hold_on_host(Lab(cflags=level), selection)
