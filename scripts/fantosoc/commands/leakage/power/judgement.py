"""Turns the campaigns of a variant's calls, and their controls, into one row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fantosoc.catalog.variant import Variant
from fantosoc.commands.leakage.power import findings, obligations
from fantosoc.commands.leakage.power.batches import FIXED_VALUES
from fantosoc.commands.leakage.power.campaign import TTest
from fantosoc.commands.leakage.power.evaluation import PowerEvaluation, Statistics, Tests
from fantosoc.commands.leakage.power.model import CAVEAT
from fantosoc.commands.leakage.power.result import (
    CampaignSummary,
    Peak,
    PowerResult,
    TestSummary,
    WindowSummary,
)
from fantosoc.lab import Lab
from fantosoc.report.coverage import Obligation, Status, Verdict

Decided = Sequence[tuple[Statistics, Tests]]  # by order


def _severity(verdict: Verdict) -> int:
    return [Verdict.CLEAN, Verdict.INCONCLUSIVE, Verdict.LEAK].index(verdict)


def _worst(tests: Sequence[TTest]) -> TTest:
    return max(tests, key=lambda test: (_severity(test.verdict), test.t.max()))


def _summary(test: TTest) -> CampaignSummary:
    return CampaignSummary(test.verdict, test.traces, round(float(test.t.max()), 2))


def _t_by_cycle(evaluation: PowerEvaluation, decided: Decided) -> list[float]:
    source, by_sample = evaluation.source, []
    for (_, columns, products, *_), tests in decided:
        t = np.max([test.t for test in tests.values()], axis=(0, 1)).astype(float)
        if products:
            t, of_products = np.zeros(len(columns)), t
            for members in products.tuples.T:
                np.maximum.at(t, members, of_products)
        by_sample.append(np.append(t, 0)[source.representative_of(columns)])
    by_cycle = np.max(by_sample, axis=0).reshape(source.window.cycles, -1).max(axis=1)
    return list(by_cycle.round(2).tolist())


def _window_summary(evaluation: PowerEvaluation) -> WindowSummary:
    device, window = evaluation.device, evaluation.source.window
    return WindowSummary(
        marked=device.marked,
        openings=window.openings,
        rounds=window.rounds,
        all_rounds=window.finished,
        cut_short=window.cut_short,
        steady=window.steady,
        cycles=window.marked_cycles,
        call_cycles=device.call_cycles,
        instructions=window.marked_instructions,
        samples=int(window.counted.sum()),
        samples_tested=int(window.counted.sum()),
    )


def _repeating_flags(evaluation: PowerEvaluation) -> str:
    operation = evaluation.device.variant.operation
    flags = dict(list(operation.fields().items())[1:]) | operation.settings()
    flags |= {"bytes": evaluation.device.message_bytes, "traces": evaluation.traces}
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in flags.items() if value)


def judge(lab: Lab, evaluation: PowerEvaluation, decided: Decided, controls: Tests) -> PowerResult:
    """Return the row of one call's window."""
    device, settings = evaluation.device, evaluation.settings
    impl, held = device.variant.impl, device.setup.system.units
    every_test = [test for _, tests in decided for test in tests.values()]
    by_name = {name: _worst([tests[name] for _, tests in decided]) for name in controls}
    worst, coverage = _worst(every_test), list(obligations.of_window(evaluation, decided))
    toolchain = lab.compiler(device.variant.system).toolchain
    absent = [unit for unit in lab.known_units if unit not in held]
    confirmed: list[Peak] = []
    unresolved: list[Peak] = []
    for statistics, tests in decided:
        where = (device, toolchain, evaluation.source, statistics)
        confirmed += findings.locate(*where, {name: tests[name].confirmed for name in tests})
        unresolved += findings.locate(*where, {name: tests[name].unresolved for name in tests})
    return PowerResult(
        variant=device.variant,
        test="power",
        seed=settings.seed,
        cflags=device.cflags,
        source="simulation",
        verdict=Verdict.of(coverage),
        traces=worst.traces,
        model=settings.model,
        order=settings.highest_order(impl),
        masks=settings.masks and device.takes_masks and impl.shares > 1,
        bytes=device.message_bytes,
        lengths=[device.message_bytes],
        varied=list(by_name),
        key_shared=impl.key_shared,
        caveat=CAVEAT,
        max_t=_summary(worst).max_t,
        threshold=worst.threshold,
        resolution=float(f"{max(test.resolution[0].max() for test in decided[0][1].values()):.2g}"),
        second_set=any(test.peaks for test in every_test),
        fixed_values=FIXED_VALUES,
        total_traces=sum(test.recorded for test in every_test),
        repeat=[_repeating_flags(evaluation)],
        tests=[
            TestSummary(
                name, device.arguments[name], _summary(test), test.peaks, _summary(controls[name])
            )
            for name, test in by_name.items()
        ],
        coverage=coverage,
        window=_window_summary(evaluation),
        units=[unit.name for unit in held],
        idle_units=[unit.name for unit in held if unit not in impl.units],
        absent_units=[unit.name for unit in absent if not unit.latency],
        simulated_because=evaluation.source.why_simulated,
        findings=confirmed,
        unresolved=unresolved,
        t_by_cycle=_t_by_cycle(evaluation, decided),
        t_by_traces=[[traces, round(peak, 2)] for traces, peak in worst.history.items()],
    )


def merge(
    variant: Variant, calls: Sequence[PowerResult], more: Sequence[Obligation]
) -> PowerResult:
    """Return the row of the first call with the worst verdict, with the obligations of all."""
    coverage = list(dict.fromkeys([*(part for call in calls for part in call.coverage), *more]))
    verdict = Verdict.of(coverage)
    still_open = [part.detail for part in coverage if part.status is Status.OPEN]
    return replace(
        max(calls, key=lambda call: _severity(call.verdict)),
        variant=variant,
        verdict=verdict,
        coverage=coverage,
        inconclusive_because=still_open if verdict is Verdict.INCONCLUSIVE else [],
        lengths=list(dict.fromkeys(call.bytes for call in calls)),
        repeat=list(dict.fromkeys(flags for call in calls for flags in call.repeat)),
        total_traces=sum(call.total_traces for call in calls),
    )
