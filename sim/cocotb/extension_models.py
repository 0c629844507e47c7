"""Models each instruction of Zbb and Zkn on RV32, for the testbench and for the tests on the SoC.

A model takes `rs1`, `rs2` and the immediate, which is a rotation or the byte that AES selects.
"""

import functools
import operator
from collections.abc import Callable, Iterable

from fantosoc.isa.instruction import signed
from fantosoc.models import aes

Model = Callable[[int, int, int], int]
ONES = 0xFFFF_FFFF


def _rotate(x: int, places: int, width: int = 32) -> int:
    return (x << width | x) >> places % width & (1 << width) - 1


def _join(fields: Iterable[int], width: int) -> int:
    return sum(field << width * at for at, field in enumerate(fields))


def _split(x: int, width: int) -> list[int]:
    return [x >> at & (1 << width) - 1 for at in range(0, 32, width)]


def _carryless(a: int, b: int) -> int:
    return functools.reduce(operator.xor, (a << at for at in range(32) if b >> at & 1), 0)


def _xperm(width: int) -> Model:
    def look_up(table: int, indices: int, _: int) -> int:
        entries = dict(enumerate(_split(table, width)))
        return _join((entries.get(index, 0) for index in _split(indices, width)), width)

    return look_up


def _aes(box: bytes, column: tuple[int, ...]) -> Model:
    def step(a: int, b: int, lane: int) -> int:
        byte = box[_split(b, 8)[lane]]
        return a ^ _rotate(_join((aes.gf_multiply(byte, by) for by in column), 8), -8 * lane)

    return step


def sha2_function(x: int, width: int, first: int, second: int, third: int, shifts: bool) -> int:
    """Compute one of FIPS 180-4's sums, or with `shifts` one of its sigmas."""
    last = x >> third if shifts else _rotate(x, third, width)
    return _rotate(x, first, width) ^ _rotate(x, second, width) ^ last


def _sha256(first: int, second: int, third: int, shifts: bool = False) -> Model:
    return lambda a, _b, _: sha2_function(a, 32, first, second, third, shifts)


def _sha512(first: int, second: int, third: int, shifts: bool = False, high: bool = False) -> Model:
    def half(a: int, b: int, _: int) -> int:
        whole = a << 32 | b if high else b << 32 | a
        return sha2_function(whole, 64, first, second, third, shifts) >> 32 * high & ONES

    return half


MODELS: dict[str, Model] = {
    "andn": lambda a, b, _: a & ~b,
    "orn": lambda a, b, _: a | b ^ ONES,
    "xnor": lambda a, b, _: a ^ b ^ ONES,
    "rol": lambda a, b, _: _rotate(a, -b),
    "ror": lambda a, b, _: _rotate(a, b),
    "rori": lambda a, _, places: _rotate(a, places),
    "rev8": lambda a, *_: _join(_split(a, 8)[::-1], 8),
    "clz": lambda a, *_: 32 - a.bit_length(),
    "ctz": lambda a, *_: [*_split(a, 1), 1].index(1),
    "cpop": lambda a, *_: a.bit_count(),
    "orc.b": lambda a, *_: _join((byte and 0xFF for byte in _split(a, 8)), 8),
    "sext.b": lambda a, *_: signed(a & 0xFF, 8) & ONES,
    "sext.h": lambda a, *_: signed(a & 0xFFFF, 16) & ONES,
    "zext.h": lambda a, *_: a & 0xFFFF,
    "min": lambda a, b, _: min(signed(a, 32), signed(b, 32)) & ONES,
    "max": lambda a, b, _: max(signed(a, 32), signed(b, 32)) & ONES,
    "minu": lambda a, b, _: min(a, b),
    "maxu": lambda a, b, _: max(a, b),
    "pack": lambda a, b, _: _join((a & 0xFFFF, b & 0xFFFF), 16),
    "packh": lambda a, b, _: _join((a & 0xFF, b & 0xFF), 8),
    "brev8": lambda a, *_: _join((int(f"{byte:08b}"[::-1], 2) for byte in _split(a, 8)), 8),
    "zip": lambda a, *_: _join(_split(a, 1)[:16], 2) | _join(_split(a, 1)[16:], 2) << 1,
    "unzip": lambda a, *_: _join(_split(a, 1)[::2] + _split(a, 1)[1::2], 1),
    "clmul": lambda a, b, _: _carryless(a, b) & ONES,
    "clmulh": lambda a, b, _: _carryless(a, b) >> 32,
    "xperm4": _xperm(4),
    "xperm8": _xperm(8),
    "aes32esi": _aes(aes.S_BOX, (1,)),
    "aes32esmi": _aes(aes.S_BOX, (2, 1, 1, 3)),
    "aes32dsi": _aes(aes.INVERSE_S_BOX, (1,)),
    "aes32dsmi": _aes(aes.INVERSE_S_BOX, (14, 9, 13, 11)),
    "sha256sum0": _sha256(2, 13, 22),
    "sha256sum1": _sha256(6, 11, 25),
    "sha256sig0": _sha256(7, 18, 3, shifts=True),
    "sha256sig1": _sha256(17, 19, 10, shifts=True),
    "sha512sum0r": _sha512(28, 34, 39),
    "sha512sum1r": _sha512(14, 18, 41),
    "sha512sig0l": _sha512(1, 8, 7, shifts=True),
    "sha512sig0h": _sha512(1, 8, 7, shifts=True, high=True),
    "sha512sig1l": _sha512(19, 61, 6, shifts=True),
    "sha512sig1h": _sha512(19, 61, 6, shifts=True, high=True),
}
