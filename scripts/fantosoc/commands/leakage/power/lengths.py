"""Chooses the calls of one operation: the timing test's lengths that reach new code."""

import itertools
import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fantosoc.catalog.variant import Variant
from fantosoc.commands.leakage.power import device, window
from fantosoc.commands.leakage.power.device import DeviceUnderTest
from fantosoc.commands.leakage.power.scope import Scope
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

# A call is tried unless it would take more cycles than this, and than three of the first.
_MAX_CYCLES, _MAX_LAST_RESORT_CYCLES = 5_000_000, 1_000_000
_SHORT_CALLS = 4  # times as long as the first


class ChosenCall(NamedTuple):
    device: DeviceUnderTest
    steps: set[int]  # from each instruction to the next, as two addresses in one number
    window_steps: set[int]
    is_sampled: bool = True  # if not, it is only examined outside the window


def _follow(prepared: DeviceUnderTest) -> ChosenCall:
    """Run a call. From then on, sample throughout it the stateful units that its window uses."""
    setup, marks = prepared.setup, prepared.setup.marks
    path = Scope(setup).instructions(setup.self_check_mailboxes[0]).addresses
    path = path[np.argmax(path == prepared.elf.symbols[prepared.variant.entry_point]) :]
    inside = window.cut(marks, None, np.ones(len(path), np.bool_), path).inside
    starts = tuple(
        address
        for unit, own in zip(setup.system.units, setup.unit_instructions, strict=True)
        if unit.stateful and unit.latency and np.isin(own, path[inside]).any()
        for address in own
    )
    if prepared.marked and not setup.rounds:
        setup = replace(setup, marks=marks._replace(unit_starts=starts))
    steps = path[:-1].astype(int) << 32 | path[1:]
    sampled = steps[(inside | bool(starts))[:-1]]
    return ChosenCall(replace(prepared, setup=setup), {*steps.tolist()}, {*sampled.tolist()})


def in_parts(prepared: DeviceUnderTest) -> list[DeviceUnderTest]:
    """Cut a long window of constant-time code into parts, each of which the replay can hold."""
    setup, is_steady = prepared.setup, prepared.variant.impl.constant_time == "yes"
    if not (prepared.marked and is_steady) or prepared.call_cycles < setup.max_cycles // 2:
        return [prepared]
    limit = min(setup.job_cycles, MAX_CALL_CYCLES)
    run = Scope(replace(setup, max_cycles=limit)).run(setup.self_check_mailboxes[0])
    inside = np.flatnonzero(window.cut(setup.marks, setup.rounds, run.retires, run.retired).inside)
    starts = [
        part[0]
        for part in np.array_split(inside, -(-len(inside) // setup.max_cycles) or 1)
        if part.size
    ]
    return [
        replace(
            prepared,
            setup=replace(setup, first_cycle=start, max_cycles=end, has_next_part=end < limit),
        )
        for start, end in itertools.pairwise([0, *map(int, starts[1:]), limit])
    ]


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
        limit = _MAX_CYCLES if required else _MAX_LAST_RESORT_CYCLES
        try:
            if _expected_cycles(tried, length) > max(limit, required * 3 * first.call_cycles):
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
    calls = _worth_sampling(calls)
    for call in calls[1:]:
        if others_reach(call):
            calls.remove(call)
    listed = ", ".join(map(str, sorted(tried)))
    detail = f"the calls that were tested run all the code that lengths of {listed} bytes run"
    return calls, [Obligation("lengths", Status.TESTED, detail), *obligations]
