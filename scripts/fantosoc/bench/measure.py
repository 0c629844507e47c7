"""Times each variant, and keeps a count only if the output was right."""

import contextlib
import dataclasses
import functools
import itertools
import random
from collections.abc import Callable, Sequence

from fantosoc.catalog.cipher import Cipher
from fantosoc.catalog.variant import Variant
from fantosoc.bench import host_bench
from fantosoc.catalog import cipher
from fantosoc.bench import baselines
from fantosoc.errors import BadInput, CheckFailed
from fantosoc.firmware.programs import Runner
from fantosoc.firmware.system_header import HOST_MESSAGE_BYTES
from fantosoc.lab import Lab
from fantosoc.bench import published
from fantosoc.report.document import Row
from fantosoc.targets.session import SEED_BYTES, Call, Session

DEFAULT_BYTES = 1024
_FIRMWARE_ALLOWANCE = 32 * 1024  # code, tables, stack, and the gaps up to cache boundaries


def _check_length(lab: Lab, variant: Variant, length: int) -> None:
    block_bytes = variant.cipher.block_bytes
    limit = HOST_MESSAGE_BYTES
    if variant.cpu != "host":
        limit = lab.soc(variant.cpu).ram_bytes - _FIRMWARE_ALLOWANCE
    if lab.board:  # there, each variant that does not fit is skipped
        limit = lab.board.ram_bytes
    if length > limit:
        raise BadInput(
            f"--bytes {length} does not fit the RAM beside the firmware; "
            f"the limit on {variant.cpu} is {limit} bytes."
        )
    if length < block_bytes:
        raise BadInput(
            f"--bytes {length} is less than one block of {variant.cipher.name}; "
            f"give at least {block_bytes}."
        )


def workload(cipher: Cipher, length: int, seed: int) -> Call:
    """The same key, message and masks for every implementation of a cipher."""
    source = random.Random(seed)
    return Call(
        key=source.randbytes(cipher.key_bytes),
        tweak=source.randbytes(cipher.tweak_bytes),
        iv=source.randbytes(cipher.block_bytes),
        data=source.randbytes(length - length % cipher.block_bytes),
        warm_ups=1,
        seed=source.randbytes(SEED_BYTES),
    )


def _checked_count(session: Session, call: Call) -> int:
    """Call it inside the session, so that its log marks a count that must not be used."""
    variant, reply = session.runner.variant, session.call(call)
    if reply.data != cipher.expected_reply(
        variant.cipher, variant.mode, variant.direction, call
    ):
        folder = variant.impl.folder
        advice = f" `fantosoc check` on {folder} shows an example." if folder else ""
        raise CheckFailed(f"{variant} gave an output that differs from the Python model's.{advice}")
    if reply.cycles == 0:
        raise CheckFailed(f"{variant} was counted at zero cycles: the counter did not run.")
    session.log_only_the_fastest()
    return reply.cycles


def _row(lab: Lab, runner: Runner, length: int, seed: int, speed: Row) -> Row:
    variant = runner.variant
    row: Row = {
        **variant.fields(),
        "bytes": length,
        **speed,
        "code_bytes": runner.code_bytes,
        "constant_time": variant.impl.constant_time,
        "cflags": runner.cflags,
        "units": [] if variant.cpu == "host" else [unit.name for unit in lab.units],
        "board": lab.board.name if lab.board else None,
        "verified": True,
        "source": lab.target(variant.cpu, variant.cache).source,
        "seed": seed,
    }
    return row | published.fields(variant, length)


def measure(lab: Lab, variant: Variant, length: int, seed: int) -> Row:
    """On an SoC, where one call gives the exact count."""
    call = workload(variant.cipher, length, seed)
    with lab.session(variant) as session:
        cycles = _checked_count(session, call)
    speed = {"cycles": cycles, "cycles_per_byte": round(cycles / len(call.data), 4)}
    return _row(lab, session.runner, len(call.data), seed, speed)


def _measure_on_host(
    lab: Lab, rivals: Sequence[Variant], length: int, seed: int, runs: int
) -> list[Row]:
    call = dataclasses.replace(workload(rivals[0].cipher, length, seed), warm_ups=0)
    label = f"Timing {' '.join(_operation(rivals[0]))} on the host"
    with contextlib.ExitStack() as stack:
        sessions = [stack.enter_context(lab.session(rival, baselines.JOB)) for rival in rivals]
        timers = [functools.partial(_checked_count, session, call) for session in sessions]
        speeds = host_bench.race(lab, timers, len(call.data), runs, label)
    return [
        _row(lab, session.runner, len(call.data), seed, speed)
        for session, speed in zip(sessions, speeds, strict=True)
    ]


def _operation(variant: Variant) -> tuple[str, ...]:
    return variant.cipher.name, variant.mode, variant.direction


def bench(
    lab: Lab,
    variants: Sequence[Variant],
    length: int = DEFAULT_BYTES,
    seed: int = 0,
    on_row: Callable[[Row], None] = lambda row: None,
    host_runs: int | None = None,
) -> list[Row]:
    for variant in variants:
        _check_length(lab, variant, length)
    on_host = [variant for variant in variants if variant.cpu == "host"]
    on_socs = [variant for variant in variants if variant.cpu != "host"]
    lab.prepare(on_host, baselines.JOB)
    lab.prepare(on_socs)

    def measured(variant: Variant) -> Row:
        row = measure(lab, variant, length, seed)
        on_row(row)
        return row

    rows = lab.each(measured, on_socs, "Measuring")
    # Afterwards, so that no simulator adds noise.
    runs = host_runs or host_bench.usual_runs(length)
    for _, rivals in itertools.groupby(on_host, _operation):
        rows += _measure_on_host(lab, list(rivals), length, seed, runs)
    done = [variant for variant in (*on_socs, *on_host) if variant not in lab.skipped]
    by_variant = dict(zip(done, rows, strict=True))
    return [by_variant[variant] for variant in variants if variant in by_variant]
