"""Implements PRESENT with an 80- or 128-bit key. Blocks and keys are big-endian.

It is specified in Bogdanov et al., "PRESENT: An Ultra-Lightweight Block Cipher" (2007).
"""

import functools
import itertools
from collections.abc import Sequence

ROUNDS = 31
BLOCK_BYTES = 8
SBOX = (0xC, 0x5, 0x6, 0xB, 0x9, 0x0, 0xA, 0xD, 0x3, 0xE, 0xF, 0x8, 0x4, 0x7, 0x1, 0x2)
SBOX_INVERSE = tuple(map(SBOX.index, range(16)))

# By key bits: how many top nibbles pass through the S-box, and where the round number goes.
_SCHEDULES = {80: (1, 15), 128: (2, 62)}


def substitute(state: int, box: tuple[int, ...] = SBOX) -> int:
    return sum(box[state >> shift & 15] << shift for shift in range(0, 64, 4))


@functools.cache
def _moved_byte(byte: int, shift: int, factor: int) -> int:
    positions = (shift + bit for bit in range(8) if byte >> bit & 1)
    return sum(1 << (63 if position == 63 else position * factor % 63) for position in positions)


def permute(state: int, inverse: bool = False) -> int:
    factor = 4 if inverse else 16
    return sum(_moved_byte(state >> shift & 255, shift, factor) for shift in range(0, 64, 8))


@functools.lru_cache(maxsize=4)
def round_keys(key: bytes) -> tuple[int, ...]:
    bits = 8 * len(key)
    nibbles, number_shift = _SCHEDULES[bits]
    register, keys = int.from_bytes(key), []
    for number in range(1, ROUNDS + 2):
        keys.append(register >> bits - 64)
        register = (register << 61 | register >> bits - 61) % (1 << bits)
        for shift in range(bits - 4 * nibbles, bits, 4):
            nibble = register >> shift & 15
            register ^= (nibble ^ SBOX[nibble]) << shift
        register ^= number << number_shift
    return tuple(keys)


def encrypt(key: bytes, block: bytes) -> bytes:
    *keys, last_key = round_keys(key)
    state = int.from_bytes(block)
    for round_key in keys:
        state = permute(substitute(state ^ round_key))
    return (state ^ last_key).to_bytes(BLOCK_BYTES)


def decrypt(key: bytes, block: bytes) -> bytes:
    *keys, last_key = round_keys(key)
    state = int.from_bytes(block) ^ last_key
    for round_key in reversed(keys):
        state = substitute(permute(state, inverse=True), SBOX_INVERSE) ^ round_key
    return state.to_bytes(BLOCK_BYTES)


def first_round(key: Sequence[int], block: Sequence[int]) -> list[int]:
    """Return what enters each S-box of the first round, the highest first."""
    return [(block[i] ^ key[i]) >> shift & 15 for i in range(BLOCK_BYTES) for shift in (4, 0)]


def second_round(key: Sequence[int], block: Sequence[int]) -> list[int]:
    """Do the same for the second round. It uses no index, so that its numbers may be arrays."""
    packed = sum(value << 4 * index for index, value in enumerate(SBOX))
    boxed = [packed >> 4 * nibble & 15 for nibble in first_round(key, block)]
    bits = [key[at // 8 % len(key)] >> 7 - at % 8 & 1 for at in range(61, 61 + 64)]
    added = [sum(bits[4 * i + j] << 3 - j for j in range(4)) for i in range(16)]
    for i in range(_SCHEDULES[8 * len(key)][0]):
        added[i] = packed >> 4 * added[i] & 15
    for i, j in itertools.product(range(16), range(4)):
        added[i] ^= (boxed[i % 4 * 4 + j] >> 3 - i // 4 & 1) << 3 - j
    return added
