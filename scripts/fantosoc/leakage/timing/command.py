"""Tests whether the time that a call takes depends on its key, tweak or data."""

from collections.abc import Sequence

from fantosoc.catalog.variant import Variant
from fantosoc.errors import BadInput
from fantosoc.lab import Lab
from fantosoc.leakage.timing import host
from fantosoc.leakage.timing import simulated
from fantosoc.leakage.timing.trials import JOB
from fantosoc.report.document import Row
from fantosoc.cpus import OPEN_CPUS
from fantosoc.support.parallel import parallel_map
from fantosoc.support.progress import Progress

_MOST_SIMULATED_TRACES = 100_000
_MOST_HOST_TRACES = 10_000_000


def _refuse_bad_request(variant: Variant, traces: int | None) -> None:
    if variant.cpu not in (*OPEN_CPUS, "host"):
        raise BadInput(
            f"{variant.cpu} runs only on a board, which gives no trace; "
            "test the same firmware with `--cpu nios2`."
        )
    least, most = (1, _MOST_HOST_TRACES) if variant.cpu == "host" else (2, _MOST_SIMULATED_TRACES)
    if traces is not None and not least <= traces <= most:
        raise BadInput(f"--traces on {variant.cpu} must be from {least} to {most:,}.")


def _examine(lab: Lab, variant: Variant, seed: int, quick: bool, traces: int | None) -> Row:
    with lab.session(variant, JOB) as session:
        if variant.cpu == "host":
            usual = host.QUICK_TRACES if quick else host.FULL_TRACES
            evidence = host.evidence(session, traces or usual, seed)
        else:
            has_cache = variant.cache == "on"
            effort = simulated.QUICK if quick else simulated.FULL
            evidence = simulated.evidence(session, has_cache, effort, traces, seed)
    return {
        **variant.fields(),
        "test": "timing",
        "seed": seed,
        "constant_time": variant.impl.constant_time,
        "cflags": session.runner.cflags,
        "source": lab.target(variant.cpu, variant.cache).source,
        **evidence,
    }


def examine(
    lab: Lab,
    variants: Sequence[Variant],
    seed: int,
    *,
    quick: bool = False,
    traces: int | None = None,
) -> list[Row]:
    """A row for each variant, whose `leaks` is None if the test was inconclusive."""
    for variant in variants:
        _refuse_bad_request(variant, traces)
    lab.prepare(variants, JOB)

    def examined(variant: Variant) -> Row:
        return _examine(lab, variant, seed, quick, traces)

    simulated = [variant for variant in variants if variant.cpu != "host"]
    rows = dict(zip(simulated, parallel_map(examined, simulated, "Timing"), strict=True))
    # One at a time, so that we add no noise of our own.
    with Progress("Timing on the host", len(variants) - len(simulated)) as progress:
        for variant in variants:
            if variant not in rows:
                rows[variant] = examined(variant)
                progress.advance()
    return [rows[variant] for variant in variants]
