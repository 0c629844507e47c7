"""Tests whether the time that a call takes depends on its key, tweak or data."""

from collections.abc import Sequence
from typing import Unpack

from fantosoc.catalog.keywords import Select, count, random_unless_given
from fantosoc.catalog.variant import Variant
from fantosoc.errors import BadInput
from fantosoc.lab import Lab, simulating
from fantosoc.leakage.timing import host, simulated
from fantosoc.leakage.timing.result import Sampled, TimingResult, Traced
from fantosoc.leakage.timing.trials import JOB
from fantosoc.report.document import as_rows
from fantosoc.support.parallel import parallel_map
from fantosoc.support.progress import Progress
from fantosoc.targets.base import Target

_MOST_SIMULATED_TRACES = 100_000
_MOST_HOST_TRACES = 10_000_000


def _refuse_bad_request(variant: Variant, target: Target, traces: int | None) -> None:
    if target.exact and not target.traceable:
        raise BadInput(
            f"{variant.cpu} runs only on a board, which gives no trace; "
            f"test the same firmware with `--cpu {variant.cpu.isa.name}`."
        )
    least, most = (2, _MOST_SIMULATED_TRACES) if target.exact else (1, _MOST_HOST_TRACES)
    if traces is not None and not least <= traces <= most:
        raise BadInput(f"--traces on {variant.cpu} must be from {least} to {most:,}.")


def _examine(
    lab: Lab, variant: Variant, seed: int, quick: bool, traces: int | None
) -> TimingResult:
    target = lab.target(variant.system)
    evidence: Traced | Sampled
    with lab.session(variant, JOB) as session:
        verdict, evidence = (simulated if target.exact else host).examine(
            session, quick, traces, seed
        )
    calls = sum(experiment.traces for experiment in evidence.experiments)
    test = (variant, "timing", seed, session.runner.cflags, target.source, verdict, calls)
    return TimingResult(*test, variant.impl.constant_time, evidence)


def examine(
    lab: Lab,
    variants: Sequence[Variant],
    seed: int,
    *,
    quick: bool = False,
    traces: int | None = None,
) -> list[TimingResult]:
    for variant in variants:
        _refuse_bad_request(variant, lab.target(variant.system), traces)
    lab.prepare(variants, JOB)

    def examined(variant: Variant) -> TimingResult:
        return _examine(lab, variant, seed, quick, traces)

    exact = [variant for variant in variants if lab.target(variant.system).exact]
    results = parallel_map(examined, exact, "Timing")
    # One at a time, so that we add no noise of our own.
    with Progress("Timing on the host", len(variants) - len(exact)) as progress:
        for variant in (variant for variant in variants if variant not in exact):
            results.append(examined(variant))
            progress.advance()
    return sorted(results, key=lambda result: variants.index(result.variant))


def timing_tests(
    *,
    lab: Lab | None = None,
    traces: int | None = None,
    quick: bool = False,
    seed: int | None = None,
    **select: Unpack[Select],
) -> list[TimingResult]:
    """The rows of `fantosoc leak timing`; `leaks` is None where the test was inconclusive."""
    lab = simulating(lab, "the timing test")
    traces = None if traces is None else count("traces", traces)
    return examine(lab, lab.variants(select), random_unless_given(seed), quick=quick, traces=traces)


leak_timing = as_rows(timing_tests)
