"""Implements AES (FIPS 197), with keys of 16, 24 or 32 bytes."""

import functools

from fantosoc.models.modes import xor

_MIX, _UNMIX = (2, 3, 1, 1), (14, 11, 13, 9)


@functools.cache
def gf_multiply(a: int, b: int) -> int:
    doubled = a << 1 ^ (0x11B if a & 0x80 else 0)
    return (a * (b & 1)) ^ gf_multiply(doubled, b >> 1) if b else 0


def _s_box() -> bytes:
    powers = [1]
    while len(powers) < 255:
        powers.append(gf_multiply(powers[-1], 3))
    inverses = {0: 0} | {power: powers[-exponent] for exponent, power in enumerate(powers)}
    spread = (x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4 for x in map(inverses.__getitem__, range(256)))
    return bytes((x ^ x >> 8 ^ 0x63) & 0xFF for x in spread)


S_BOX = _s_box()
INVERSE_S_BOX = bytes(map(S_BOX.index, range(256)))


@functools.lru_cache(maxsize=8)
def _round_keys(key: bytes) -> list[bytes]:
    words, constant = [key[at : at + 4] for at in range(0, len(key), 4)], 1
    count = len(words)
    for index in range(count, 4 * (count + 7)):
        word = words[-1]
        if index % count == 0:
            word = xor((word[1:] + word[:1]).translate(S_BOX), bytes([constant, 0, 0, 0]))
            constant = gf_multiply(constant, 2)
        elif count == 8 and index % count == 4:
            word = word.translate(S_BOX)
        words.append(xor(words[-count], word))
    return [b"".join(words[at : at + 4]) for at in range(0, len(words), 4)]


def _shift_rows(state: bytes, step: int) -> bytes:
    return bytes(state[(at + 4 * step * (at % 4)) % 16] for at in range(16))


def _mix_columns(state: bytes, row: tuple[int, ...]) -> bytes:
    mixed = bytearray(16)
    for at in range(16):
        for offset, factor in enumerate(row):
            mixed[at] ^= gf_multiply(state[at - at % 4 + (at + offset) % 4], factor)
    return bytes(mixed)


def encrypt(key: bytes, block: bytes) -> bytes:
    first, *middle, last = _round_keys(key)
    state = xor(block, first)
    for round_key in middle:
        state = xor(_mix_columns(_shift_rows(state.translate(S_BOX), 1), _MIX), round_key)
    return xor(_shift_rows(state.translate(S_BOX), 1), last)


def decrypt(key: bytes, block: bytes) -> bytes:
    first, *middle, last = _round_keys(key)
    state = _shift_rows(xor(block, last), -1).translate(INVERSE_S_BOX)
    for round_key in reversed(middle):
        state = _mix_columns(xor(state, round_key), _UNMIX)
        state = _shift_rows(state, -1).translate(INVERSE_S_BOX)
    return xor(state, first)
