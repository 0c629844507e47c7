"""Times each variant, and keeps a count only if the output was right."""

import contextlib
import functools
import itertools
import random
from collections.abc import Callable, Sequence

from fantosoc.bench import host_bench
from fantosoc.bench.result import HostTiming, Measurement
from fantosoc.catalog.function import Operation, Values
from fantosoc.catalog.variant import Variant
from fantosoc.errors import BadInput
from fantosoc.firmware.runner import Runner
from fantosoc.lab import Lab
from fantosoc.soc.protocol import SEED_BYTES

DEFAULT_BYTES = 1024


def _check_length(lab: Lab, variant: Variant, length: int) -> None:
    if length > (limit := lab.target(variant.system).message_limit):
        raise BadInput(
            f"--bytes {length} does not fit the RAM beside the firmware; "
            f"the limit on {variant.cpu} is {limit} bytes."
        )
    variant.operation.usable_length(length)


def workload(operation: Operation, length: int, seed: int) -> tuple[Values, bytes]:
    """The same inputs, and the same seed of the masks, for every implementation."""
    source = random.Random(seed)
    inputs = operation.random_inputs(operation.usable_length(length), source)
    return inputs, source.randbytes(SEED_BYTES)


def _result(
    lab: Lab, runner: Runner, length: int, seed: int, cycles: int, host: HostTiming | None = None
) -> Measurement:
    variant, board = runner.variant, lab.board.name if lab.board else None
    units = [unit.name for unit in lab.units_in(variant.system) if variant.cpu.in_soc]
    place = (units, board, lab.target(variant.system).source)
    length = variant.operation.usable_length(length)
    return Measurement(
        variant, length, cycles, runner.code_bytes, runner.cflags, *place, seed, host
    )


def measure(lab: Lab, variant: Variant, length: int, seed: int) -> Measurement:
    """On an exact target, where one call gives the count."""
    inputs, masks = workload(variant.operation, length, seed)
    with lab.session(variant) as session:  # inside it, so that its log marks a bad count
        return _result(lab, session.runner, length, seed, session.checked_count(inputs, 1, masks))


def _measure_in_turns(
    lab: Lab, variants: Sequence[Variant], length: int, seed: int, runs: int
) -> list[Measurement]:
    operation = variants[0].operation
    inputs, masks = workload(operation, length, seed)
    label = f"Timing {operation.function.name} {operation} on the host"
    with contextlib.ExitStack() as stack:
        sessions = [stack.enter_context(lab.session(each, host_bench.JOB)) for each in variants]
        timers = [functools.partial(each.checked_count, inputs, 0, masks) for each in sessions]
        speeds = host_bench.race(lab, timers, operation.usable_length(length), runs, label)
    return [
        _result(lab, session.runner, length, seed, *speed)
        for session, speed in zip(sessions, speeds, strict=True)
    ]


def bench(
    lab: Lab,
    variants: Sequence[Variant],
    length: int = DEFAULT_BYTES,
    seed: int = 0,
    on_result: Callable[[Measurement], None] = lambda result: None,
    host_runs: int | None = None,
) -> list[Measurement]:
    """In the order of `variants`, less those that a board has no room for."""
    for variant in variants:
        _check_length(lab, variant, length)
    exact = [variant for variant in variants if lab.target(variant.system).exact]
    noisy = [variant for variant in variants if variant not in exact]
    lab.prepare(noisy, host_bench.JOB)
    lab.prepare(exact)

    def measured(variant: Variant) -> Measurement:
        on_result(result := measure(lab, variant, length, seed))
        return result

    results = lab.each(measured, exact, "Measuring")
    runs = host_runs or host_bench.usual_runs(length)
    # Afterwards, so that no simulator adds noise.
    for _, group in itertools.groupby(noisy, lambda variant: variant.operation):
        results += _measure_in_turns(lab, list(group), length, seed, runs)
    return sorted(results, key=lambda result: variants.index(result.variant))
