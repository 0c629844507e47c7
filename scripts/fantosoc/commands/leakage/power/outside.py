"""Finds work on secrets outside the window, where they may only be moved, shared and joined."""

import contextlib
import enum
import functools
import random
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.power.bit_signatures import CALLS, aligned_values, signatures
from fantosoc.commands.leakage.power.device import DeviceUnderTest
from fantosoc.commands.leakage.power.replay import NoReplay, SymbolicCall, SymbolicRun
from fantosoc.commands.leakage.power.scope import Bytes, InstructionLog, Words, scope_for
from fantosoc.commands.leakage.power.settings import KEY
from fantosoc.commands.leakage.power.source import TraceSource
from fantosoc.commands.leakage.power.window import Flags, instructions_inside
from fantosoc.isa.instruction import Flow, Instruction

# The eight calls from each of these on repeat the first eight, but for the masks or the secrets.
_OTHER_MASKS, _OTHER_SECRETS, _TWINS = 48, 56, 8
# How many bits may meet in an XOR. A transposition joins two for a moment, and CBC doubles that.
_MAX_KEY_BITS, _MAX_DATA_BITS = 2, 4
_INSTRUCTIONS_AT_ONCE = 500_000
_ACCESSES = (Flow.LOAD, Flow.LOAD_SIGNED, Flow.STORE)
_DECISIONS = (Flow.EQUAL, Flow.LESS, Flow.LESS_SIGNED, Flow.JUMP, Flow.CACHE_LINE, Flow.CONTROL)
_ARITHMETIC_SHARING = (Flow.ADD, Flow.SUBTRACT, Flow.DIVIDE)

Decoder = Callable[[int], Instruction]  # by address
Bits = list[int]  # the signatures of a word


class _Origin(enum.Flag):
    KEY = enum.auto()
    DATA = enum.auto()  # the input, or a result of the window


def _follows(bits: Bits, twins: int) -> bool:
    """Tell whether any of these bits differs between the first calls and their twins."""
    return any((bit ^ bit >> twins) % (1 << _TWINS) for bit in bits)


def _mailboxes(device: DeviceUnderTest) -> Bytes:
    layout, source = device.layout, random.Random(0)
    mailboxes = np.array([layout.drawn(layout.varied, source) for _ in range(CALLS)], np.uint8)
    mailboxes[0] = np.frombuffer(device.logged_mailbox, np.uint8)
    secrets = slice(layout.seed.stop, None)
    mailboxes[_OTHER_MASKS:_OTHER_SECRETS, secrets] = mailboxes[:_TWINS, secrets]
    mailboxes[_OTHER_SECRETS:, layout.seed] = mailboxes[:_TWINS, layout.seed]
    return mailboxes


class _Rules:
    """Judges the instructions in their order, and remembers what each XOR has mixed."""

    def __init__(self, device: DeviceUnderTest, mailboxes: Bytes) -> None:
        self._shares = device.variant.impl.shares
        self._mixed: dict[int, tuple[_Origin, int]] = {}  # by signature: of what, and of how many
        for name, part in device.layout.varied.items():
            origin = _Origin.KEY if name == KEY else _Origin.DATA
            self._mixed |= dict.fromkeys(
                signatures(mailboxes[:, part]).ravel().tolist(), (origin, 1)
            )
        self._mixed[0] = _Origin(0), 0

    def _parts(self, bit: int) -> tuple[_Origin, int]:
        is_secret = _follows([bit], _OTHER_SECRETS)
        return self._mixed.get(bit) or ((_Origin.DATA, 1) if is_secret else self._mixed[0])

    def _allows_xor(self, a: int, b: int, in_shares: bool) -> bool:
        if a ^ b in self._mixed:
            return True
        (origin_a, count_a), (origin_b, count_b) = self._parts(a), self._parts(b)
        origin, count = origin_a | origin_b, count_a + count_b
        joins = (in_shares or _follows([a, b], _OTHER_MASKS)) and not _follows(
            [a ^ b], _OTHER_MASKS
        )
        self._mixed[a ^ b] = origin, 1 if joins and origin is _Origin.DATA else count
        if _Origin.KEY in origin:
            return origin is _Origin.KEY and count <= max(_MAX_KEY_BITS, self._shares)
        return count <= max(_MAX_DATA_BITS, self._shares)

    def _whitens(self, bits: Bits, other: Bits, value: int) -> bool:
        """Tell whether unmasked bits of the key meet a constant, which may be a nonce."""
        bare = (bit for bit in bits if not _follows([bit], _OTHER_MASKS))
        is_public = not any(other) and value not in (0, 0xFFFF_FFFF)
        return is_public and any(_Origin.KEY in self._parts(bit)[0] for bit in bare)

    def allow(self, instruction: Instruction, words: list[Bits], first: list[int]) -> bool:
        """Take the signatures of the operands and the result, and their values in one call."""
        a, b, result = words
        if instruction.flow in _ACCESSES:
            return not _follows(a, _OTHER_SECRETS)  # the address
        if instruction.flow in _DECISIONS:
            return False
        if instruction.flow is Flow.XOR:
            whitens = self._whitens(a, b, first[1]) or self._whitens(b, a, first[0])
            # By chance, one masked bit in 256 is the same in all the twins. Its word tells.
            masked = [_follows([bit], _OTHER_MASKS) for bit in a if bit]
            in_shares = [2 * sum(masked) > len(masked)] * len(a)
            return sum(map(self._allows_xor, a, b, in_shares)) == len(a) and not whitens
        moves = {*result} <= {0, *a, *b}
        return moves or (instruction.flow in _ARITHMETIC_SHARING and _follows(a + b, _OTHER_MASKS))


