"""Chooses the calls of one operation: the timing test's lengths that reach new code."""

import contextlib
import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fantosoc.catalog.impl import Impl
from fantosoc.catalog.variant import Variant
from fantosoc.commands.leakage.power import device, window
from fantosoc.commands.leakage.power.device import DeviceUnderTest
from fantosoc.commands.leakage.power.scope import InstructionLog, Part, Setup
from fantosoc.commands.leakage.power.settings import (
    MAX_BYTES,
    MAX_CALL_CYCLES,
    MAX_CYCLES,
    PowerSettings,
)
from fantosoc.errors import CheckFailed, DoesNotFit, ProgramFault
from fantosoc.functions.cases import Priority
from fantosoc.lab import Lab
from fantosoc.report.coverage import Obligation, Status

_MAX_LAST_RESORT_CYCLES = 1_000_000
_GAP_WEIGHT = 1 / 8
_SEVERAL_BATCHES, _SHORT_CALLS = 1.75, 4  # times as long as the first
# Neither the path of these functions nor that of their callers follows what they compute.
_GENERATED_KERNEL, _DRBG_KERNEL = "run_circuit", "sha256_compress"


class _Trial(NamedTuple):
    """Describes a call that was run only to see which code it reaches."""

    variant: Variant
    length: int
    cycles: int
    steps: set[int]  # from each instruction to the next, as two addresses in one number
    window_steps: set[int]
    is_sampled: bool = True


class ChosenCall(NamedTuple):
    device: DeviceUnderTest
    parts: tuple[Part, ...] = ()  # of a long window, each of which the replay can hold
    is_sampled: bool = True  # if not, it is only examined outside the window

    def in_parts(self) -> list[DeviceUnderTest]:
        setups = (replace(self.device.setup, part=part) for part in self.parts or [None])
        return [replace(self.device, setup=setup) for setup in setups]


def _parts(setup: Setup, log: InstructionLog) -> tuple[Part, ...]:
    """Cut a long window into parts. The gaps between its stretches count for a little."""
    marks = setup.marks
    inside = window.instructions_inside(marks, log.addresses, setup.rounds)
    first = int(np.argmax(np.isin(log.addresses, marks.opens + marks.unit_starts)))
    call_cycles = int(log.cycles[-1] - log.cycles[first])
    if not (inside.any() and setup.max_cycles <= call_cycles <= MAX_CALL_CYCLES):
        return ()
    end = len(inside) - 1 if marks.unit_starts else int(np.flatnonzero(inside)[-1]) + 1
    cycles = log.cycles[first : end + 1].astype(int) - int(log.cycles[first])
    is_sampled = inside[first:end] | bool(marks.unit_starts)
    work = np.cumsum(np.diff(cycles) * np.where(is_sampled, 1, _GAP_WEIGHT))
    bounds = np.linspace(0, work[-1], math.ceil(work[-1] / setup.max_cycles), endpoint=False)
    sampled = np.flatnonzero(is_sampled)
    starts = np.unique(sampled[np.searchsorted(work[sampled], bounds, "right")]).tolist()
    return tuple(
        Part(int(cycles[start]), int(cycles[stop]), start > 0 and bool(inside[first + start - 1]))
        for start, stop in itertools.pairwise([*starts, end - first])
    )


def _unit_starts(prepared: DeviceUnderTest) -> tuple[int, ...]:
    """Return the instructions of the stateful units that the window uses."""
    setup, path = prepared.setup, prepared.log.addresses
    units = zip(setup.system.units, setup.unit_instructions, strict=True)
    if not (stateful := [own for unit, own in units if unit.stateful and unit.latency]):
        return ()
    used = path[window.instructions_inside(setup.marks, path) & _is_entered(prepared)]
    return tuple(address for own in stateful if np.isin(own, used).any() for address in own)


def _is_entered(prepared: DeviceUnderTest) -> window.Flags:
    entry = prepared.elf.symbols[prepared.variant.entry_point]
    return np.logical_or.accumulate(prepared.log.addresses == entry)


def _chosen(prepared: DeviceUnderTest, is_sampled: bool = True) -> ChosenCall:
    """Have the window's stateful units sampled throughout the call, and a long one cut up."""
    setup = prepared.setup
    if prepared.marked and not setup.rounds:
        setup = replace(setup, marks=setup.marks._replace(unit_starts=_unit_starts(prepared)))
    is_cut = is_sampled and prepared.marked and prepared.variant.impl.constant_time == "yes"
    parts = _parts(setup, prepared.log) if is_cut else ()
    return ChosenCall(replace(prepared, setup=setup), parts, is_sampled)


def _trial(prepared: DeviceUnderTest) -> _Trial:
    path = prepared.log.addresses
    is_sampled = window.instructions_inside(prepared.setup.marks, path)
    if _unit_starts(prepared):
        is_sampled |= _is_entered(prepared)
    steps = path[:-1].astype(int) << 32 | path[1:]
    taken, sampled = ({*np.unique(some).tolist()} for some in (steps, steps[is_sampled[:-1]]))
    return _Trial(prepared.variant, prepared.message_bytes, prepared.call_cycles, taken, sampled)


def _is_foreign(impl: Impl) -> bool:
    return impl.folder is not None and not impl.is_generated


def _skipped_in_trials(first: DeviceUnderTest) -> str:
    """Name the function that takes nearly all the time, if it is the same at every length."""
    impl = first.variant.impl
    if impl.is_generated and first.call_cycles > MAX_CYCLES:
        return _GENERATED_KERNEL
    return _DRBG_KERNEL if impl.rng == "drbg" and not _is_foreign(impl) else ""


