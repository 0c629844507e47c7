"""Times each variant, and keeps a count only if the output was right."""

import contextlib
import functools
import itertools
import random
from collections.abc import Callable, Sequence

from fantosoc.catalog.variant import Variant
from fantosoc.commands.bench import host_bench, known_answers
from fantosoc.commands.bench.result import HostTiming, Measurement
from fantosoc.errors import BadInput
from fantosoc.firmware.runner import Runner
from fantosoc.functions.call import Values
from fantosoc.functions.function import Operation
from fantosoc.functions.reference import Reference
from fantosoc.lab import Lab
from fantosoc.soc.protocol import SEED_BYTES
from fantosoc.targets.session import Reply, Session

DEFAULT_BYTES = 1024
_MAX_VECTORS, _VECTOR_CYCLES = 4, 1_000_000  # that a measurement tries beside its own input


def check_length(lab: Lab, variant: Variant, length: int) -> None:
    if variant.operation.has_message and length > (
        limit := lab.target(variant.system).message_limit
    ):
        raise BadInput(
            f"--bytes {length} does not fit the RAM beside the firmware; "
            f"the limit on {variant.cpu} is {limit} bytes. --ram raises it."
        )
    variant.operation.usable_length(length)


def workload(
    operation: Operation, length: int, seed: int, reference: Reference | None = None
) -> tuple[Values, bytes]:
    """Return the inputs and the seed of the masks, which are the same for every implementation."""
    source = random.Random(seed)
    inputs = (reference or Reference(operation)).inputs(operation.usable_length(length), source)
    return inputs, source.randbytes(SEED_BYTES)


def _result(
    lab: Lab, runner: Runner, length: int, seed: int, reply: Reply, host: HostTiming | None = None
) -> Measurement:
    variant = runner.variant
    return Measurement(
        variant,
        bytes=variant.operation.usable_length(length),
        cycles=reply.cycles,
        code_bytes=runner.code_bytes,
        cflags=runner.cflags,
        units=[unit.name for unit in lab.units if variant.cpu.in_soc],
        board=lab.board.name if lab.board else None,
        source=lab.target(variant.system).source,
        seed=seed,
        host=host,
        stack_bytes=reply.stack_bytes,
        reference=lab.reference(variant).name,
        compiler=lab.compiler(variant.system).toolchain.for_users.name,
    )


def _checked(
    session: Session, reference: Reference, inputs: Values, warm_ups: int, masks: bytes
) -> Reply:
    """Make the timed call, and only then the other checks, so that they leave no trace in it."""
    variant, reply = session.variant, session.checked_call(reference, inputs, warm_ups, masks)
    session.check_forgeries(reference, variant.operation.forgeries(inputs))
    cost = max(reply.cycles, _VECTOR_CYCLES // _MAX_VECTORS)
    answers = known_answers.affordable(variant.operation, cost, _VECTOR_CYCLES)
    known_answers.require(session, reference, answers, str(variant))
    return reply


def measure(lab: Lab, variant: Variant, length: int, seed: int) -> Measurement:
    """Measure a variant on an exact target, where one call gives the count."""
    reference = lab.reference(variant)
    known_answers.require_of_reference(lab, variant)
    inputs, masks = workload(variant.operation, length, seed, reference)
    with lab.session(variant) as session:  # inside it, so that its log marks a bad count
        reply = _checked(session, reference, inputs, 1, masks)
        return _result(lab, session.runner, length, seed, reply)


def _count(session: Session, reference: Reference, inputs: Values, masks: bytes) -> int:
    return session.checked_call(reference, inputs, 0, masks).cycles


def _measure_in_turns(
    lab: Lab, variants: Sequence[Variant], length: int, seed: int, runs: int
) -> list[Measurement]:
    operation = variants[0].operation
    label = f"Timing {operation.function.name} {operation} on the host"
    with contextlib.ExitStack() as stack:
        firsts, timers = [], []
        for variant in variants:
            reference = lab.reference(variant)
            known_answers.require_of_reference(lab, variant)
            inputs, masks = workload(operation, length, seed, reference)
            session = stack.enter_context(lab.session(variant, host_bench.JOB))
            with session.unlogged():
                firsts.append((session.runner, _checked(session, reference, inputs, 0, masks)))
            timers.append(functools.partial(_count, session, reference, inputs, masks))
        speeds = host_bench.race(lab, timers, operation.usable_length(length), runs, label)
    return [
        _result(lab, runner, length, seed, first._replace(cycles=cycles), timing)
        for (runner, first), (cycles, timing) in zip(firsts, speeds, strict=True)
    ]


def bench(
    lab: Lab,
    variants: Sequence[Variant],
    length: int = DEFAULT_BYTES,
    seed: int = 0,
    on_result: Callable[[Measurement], None] = lambda result: None,
) -> list[Measurement]:
    """Measure the variants in their order, leaving out those that a board has no room for."""
    for variant in variants:
        check_length(lab, variant, length)
    exact = [variant for variant in variants if lab.target(variant.system).exact]
    noisy = [variant for variant in variants if variant not in exact]
    lab.prepare(noisy, host_bench.JOB)
    lab.prepare(exact)

    def measured(variant: Variant) -> Measurement:
        on_result(result := measure(lab, variant, length, seed))
        return result

    results = lab.map(measured, exact, "Measuring")
    runs = host_bench.default_runs(length)
    # Afterwards, so that no simulator adds noise.
    for _, group in itertools.groupby(noisy, lambda variant: variant.operation):
        results += _measure_in_turns(lab, list(group), length, seed, runs)
    return sorted(results, key=lambda result: variants.index(result.variant))
