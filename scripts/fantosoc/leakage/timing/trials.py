"""The calls that `leak timing` makes, and their layout in `sw/apps/runner/jobs/timing.c`."""

import io
import random
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fantosoc.catalog.variant import Variant
from fantosoc.firmware.runner import Job
from fantosoc.soc.protocol import Request
from fantosoc.targets.session import wrong_output

JOB: Job = ("timing.c",)
LONG_BLOCKS = 35  # a batch of the widest kernels, a pair and a single block

_LINE_BYTES = 32
_TRIAL_HEADER = struct.Struct("<5I")


@dataclass(frozen=True)
class Message:
    """All that is public about a call. Calls that share it must behave alike."""

    length: int
    iv: bytes
    offset: int = 0  # from a word boundary


@dataclass(frozen=True)
class State:
    name: str
    warm: bool = False
    eviction_seed: int = 0


COLD = State("cold")


@dataclass(frozen=True, repr=False)
class Trial:
    message: Message
    state: State
    secret: bytes  # key, tweak and data


@dataclass(frozen=True)
class Answer:
    cycles: int
    output: bytes


def secret_bytes(variant: Variant, message: Message) -> int:
    return sum(each.size for each in variant.operation.arguments(message.length) if each.secret)


def secrets(size: int, source: random.Random) -> Iterator[bytes]:
    """The first two differ in every bit, so that even they expose a branch on any one bit."""
    first = source.randbytes(size)
    yield from (first, bytes(byte ^ 0xFF for byte in first), bytes(size))
    yield from (source.randbytes(size), b"\xff" * size)
    while True:
        yield source.randbytes(size)


def _padded(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def trial_bytes(variant: Variant, message: Message) -> int:
    return _TRIAL_HEADER.size + _padded(secret_bytes(variant, message) + len(message.iv), 4)


def first_trial_at(messages: Sequence[Message]) -> int:
    return _padded(max(message.offset + message.length for message in messages), _LINE_BYTES)


def pack(variant: Variant, trials: Sequence[Trial]) -> Request:
    start = first_trial_at([trial.message for trial in trials])
    parts = [bytes(start)]
    for trial in trials:
        message, state = trial.message, trial.state
        header = _TRIAL_HEADER.pack(
            0, message.length, message.offset, state.warm, state.eviction_seed
        )
        keys, data = trial.secret[: -message.length], trial.secret[-message.length :]
        parts.append(
            (header + keys + message.iv + data).ljust(trial_bytes(variant, message), b"\0")
        )
    return Request(data=b"".join(parts), settings=(len(trials), start))


def unpack(variant: Variant, trials: Sequence[Trial], batch: bytes) -> list[Answer]:
    answers = []
    at = first_trial_at([trial.message for trial in trials])
    for trial in trials:
        end = at + _TRIAL_HEADER.size + len(trial.secret) + len(trial.message.iv)
        cycles = _TRIAL_HEADER.unpack_from(batch, at)[0]
        answers.append(Answer(cycles, batch[end - trial.message.length : end]))
        at += trial_bytes(variant, trial.message)
    return answers


def check(variant: Variant, trial: Trial, answer: Answer) -> None:
    inputs, secret = {}, io.BytesIO(trial.secret)
    for each in variant.operation.arguments(trial.message.length):
        inputs[each.name] = secret.read(each.size) if each.secret else trial.message.iv
    if variant.operation.outputs(answer.output) != variant.operation.reference(inputs):
        raise wrong_output(variant)
