"""Chooses the calls of one operation: the timing test's lengths that reach new code."""

import itertools
import math
import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fantosoc.catalog.variant import Variant
from fantosoc.commands.leakage.power import device, window
from fantosoc.commands.leakage.power.device import DeviceUnderTest
from fantosoc.commands.leakage.power.scope import InstructionLog, Part, Setup, scope_for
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


class ChosenCall(NamedTuple):
    device: DeviceUnderTest
    steps: set[int]  # from each instruction to the next, as two addresses in one number
    window_steps: set[int]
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


def _follow(prepared: DeviceUnderTest) -> ChosenCall:
    """Run a call. From then on, sample throughout it the stateful units that its window uses."""
    setup, marks = prepared.setup, prepared.setup.marks
    log = scope_for(setup).instructions(setup.self_check_mailboxes[0])
    entry = prepared.elf.symbols[prepared.variant.entry_point]
    path, inside = log.addresses, window.instructions_inside(marks, log.addresses)
    is_entered = np.logical_or.accumulate(path == entry)
    starts = tuple(
        address
        for unit, own in zip(setup.system.units, setup.unit_instructions, strict=True)
        if unit.stateful and unit.latency and np.isin(own, path[inside & is_entered]).any()
        for address in own
    )
    if prepared.marked and not setup.rounds:
        setup = replace(setup, marks=marks._replace(unit_starts=starts))
    steps = path[:-1].astype(int) << 32 | path[1:]
    sampled = steps[(inside | is_entered & bool(starts))[:-1]]
    is_steady = prepared.marked and prepared.variant.impl.constant_time == "yes"
    return ChosenCall(
        replace(prepared, setup=setup),
        {*np.unique(steps).tolist()},
        {*np.unique(sampled).tolist()},
        _parts(setup, log) if is_steady else (),
    )


def _worth_sampling(calls: list[ChosenCall]) -> list[ChosenCall]:
    """Leave a long call unsampled if its window runs nothing new."""
    chosen, reached = calls[:1], set(calls[0].window_steps)
    for call in calls[1:]:
        is_short = call.device.call_cycles <= min(
            _SHORT_CALLS * calls[0].device.call_cycles, MAX_CYCLES
        )
        is_new = not call.window_steps <= reached
        chosen.append(call._replace(is_sampled=is_new or (is_short and bool(call.window_steps))))
        reached |= call.window_steps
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


def choose(
    lab: Lab, variant: Variant, settings: PowerSettings
) -> tuple[list[ChosenCall], list[Obligation]]:
    """Return the calls to test, the default length first, and what they leave open."""
    first = device.prepare(lab, variant, settings)
    if not (first.takes_masks and settings.masks):  # it must leak, at any length
        return [ChosenCall(first, set(), set())], []
    calls = [_follow(first)]
    if settings.message_bytes or settings.rounds or not variant.operation.has_message:
        return calls, []

    def others_reach(call: ChosenCall) -> bool:
        others = [rest for rest in calls if rest is not call and rest.is_sampled >= call.is_sampled]
        steps = set().union(*(other.steps for other in others))
        window_steps = set().union(*(other.window_steps for other in others))
        return call.steps <= steps and call.window_steps <= window_steps

    tried, obligations = {first.message_bytes: first.call_cycles}, []
    for (length, ad_bytes), required in _candidates(lab, variant, settings.seed).items():
        operation = variant.operation
        if ad_bytes:
            operation = operation.function.operation(operation.name, ad_bytes)
        if (length, operation) == (first.message_bytes, variant.operation):
            continue
        limit = MAX_CALL_CYCLES if required else _MAX_LAST_RESORT_CYCLES
        try:
            if _expected_cycles(tried, length) > limit:
                raise DoesNotFit(f"It would take long; test it with --bytes {length}.")
            sized = replace(settings, message_bytes=length)
            call = _follow(device.prepare(lab, replace(variant, operation=operation), sized))
        except (CheckFailed, DoesNotFit, ProgramFault) as problem:
            if required:
                obligations.append(Obligation(f"{length:,} bytes", Status.OPEN, str(problem)))
            continue
        tried[length] = call.device.call_cycles
        if not others_reach(call):
            calls.append(call)
        # In ECB, generated code has one loop over its batches, and nothing else for a length.
        is_plain = variant.impl.is_generated and operation.mode == "ecb"
        if is_plain and call.device.call_cycles > _SEVERAL_BATCHES * first.call_cycles:
            break
    calls = _worth_sampling(calls)
    for call in calls[1:]:
        if others_reach(call):
            calls.remove(call)
    listed = ", ".join(map(str, sorted(tried)))
    detail = f"the calls that were tested run all the code that lengths of {listed} bytes run"
    return calls, [Obligation("lengths", Status.TESTED, detail), *obligations]
