"""Tests whether the modelled power of a call depends on its input or on its key."""

import collections
import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from fantosoc.catalog.impl import NO_RNG
from fantosoc.catalog.keywords import Names, Select, count, selection, several
from fantosoc.catalog.selection import Selection
from fantosoc.catalog.variant import Variant
from fantosoc.commands.leakage.power import device, export, lengths, libraries, obligations
from fantosoc.commands.leakage.power.arguments import message_bytes
from fantosoc.commands.leakage.power.campaign import TTest
from fantosoc.commands.leakage.power.device import DeviceUnderTest
from fantosoc.commands.leakage.power.evaluation import PowerEvaluation, Tests, leaks
from fantosoc.commands.leakage.power.judgement import Decided, judge, merge
from fantosoc.commands.leakage.power.pool import Pool, open_pool
from fantosoc.commands.leakage.power.result import PowerResult
from fantosoc.commands.leakage.power.settings import MAX_CYCLES, MIN_TRACES, PowerSettings
from fantosoc.commands.leakage.power.source import source_for
from fantosoc.errors import BadInput
from fantosoc.firmware.runner import POWER_JOB
from fantosoc.lab import Lab, simulating
from fantosoc.report.coverage import Obligation, Status, Verdict
from fantosoc.report.document import as_rows
from fantosoc.support import files
from fantosoc.support.parallel import parallel_map
from fantosoc.support.progress import notice

_CONTROL_TRACES, _CONTROL_START_CYCLES = 2000, (1500, 20_000, MAX_CYCLES)
# A test that stopped at its first strong leak would list few of the weaker ones.
_FIRST_LOOK = 1000
_UNMARKED_START_CYCLES = 10_000


def select(lab: Lab, selection: Selection) -> list[Variant]:
    """Select by default the masked implementations, if a function has any."""
    variants = lab.select(selection)
    masked = {variant.impl.function for variant in variants if variant.impl.rng != NO_RNG}
    return [
        variant
        for variant in variants
        if selection.impls or variant.impl.rng != NO_RNG or variant.impl.function not in masked
    ]


def _evaluation(
    device: DeviceUnderTest, settings: PowerSettings, pool: Pool, what: str
) -> PowerEvaluation:
    evaluation = PowerEvaluation(device, settings, pool)
    if reason := evaluation.source.why_simulated:
        notice(f"Simulating each {what} of {device.variant}, which is slow: {reason}.")
    return evaluation