def _producers(log: InstructionLog, chosen: Flags, decode: Decoder) -> Iterator[NDArray[np.int64]]:
    """Yield the instructions that made each one's operands and its result; -1 for none."""
    writes = np.empty(0, np.int64)  # a register above an instruction's number
    for start in range(0, len(chosen), _INSTRUCTIONS_AT_ONCE):
        some = np.arange(start, min(start + _INSTRUCTIONS_AT_ONCE, len(chosen)))
        latest = writes[np.diff(writes >> 32, append=-1) != 0]
        writes = np.sort(np.append(latest, log.registers[some].astype(int) << 32 | some))
        own = some[chosen[some], None]
        places, index = np.unique(log.addresses[own[:, 0]], return_inverse=True)
        operands = [(decode(at).a, decode(at).b) for at in places.tolist()]
        reads = np.array(operands, int).reshape(-1, 2)[index]
        last = writes[np.searchsorted(writes, reads << 32 | own) - 1]
        yield np.column_stack([np.where(last >> 32 == reads, last % (1 << 32), -1), own])


def _rows(log: InstructionLog, chosen: Flags, producers: NDArray[np.int64]) -> Words:
    """Give the operands, the result, the address, and whether a window has opened yet."""
    rest = (part[producers[:, -1]] for part in (log.addresses, np.logical_or.accumulate(~chosen)))
    return np.column_stack([np.append(log.results, 0)[producers], *rest]).astype(np.uint32)


def _replayed(
    device: DeviceUnderTest, call: SymbolicCall, mailboxes: Bytes, decode: Decoder
) -> Words:
    """Return the rows that the secrets reach, in each call. Only the first was simulated."""
    log = device.log
    call.follow_to(len(log.addresses), in_parts=not isinstance(call, SymbolicRun))
    nodes, is_secret = call.results(), call.reached_by_secrets()
    chosen = ~instructions_inside(device.setup.marks, log.addresses)
    is_secret = np.append(is_secret, False)
    producers = np.concatenate(
        [some[is_secret[some].any(axis=1)] for some in _producers(log, chosen, decode)]
    )
    values = np.repeat(_rows(log, chosen, producers)[None], len(mailboxes), axis=0)
    made = np.where(producers < 0, 0, nodes[producers]).astype(np.int32)
    words, own = call.program(made.ravel(), gives_words=True).words(mailboxes), values[..., :3]
    if not np.array_equal(words[0], own[0][made > 0]):
        raise NoReplay("its replay differs from the simulator")
    own[:, made > 0] = words
    return values


def _values(
    device: DeviceUnderTest, source: TraceSource | None, mailboxes: Bytes, decode: Decoder
) -> Words:
    """Return the rows of each call: from the replay if there is one, or else from the simulator."""
    scope = scope_for(device.setup)
    with contextlib.suppress(NoReplay):
        if call := source.replay if source else SymbolicCall(scope):
            return _replayed(device, call, mailboxes, decode)

    def read(log: InstructionLog, chosen: Flags) -> Words:
        return _rows(log, chosen, np.concatenate([*_producers(log, chosen, decode)]))

    return aligned_values(scope, mailboxes, False, read)[1]


def find_work(device: DeviceUnderTest, source: TraceSource | None) -> list[int]:
    """Return the address of each instruction that does more, in the order of their first runs.

    `source` is that of the window's last part, if the call was sampled.
    """
    isa, marks, mailboxes = device.setup.system.isa, device.setup.marks, _mailboxes(device)
    decode = functools.cache(lambda address: isa.decode(device.elf.word_at(address)))
    values = _values(device, source, mailboxes, decode)
    secret = (values[:_TWINS, :, :3] != values[_OTHER_SECRETS:, :, :3]).any(axis=(0, 2))
    rules, work = _Rules(device, mailboxes), []
    words = signatures(values[:, secret, :3])
    for first, bits in zip(values[0, secret].tolist(), words, strict=True):
        address, after_window = first[3:]
        if address in marks.unit_starts:  # its registers are sampled, so it takes and gives secrets
            allowed = after_window or not _follows(bits[2].tolist(), _OTHER_SECRETS)
        else:
            allowed = rules.allow(decode(address), bits.tolist(), first)
        if not allowed:
            work.append(address)
    return list(dict.fromkeys(work))
