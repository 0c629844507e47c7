"""PHOTON-256, bit by bit, in the order of PHOTON-Beetle. A nibble is four bits, low bit first."""

from fantosoc.masking import Word, box, describe, rounds

Nibble = list[Word]

ROUND_CONSTANTS = (0x1, 0x3, 0x7, 0xE, 0xD, 0xB, 0x6, 0xC, 0x9, 0x2, 0x5, 0xA)
ROW_CONSTANTS = (0x0, 0x1, 0x3, 0x7, 0xF, 0xE, 0xC, 0x8)
FEEDBACK = (0x2, 0x4, 0x2, 0xB, 0x2, 0x8, 0x5, 0x6)


@box
def s_box(x0: Word, x1: Word, x2: Word, x3: Word) -> Nibble:
    p = x1 & x2
    even, odd = x0 ^ x2, x1 ^ x3
    q, r = even & (odd ^ p), (x1 ^ x2) & x3
    s = x0 & (p ^ r)
    return [even ^ x3 ^ p, odd ^ r ^ s, ~(x2 ^ x3 ^ q ^ r ^ s), ~(x0 ^ odd ^ p ^ s)]


def weighted_sum(column: list[Nibble]) -> Nibble:
    """By Horner's rule in GF(16), modulo x^4 + x + 1."""
    total: Nibble = []
    for power in (8, 4, 2, 1):
        total = [total[3], total[0] ^ total[3], total[1], total[2]] if total else []
        for weight, v in zip(FEEDBACK, column, strict=True):
            if weight & power:
                total = [total[j] ^ v[j] for j in range(4)] if total else v
    return total


@box
def mix(column: list[Nibble]) -> list[Nibble]:
    """Two of the eight steps. Two shares of more would not fit the instruction cache."""
    for _ in range(2):
        column = [*column[1:], weighted_sum(column)]
    return column


@describe(width=1, state=256)
def photon256(s: list[Word]) -> list[Word]:
    for constant in rounds(ROUND_CONSTANTS, s):
        for row in range(8):
            for j in range(4):
                s[32 * row + j] ^= (constant ^ ROW_CONSTANTS[row]) >> j & 1
        nibbles = [s_box(*s[start : start + 4]) for start in range(0, 256, 4)]
        columns = [[nibbles[8 * row + (c + row) % 8] for row in range(8)] for c in range(8)]
        for _ in range(4):
            columns = [mix(column) for column in columns]
        s[:] = (bit for row in range(8) for column in columns for bit in column[row])
    return s
