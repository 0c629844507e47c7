"""Lays out the mailbox, from which the power job takes each trace's seed, key and input."""

import itertools
import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from fantosoc.commands.leakage.power.arguments import TestedCall
from fantosoc.commands.leakage.power.settings import INPUT, KEY
from fantosoc.errors import BadInput
from fantosoc.functions.call import Values
from fantosoc.functions.frame import Frame
from fantosoc.functions.reference import Reference
from fantosoc.soc.protocol import SEED_BYTES

# Masked code gives the same power for any mix of inputs, so the random class may repeat a few.
_VALID_VALUES = 68
_SELF_CHECKS = 6
_MAX_ARGUMENTS = 32


@dataclass(frozen=True)
class MailboxLayout:
    """Mirrors sw/apps/runner/jobs/power.c. Each argument starts on a word."""

    held: bytes  # its content in the warm-up call
    varied: Mapping[str, slice]  # where the key and the input lie
    valid: Mapping[str, tuple[bytes, ...]]  # their values; none if any bytes will do
    seed = slice(0, SEED_BYTES)

    @property
    def size(self) -> int:
        return len(self.held)

    def drawn(self, names: Iterable[str], source: random.Random) -> bytearray:
        """Return a mailbox with a new seed, and with new values of the key, the input or both."""
        mailbox = bytearray(self.held)
        mailbox[self.seed] = source.randbytes(SEED_BYTES)
        for name in names:
            part = self.varied[name]
            mailbox[part] = source.choice(
                self.valid[name] or [source.randbytes(len(mailbox[part]))]
            )
        return mailbox

    def self_check_inputs(self) -> bytes:
        """Return a few mailboxes, in which the key and the input take turns to change."""
        source, turns = random.Random(0), itertools.cycle(self.varied)
        return b"".join(self.drawn([next(turns)], source) for _ in range(_SELF_CHECKS))


def _in_words(values: Values, sizes: Mapping[str, int]) -> bytes:
    return b"".join(
        values[name][:size].ljust(size + -size % 4, b"\0") for name, size in sizes.items()
    )


def lay_out(call: TestedCall) -> MailboxLayout:
    held, varied, valid = bytes(SEED_BYTES), {}, {}
    for name in (name for name in (KEY, INPUT) if name in call.varied):
        # What stays out of the mailbox is a constant to the replay.
        names, draw, held_tail = call.varied[name]
        sizes = {argument: len(call.inputs[argument]) for argument in names}
        start, held = len(held), held + _in_words(call.inputs, sizes)
        held = held[: len(held) - held_tail]
        varied[name] = slice(start, len(held))
        valid[name] = tuple(_in_words(draw(), sizes) for _ in range(_VALID_VALUES)) if draw else ()
    return MailboxLayout(held, {name: varied[name] for name in call.varied}, valid)


def job_settings(frame: Frame, call: TestedCall) -> tuple[list[int], int]:
    """Tell the job which arguments come through the mailbox, and return the room that they take."""
    if len(frame.arguments) > _MAX_ARGUMENTS:
        raise BadInput(f"the power test takes up to {_MAX_ARGUMENTS} arguments in memory.")
    groups = [call.varied[name].names if name in call.varied else [] for name in (KEY, INPUT)]
    groups.append(
        [name for name in frame.overwritten_inputs if name not in (*groups[0], *groups[1])]
    )
    bits = {argument.name: 1 << number for number, argument in enumerate(frame.arguments)}
    room = SEED_BYTES + sum(len(call.inputs[name]) + 3 for names in groups for name in names)
    return [sum(bits[name] for name in names) for names in groups], room


def ignored(call: TestedCall, reference: Reference) -> frozenset[str]:
    """Find the key or the input, if the reference gives the same output for another value."""
    source, expected = random.Random(0), reference.outputs(call.inputs)

    def changed(test: str) -> Values:
        names, valid, _ = call.varied[test]
        if valid:
            other = valid()
            return {**call.inputs, **{name: other[name] for name in names}}
        return {**call.inputs, **{name: source.randbytes(len(call.inputs[name])) for name in names}}

    return frozenset(name for name in call.varied if reference.outputs(changed(name)) == expected)