def _decide(
    prepared: DeviceUnderTest, settings: PowerSettings, pool: Pool
) -> tuple[PowerEvaluation, Decided]:
    """Run the tests. Code with no marks mostly leaks at once, so its start may be tried first.

    That is done for a long call, and for constant-time code that branches on a public verdict.
    """
    cycles = min(_UNMARKED_START_CYCLES, prepared.call_cycles // 2)
    is_constant_time = prepared.variant.impl.constant_time == "yes"
    if not prepared.marked and (
        cycles == _UNMARKED_START_CYCLES
        or (is_constant_time and source_for(prepared.setup).why_simulated)
    ):
        start = replace(prepared, setup=replace(prepared.setup, max_cycles=cycles))
        evaluation = _evaluation(start, replace(settings, traces=MIN_TRACES), pool, "trace")
        if leaks((decided := evaluation.decide(MIN_TRACES, "Traces"))[-1][1]):
            return evaluation, decided
    evaluation = _evaluation(prepared, settings, pool, "trace")
    hurry = evaluation.source.why_simulated and not (settings.masks and prepared.marked)
    return evaluation, evaluation.decide(MIN_TRACES if hurry else _FIRST_LOOK, "Traces")


def _controls(call: lengths.ChosenCall, settings: PowerSettings, pool: Pool) -> Tests:
    """Run the tests of a call at first order, with every mask zero, until they all leak."""
    unmasked = replace(settings, masks=False, order=1, traces=_CONTROL_TRACES)
    control = call.device.without_masks()
    # A start is counted from the first mark, though a unit may be sampled from long before it.
    marks = control.setup.marks._replace(unit_starts=())
    cold = replace(control.setup, is_warm=False, marks=marks)
    starts = (replace(control, setup=replace(cold, max_cycles=n)) for n in _CONTROL_START_CYCLES)
    leaking: dict[str, TTest] = {}
    for part in (*starts, *call._replace(device=control).in_parts()):  # a start mostly suffices
        evaluation = _evaluation(part, unmasked, pool, "control trace")
        ((_, tests),) = evaluation.decide(MIN_TRACES, "Control traces")
        leaking |= {name: test for name, test in tests.items() if test.verdict is Verdict.LEAK}
        has_more = part.setup.part or evaluation.source.window.cut_short
        if len(leaking) == len(tests) or not has_more:
            break
    return {**tests, **leaking}


def _export(to: str, evaluation: PowerEvaluation, tests: Tests, pool: Pool) -> None:
    varied, first = next(iter(tests.items()))
    traces = evaluation.settings.traces or min(evaluation.traces, export.DEFAULT_TRACES)
    layout, window = evaluation.device.layout, evaluation.source.window
    export.write(to, pool, evaluation.experiment(varied), layout, window, first.strongest, traces)


def _examine(
    lab: Lab, variant: Variant, settings: PowerSettings, pool: Pool, to: str | None
) -> PowerResult:
    """Test each call in turn, until one leaks."""
    calls, coverage = lengths.choose(lab, variant, settings)
    first, parts = calls[0].device, sum(len(call.in_parts()) for call in calls if call.is_sampled)
    settings = replace(settings, seconds=settings.seconds / parts)
    toolchain = lab.compiler(variant.system).toolchain
    is_masked = settings.masks and first.takes_masks
    controls = _controls(calls[0], settings, pool) if is_masked else {}
    rows: list[PowerResult] = []
    untested: list[Obligation] = []
    outside: list[Obligation] = []
    for call in calls:
        source = None
        for prepared in call.in_parts() if call.is_sampled else ():
            if rows and rows[-1].verdict is Verdict.LEAK:
                what = f"the window{obligations.on_length(prepared)}"
                untested.append(Obligation(what, Status.OPEN, "Mend the leak, and run again."))
                continue
            evaluation, decided = _decide(prepared, settings, pool)
            if to and not rows:
                _export(to, evaluation, decided[0][1], pool)
            controls, source = controls or decided[0][1], evaluation.source
            rows.append(judge(lab, evaluation, decided, controls))
        if rows[-1].verdict is not Verdict.LEAK:
            outside += obligations.of_outside(call.device, source, toolchain)
    coverage += [obligations.of_control(first, controls), *untested, *outside]
    row = merge(variant, rows, [*coverage, *obligations.of_manifest(first, settings)])
    return replace(row, claim=obligations.claim(first, settings, row.verdict))


def examine(
    lab: Lab,
    variants: Sequence[Variant],
    settings: PowerSettings,
    *,
    scheduler: str | None = None,
    export_to: str | None = None,
) -> list[PowerResult]:
    lab.require_traces(variants, "has no RTL to probe")
    for variant in variants:
        message_bytes(variant, settings)
    operations = collections.Counter((variant.system, variant.impl) for variant in variants)
    if export_to:
        if len(operations) > 1:
            raise BadInput("--export takes one implementation on one CPU; narrow the selection.")
        files.check_writable(export_to)
    with open_pool(scheduler) as pool:
        lab.prepare(variants, POWER_JOB, targets=False)
        socs = list(dict.fromkeys(device.probed_soc(lab, variant) for variant in variants))
        builds: list[Callable[[], object]] = [
            functools.partial(libraries.probed_simulator, soc) for soc in socs
        ]
        parallel_map(lambda build: build(), [*builds, libraries.replay_library], "Building")
        rows: list[PowerResult] = []
        for variant in variants:
            seconds = settings.seconds / operations[variant.system, variant.impl]
            own = replace(settings, seconds=seconds)
            rows.append(_examine(lab, variant, own, pool, None if rows else export_to))
        return rows


def power_tests(
    *,
    lab: Lab | None = None,
    model: str = PowerSettings.model,
    order: int | None = None,
    traces: int | None = None,
    seconds: int | None = None,
    masks: bool = PowerSettings.masks,
    rounds: int | None = PowerSettings.rounds,
    vary: Names = None,
    bytes: int | None = None,
    seed: int = PowerSettings.seed,
    scheduler: str | None = None,
    export: str | Path | None = None,
    **keywords: Unpack[Select],
) -> list[PowerResult]:
    """Return the rows of `fantosoc leak power`. `rounds=None` records all."""
    lab = simulating(lab, "the power test")
    if traces is not None and seconds is not None:
        raise BadInput("give --traces or --seconds, not both.")
    chosen = selection(lab.catalog, keywords)
    flags = {"mode": chosen.modes, "direction": chosen.directions, "operation": chosen.operations}
    settings = PowerSettings(
        model=model,
        order=order,
        traces=None if traces is None else count("traces", traces),
        masks=masks,
        rounds=None if rounds is None else count("rounds", rounds),
        message_bytes=None if bytes is None else count("bytes", bytes),
        seed=seed,
        vary=tuple(several(vary)),
        seconds=PowerSettings.seconds if seconds is None else count("seconds", seconds),
        selection_flags=tuple(f"--{flag} {name}" for flag in flags for name in flags[flag]),
    )
    variants = select(lab, chosen)
    return examine(lab, variants, settings, scheduler=scheduler, export_to=str(export or ""))


leak_power = as_rows(power_tests)
