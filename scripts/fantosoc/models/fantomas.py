"""Implements Fantomas, in the byte order of its reference code.

It is specified in Grosso, Leurent, Standaert and Varici, "LS-Designs: Bitslice Encryption for
Efficient Masked Software Implementations" (2014).
"""

import struct
from collections.abc import Sequence

ROUNDS = 12
WORD_MASK = 0xFFFF

# Output bit i of L is the parity of x & LBOX_ROWS[i]. The inverse matrix is the transpose.
LBOX_ROWS = (
    0xB065, 0x8935, 0x4A95, 0xB489, 0x2857, 0x26C5, 0xC989, 0x1173,
    0x82AD, 0x4653, 0x550B, 0x6C83, 0x4339, 0xB903, 0xFFFE, 0x1669,
)  # fmt: skip
LBOX_COLUMNS = tuple(
    sum((row >> column & 1) << bit for bit, row in enumerate(LBOX_ROWS)) for column in range(16)
)

_WORDS = struct.Struct("<8H")


def _table(columns: tuple[int, ...]) -> list[int]:
    table = [0]
    for column in columns:
        table += [value ^ column for value in table]
    return table


_L = _table(LBOX_COLUMNS)
_L_INVERSE = _table(LBOX_ROWS)
ROUND_CONSTANTS = tuple(_L[number + 1] for number in range(ROUNDS))

# For each round, what is added to the state's first words.
Schedule = Sequence[Sequence[int]]
_FIRST_WORD_ONLY = tuple((constant,) for constant in ROUND_CONSTANTS)


def lbox(word: int) -> int:
    return _L[word]


def lbox_inverse(word: int) -> int:
    return _L_INVERSE[word]


def _five_bit_box(x: list[int]) -> None:
    x[2] ^= x[0] & x[1]
    x[1] ^= x[2]
    x[3] ^= x[0] & x[4]
    x[2] ^= x[3]
    x[0] ^= x[1] & x[3]
    x[4] ^= x[1]
    x[1] ^= (x[2] & x[4]) ^ x[0]


def _five_bit_box_inverse(x: list[int]) -> None:
    x[1] ^= (x[2] & x[4]) ^ x[0]
    x[4] ^= x[1]
    x[0] ^= x[1] & x[3]
    x[2] ^= x[3]
    x[3] ^= x[0] & x[4]
    x[1] ^= x[2]
    x[2] ^= x[0] & x[1]


def _flip_and_chi(x: list[int]) -> None:
    a, b, c = x[5:]
    x[3:] = x[3] ^ WORD_MASK, x[4] ^ WORD_MASK, a ^ (~b & c), b ^ (~c & a), c ^ (~a & b)


def _mix(x: list[int], target: int, source: int) -> None:
    for offset in range(3):
        x[target + offset] ^= x[source + offset]


def s_layer(x: list[int]) -> None:
    """Apply the sixteen S-boxes, in place on eight words."""
    _five_bit_box(x)
    _mix(x, 0, 5)
    _flip_and_chi(x)
    _mix(x, 5, 0)
    _five_bit_box(x)


def s_layer_inverse(x: list[int]) -> None:
    _five_bit_box_inverse(x)
    _mix(x, 5, 0)
    _flip_and_chi(x)
    _mix(x, 0, 5)
    _five_bit_box_inverse(x)


def _add_constants(x: list[int], constants: Sequence[int]) -> None:
    for index, constant in enumerate(constants):
        x[index] ^= constant


def encrypt(key: bytes, block: bytes, *, schedule: Schedule = _FIRST_WORD_ONLY) -> bytes:
    keys = _WORDS.unpack(key)
    x = [word ^ k for word, k in zip(_WORDS.unpack(block), keys, strict=True)]
    for constants in schedule:
        _add_constants(x, constants)
        s_layer(x)
        x = [_L[word] ^ k for word, k in zip(x, keys, strict=True)]
    return _WORDS.pack(*x)


def decrypt(key: bytes, block: bytes, *, schedule: Schedule = _FIRST_WORD_ONLY) -> bytes:
    keys = _WORDS.unpack(key)
    x = list(_WORDS.unpack(block))
    for constants in reversed(schedule):
        x = [_L_INVERSE[word ^ k] for word, k in zip(x, keys, strict=True)]
        s_layer_inverse(x)
        _add_constants(x, constants)
    return _WORDS.pack(*(word ^ k for word, k in zip(x, keys, strict=True)))


def first_round(
    key: Sequence[int], block: Sequence[int], *, schedule: Schedule = _FIRST_WORD_ONLY
) -> list[int]:
    """Return what enters each S-box of the first round. Bit i belongs to word i."""
    x = [block[i] ^ key[i] | (block[i + 1] ^ key[i + 1]) << 8 for i in range(0, 16, 2)]
    _add_constants(x, schedule[0])
    return [sum((word >> column & 1) << i for i, word in enumerate(x)) for column in range(16)]
