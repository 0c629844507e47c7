"""Tests whether the modelled power of a call depends on the block that enters the cipher."""

import functools
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from fantosoc.catalog.impl import NO_RNG
from fantosoc.catalog.keywords import Select, count, selection
from fantosoc.catalog.selection import Selection
from fantosoc.catalog.variant import Variant
from fantosoc.errors import BadInput, unknown_name
from fantosoc.lab import Lab, simulating
from fantosoc.leakage.power import batches, device, export, findings, window
from fantosoc.leakage.power.campaign import Campaign, TTest
from fantosoc.leakage.power.model import CAVEAT, MODELS
from fantosoc.leakage.power.pool import Pool, open_pool
from fantosoc.leakage.power.result import Coverage, PowerResult
from fantosoc.leakage.result import Verdict
from fantosoc.report.document import as_rows
from fantosoc.support import cache, files
from fantosoc.support.parallel import parallel_map
from fantosoc.support.progress import Progress

FEWEST_TRACES, MOST_TRACES = 100, 100_000_000
MOST_BYTES = 4096
MOST_PAIRED_SAMPLES = 1536
# A product of two weights misses a fixed word with half its bits set, so one value is not enough.
SECOND_ORDER_FIXED_VALUES = 4
_PILOT_TRACES = 200


@dataclass(frozen=True)
class Settings:
    model: str = "value"
    order: int = 1
    traces: int = 10_000  # of both classes together
    masks: bool = True
    rounds: int | None = 1  # None for all
    message_bytes: int | None = None  # None for one block
    seed: int = 1


def select(lab: Lab, selection: Selection) -> list[Variant]:
    """Unless told otherwise: one operation, of the masked implementations if there are any."""
    variants = lab.select(selection)
    if not selection.impls:
        variants = [variant for variant in variants if variant.impl.rng != NO_RNG] or variants
    first: dict[object, Variant] = {}
    for variant in variants:
        mode = variant.operation.mode if selection.modes else ""
        direction = variant.operation.name if selection.directions else ""
        first.setdefault((variant.system, variant.impl, mode, direction), variant)
    return list(first.values())


def _refuse_bad_request(variants: Sequence[Variant], settings: Settings) -> None:
    if settings.model not in MODELS:
        raise unknown_name("model", settings.model, MODELS)
    if settings.order not in (1, 2):
        raise BadInput("--order must be 1 or 2.")
    if not FEWEST_TRACES <= settings.traces <= MOST_TRACES:
        raise BadInput(f"--traces must be from {FEWEST_TRACES} to {MOST_TRACES:,}.")
    for variant in variants:
        block = variant.cipher.block_bytes
        length = settings.message_bytes or block
        if length % block or length > MOST_BYTES:
            raise BadInput(f"--bytes must be a multiple of {block}, up to {MOST_BYTES:,}.")


def _paired(experiment: batches.Experiment, pool: Pool) -> batches.Experiment:
    """Pairs are many, so samples that never vary or that repeat another are left out."""
    pilot = batches.plan(0, 2, 0, _PILOT_TRACES)
    (samples,) = pool.in_order(functools.partial(batches.record, experiment), pilot)
    varying = experiment.columns[np.ptp(samples, axis=0)[experiment.columns] > 0]
    distinct = np.unique(samples[:, varying], axis=1, return_index=True)[1]
    return replace(
        experiment, columns=varying[np.sort(distinct)] if varying.size else experiment.columns[:1]
    )


def _decide(experiment: batches.Experiment, pool: Pool, traces: int, label: str) -> list[TTest]:
    """A verdict for each fixed value, up to the first that leaks."""
    setup = replace(experiment.setup, library=b"")
    choices = repr((replace(experiment, setup=setup), experiment.columns.tolist(), traces))
    key = cache.digest([experiment.setup.library, choices, Path(__file__).parent])
    folder = cache.cache_root() / "power" / key
    run = functools.partial(pool.in_order, functools.partial(batches.summarise, experiment))
    verdicts: list[TTest] = []
    with cache.locked(folder.with_suffix(".lock")), Progress(label) as progress:
        for value in range(1 if experiment.order == 1 else SECOND_ORDER_FIXED_VALUES):
            verdicts.append(Campaign(run, value, folder / str(value), progress.show).decide(traces))
            if verdicts[-1].leaks:
                break
        shutil.rmtree(folder)
    return verdicts


