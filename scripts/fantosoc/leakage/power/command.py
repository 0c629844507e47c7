"""Tests whether the modelled power of a call depends on the block that enters the cipher."""

import functools
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fantosoc.catalog.entries import NO_RNG
from fantosoc.catalog.selection import Selection
from fantosoc.catalog.variant import Variant
from fantosoc.errors import BadInput, unknown_name
from fantosoc.lab import Lab
from fantosoc.leakage.power import batches
from fantosoc.leakage.power import export
from fantosoc.leakage.power import findings
from fantosoc.leakage.power import signals
from fantosoc.leakage.power import device
from fantosoc.leakage.power import window
from fantosoc.leakage.power.campaign import Campaign, Verdict
from fantosoc.leakage.power.pool import Pool, open_pool
from fantosoc.report.document import Row
from fantosoc.cpus import OPEN_CPUS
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
    first: dict[Variant, Variant] = {}
    for variant in variants:
        mode = variant.mode if selection.modes else ""
        direction = variant.direction if selection.directions else ""
        first.setdefault(replace(variant, mode=mode, direction=direction), variant)
    return list(first.values())


def _refuse_bad_request(variants: Sequence[Variant], settings: Settings) -> None:
    if settings.model not in signals.MODELS:
        raise unknown_name("model", settings.model, signals.MODELS)
    if settings.order not in (1, 2):
        raise BadInput("--order must be 1 or 2.")
    if not FEWEST_TRACES <= settings.traces <= MOST_TRACES:
        raise BadInput(f"--traces must be from {FEWEST_TRACES} to {MOST_TRACES:,}.")
    for variant in variants:
        if variant.cpu not in OPEN_CPUS:
            raise BadInput(
                f"{variant.cpu} has no RTL to probe; use --cpu {' or '.join(OPEN_CPUS)}."
            )
        block = variant.cipher.block_bytes
        length = settings.message_bytes or block
        if length % block or length > MOST_BYTES:
            raise BadInput(f"--bytes must be a multiple of {block}, up to {MOST_BYTES:,}.")


def _paired(job: batches.Job, pool: Pool) -> batches.Job:
    """Pairs are many, so samples that never vary or that repeat another are left out."""
    pilot = batches.plan(0, 2, 0, _PILOT_TRACES)
    (samples,) = pool.in_order(functools.partial(batches.record, job), pilot)
    varying = job.columns[np.ptp(samples, axis=0)[job.columns] > 0]
    distinct = np.unique(samples[:, varying], axis=1, return_index=True)[1]
    return replace(job, columns=varying[np.sort(distinct)] if varying.size else job.columns[:1])


def _decide(job: batches.Job, pool: Pool, traces: int, label: str) -> list[Verdict]:
    """A verdict for each fixed value, up to the first that leaks."""
    setup = replace(job.setup, library=b"")
    choices = repr((replace(job, setup=setup), job.columns.tolist(), traces))
    key = cache.digest([job.setup.library, choices, Path(__file__).parent])
    folder = cache.cache_root() / "power" / key
    run = functools.partial(pool.in_order, functools.partial(batches.summarise, job))
    verdicts: list[Verdict] = []
    with cache.locked(folder.with_suffix(".lock")), Progress(label) as progress:
        for value in range(1 if job.order == 1 else SECOND_ORDER_FIXED_VALUES):
            verdicts.append(Campaign(run, value, folder / str(value), progress.show).decide(traces))
            if verdicts[-1].leaks:
                break
        shutil.rmtree(folder)
    return verdicts


def _examine(lab: Lab, variant: Variant, settings: Settings, pool: Pool, to: str | None) -> Row:
    length = settings.message_bytes or variant.cipher.block_bytes
    ready = device.prepare(lab, variant, settings.model, settings.masks, length, settings.seed)
    span = window.find(ready, settings.rounds)
    columns = np.flatnonzero(span.counted)
    job = batches.Job(
        ready.setup, settings.seed, ready.input_bytes, span.cycles, settings.order, columns
    )
    samples = len(columns)
    if settings.order == 2:
        job = _paired(job, pool)
        samples, job = len(job.columns), replace(job, columns=job.columns[:MOST_PAIRED_SAMPLES])
    verdicts = _decide(job, pool, settings.traces, f"Traces of {variant}")
    if to:
        export.write(to, pool, job, span, settings.traces)

    worst = max(verdicts, key=lambda verdict: (verdict.leaks, np.abs(verdict.t).max()))
    by_sample = np.abs(worst.t).reshape(len(job.columns), -1).max(axis=1)
    by_cycle = np.zeros(span.cycles)
    np.maximum.at(by_cycle, job.columns // len(span.signals), by_sample)
    toolchain = lab.compiler(variant.cpu, variant.cache).toolchain
    return {
        **variant.fields(),
        "test": "power",
        "seed": settings.seed,
        "model": settings.model,
        "order": settings.order,
        "masks": settings.masks and variant.impl.shares > 1,
        "bytes": length,
        "cflags": ready.cflags,
        "source": "simulation",
        "caveat": signals.CAVEAT,
        "leaks": worst.leaks or (None if len(job.columns) < samples else False),
        "traces": worst.traces,
        "max_t": round(float(by_sample.max()), 2),
        "second_set": worst.second_set,
        "fixed_values": len(verdicts),
        "window": {
            "marked": ready.marked,
            "rounds": span.rounds,
            "cycles": span.cycles,
            "instructions": span.instructions,
            "samples": samples,
            "samples_tested": len(job.columns),
        },
        "findings": findings.name(ready, toolchain, span, job.columns, worst.confirmed),
        "t_by_cycle": by_cycle.round(2).tolist(),
        "t_by_traces": [[count, round(peak, 2)] for count, peak in worst.history.items()],
    }


def examine(
    lab: Lab,
    variants: Sequence[Variant],
    settings: Settings,
    *,
    scheduler: str | None = None,
    export_to: str | None = None,
) -> list[Row]:
    """A row for each variant, whose `leaks` is None if only a part of the window was tested."""
    _refuse_bad_request(variants, settings)
    if export_to:
        if len(variants) > 1:
            raise BadInput("--export takes one implementation on one CPU; narrow the selection.")
        files.check_writable(export_to)
    with open_pool(scheduler) as pool:
        parallel_map(lambda variant: lab.runner(variant, device.JOB), variants, "Building")
        socs = list(dict.fromkeys(device.probed_soc(lab, variant) for variant in variants))
        parallel_map(device.library_for, socs, "Building")
        return [_examine(lab, variant, settings, pool, export_to) for variant in variants]