def _others_reach(call: _Trial, calls: list[_Trial]) -> bool:
    others = [rest for rest in calls if rest is not call and rest.is_sampled >= call.is_sampled]
    steps = set().union(*(other.steps for other in others))
    window_steps = set().union(*(other.window_steps for other in others))
    return call.steps <= steps and call.window_steps <= window_steps


def _needed(calls: list[_Trial], short_cycles: float) -> list[_Trial]:
    """Drop the calls that add nothing. Leave a long one unsampled if its window adds nothing."""
    chosen, reached = calls[:1], set(calls[0].window_steps)
    for call in calls[1:]:
        is_cheap = call.cycles <= short_cycles and bool(call.window_steps)
        chosen.append(call._replace(is_sampled=is_cheap or not call.window_steps <= reached))
        reached |= call.window_steps
    for call in chosen[1:]:
        if _others_reach(call, chosen):
            chosen.remove(call)
    return chosen


def _candidates(lab: Lab, variant: Variant, seed: int) -> dict[tuple[int, int], bool]:
    """Return sizes of the message and the associated data, each with whether it is required."""
    impl, operation, found = variant.impl, variant.operation, {}
    reference, is_users = lab.reference(variant), impl.folder is not None
    for case in operation.timing_cases(random.Random(seed), reference, impl.batch_blocks, is_users):
        length = case.length if case.length <= MAX_BYTES else operation.usable_length(MAX_BYTES - 1)
        own_ad = len(case.inputs.get(variant.call.associated_data, b""))
        ad_bytes = operation.settings().get("ad_bytes") or own_ad
        if length:
            found[length, ad_bytes] = case.priority is not Priority.LAST_RESORT
    return dict(sorted(found.items()))


def _expected_cycles(tried: dict[int, int], length: int) -> float:
    """Go on from the two longest calls, since a batch of blocks may take as long as one."""
    (shorter, fewer), (longest, cycles) = [(0, 0), *sorted(tried.items())][-2:]
    return cycles + (length - longest) * max(0, cycles - fewer) / max(1, longest - shorter)


def _check_length(cycles: float, limit: int, length: int) -> None:
    if cycles > limit:
        raise DoesNotFit(f"It would take long; test it with --bytes {length}.")


@contextlib.contextmanager
def _left_open(length: int, obligations: list[Obligation]) -> Iterator[None]:
    try:
        yield
    except (CheckFailed, DoesNotFit, ProgramFault) as problem:
        obligations.append(Obligation(f"{length:,} bytes", Status.OPEN, str(problem)))


def choose(
    lab: Lab, variant: Variant, settings: PowerSettings
) -> tuple[list[ChosenCall], list[Obligation]]:
    """Return the calls to test, the default length first, and what they leave open."""
    first = device.prepare(lab, variant, settings)
    if not (first.takes_masks and settings.masks):  # it must leak, at any length
        return [ChosenCall(first)], []
    calls, skipped = [_chosen(first)], _skipped_in_trials(first)
    if settings.message_bytes or settings.rounds or not variant.operation.has_message:
        return calls, []

    def prepare(own: Variant, length: int, is_sampled: bool, skipped: str) -> DeviceUnderTest:
        is_warm = is_sampled or _is_foreign(variant.impl)  # whose output is then checked
        return device.prepare(lab, own, replace(settings, message_bytes=length), is_warm, skipped)

    trials = [base := _trial(prepare(variant, first.message_bytes, False, skipped))]
    tried, obligations = {base.length: base.cycles}, list[Obligation]()
    for (length, ad_bytes), required in _candidates(lab, variant, settings.seed).items():
        operation = variant.operation
        if ad_bytes:
            operation = operation.function.operation(operation.name, ad_bytes)
        if (length, operation) == (base.length, variant.operation):
            continue
        with _left_open(length, obligations if required else []):
            limit = MAX_CALL_CYCLES if required else _MAX_LAST_RESORT_CYCLES
            _check_length(_expected_cycles(tried, length), limit, length)
            trial = _trial(prepare(replace(variant, operation=operation), length, False, skipped))
            tried[length] = trial.cycles
            if not _others_reach(trial, trials):
                trials.append(trial)
            # In ECB, generated code has one loop over its batches, and nothing else for a length.
            is_plain = variant.impl.is_generated and operation.mode == "ecb"
            if is_plain and trial.cycles > _SEVERAL_BATCHES * base.cycles:
                break
    scale = first.call_cycles / base.cycles
    for trial in _needed(trials, min(_SHORT_CALLS * base.cycles, MAX_CYCLES / scale))[1:]:
        with _left_open(trial.length, obligations):
            # The first call covers a generated kernel, which knows nothing of the length.
            is_whole = trial.is_sampled or skipped != _GENERATED_KERNEL
            cycles = trial.cycles * (scale if is_whole else 1)
            _check_length(cycles, MAX_CALL_CYCLES, trial.length)
            left_out = "" if is_whole else skipped
            prepared = prepare(trial.variant, trial.length, trial.is_sampled, left_out)
            calls.append(_chosen(prepared, trial.is_sampled))
    listed = ", ".join(map(str, sorted(tried)))
    detail = f"the calls that were tested run all the code that lengths of {listed} bytes run"
    return calls, [Obligation("lengths", Status.TESTED, detail), *obligations]