def _examine(
    lab: Lab, variant: Variant, settings: Settings, pool: Pool, to: str | None
) -> PowerResult:
    length = settings.message_bytes or variant.cipher.block_bytes
    ready = device.prepare(
        lab, variant, MODELS[settings.model], settings.masks, length, settings.seed
    )
    span = window.find(ready, settings.rounds)
    columns = np.flatnonzero(span.counted)
    experiment = batches.Experiment(
        ready.setup, settings.seed, ready.input_bytes, span.cycles, settings.order, columns
    )
    samples = len(columns)
    if settings.order == 2:
        experiment = _paired(experiment, pool)
        samples, experiment = (
            len(experiment.columns),
            replace(experiment, columns=experiment.columns[:MOST_PAIRED_SAMPLES]),
        )
    verdicts = _decide(experiment, pool, settings.traces, f"Traces of {variant}")
    if to:
        export.write(to, pool, experiment, span, settings.traces)

    worst = max(verdicts, key=lambda verdict: (verdict.leaks, np.abs(verdict.t).max()))
    by_sample = np.abs(worst.t).reshape(len(experiment.columns), -1).max(axis=1)
    by_cycle = np.zeros(span.cycles)
    np.maximum.at(by_cycle, experiment.columns // len(span.signals), by_sample)
    toolchain = lab.compiler(variant.system).toolchain
    verdict = Verdict(worst.leaks or (None if len(experiment.columns) < samples else False))
    coverage = (span.rounds, span.cycles, span.instructions, samples, len(experiment.columns))
    return PowerResult(
        *(variant, "power", settings.seed, ready.cflags, "simulation", verdict, worst.traces),
        *(
            settings.model,
            settings.order,
            settings.masks and variant.impl.shares > 1,
            length,
            CAVEAT,
        ),
        *(round(float(by_sample.max()), 2), worst.second_set, len(verdicts)),
        window=Coverage(ready.marked, *coverage),
        findings=findings.name(ready, toolchain, span, experiment.columns, worst.confirmed),
        t_by_cycle=by_cycle.round(2).tolist(),
        t_by_traces=[[traces, round(peak, 2)] for traces, peak in worst.history.items()],
    )


def examine(
    lab: Lab,
    variants: Sequence[Variant],
    settings: Settings,
    *,
    scheduler: str | None = None,
    export_to: str | None = None,
) -> list[PowerResult]:
    """A variant is inconclusive if only a part of its window was tested."""
    lab.require_traces(variants, "has no RTL to probe")
    _refuse_bad_request(variants, settings)
    if export_to:
        if len(variants) > 1:
            raise BadInput("--export takes one implementation on one CPU; narrow the selection.")
        files.check_writable(export_to)
    with open_pool(scheduler) as pool:
        lab.prepare(variants, device.JOB, targets=False)
        socs = list(dict.fromkeys(device.probed_soc(lab, variant) for variant in variants))
        parallel_map(device.library_for, socs, "Building")
        return [_examine(lab, variant, settings, pool, export_to) for variant in variants]


def power_tests(
    *,
    lab: Lab | None = None,
    model: str = Settings.model,
    order: int = Settings.order,
    traces: int = Settings.traces,
    masks: bool = Settings.masks,
    rounds: int | None = Settings.rounds,
    bytes: int | None = None,
    seed: int = Settings.seed,
    scheduler: str | None = None,
    export: str | Path | None = None,
    **keywords: Unpack[Select],
) -> list[PowerResult]:
    """The rows of `fantosoc leak power`. `rounds=None` records all."""
    lab = simulating(lab, "the power test")
    rounds = None if rounds is None else count("rounds", rounds)
    length = None if bytes is None else count("bytes", bytes)
    settings = Settings(model, order, count("traces", traces), masks, rounds, length, seed)
    variants = select(lab, selection(lab.catalog, keywords))
    return examine(lab, variants, settings, scheduler=scheduler, export_to=str(export or ""))


leak_power = as_rows(power_tests)
