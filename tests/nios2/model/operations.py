"""What the arithmetic, branch and memory instructions compute, by mnemonic."""

import operator
from collections.abc import Callable

WORD = 0xFFFF_FFFF


def signed(value: int, bits: int = 32) -> int:
    return value - (value >> bits - 1 << bits)


def _rotate_left(value: int, count: int) -> int:
    return value << count % 32 | value >> 32 - count % 32


def _sign_extended(immediate: int) -> int:
    return signed(immediate, 16) & WORD


def _as_it_is(immediate: int) -> int:
    return immediate


def _high(immediate: int) -> int:
    return immediate << 16


CONDITIONS: dict[str, Callable[[int, int], int]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "ge": lambda a, b: signed(a) >= signed(b),
    "lt": lambda a, b: signed(a) < signed(b),
    "geu": operator.ge,
    "ltu": operator.lt,
}

BRANCHES = {"br": lambda a, b: True, **{f"b{name}": test for name, test in CONDITIONS.items()}}

# rC = f(rA, rB), cut to 32 bits.
REGISTER_FORMS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "nor": lambda a, b: ~(a | b),
    "sll": lambda a, b: a << b % 32,
    "srl": lambda a, b: a >> b % 32,
    "sra": lambda a, b: signed(a) >> b % 32,
    "rol": _rotate_left,
    "ror": lambda a, b: _rotate_left(a, -b),
    **{f"cmp{name}": test for name, test in CONDITIONS.items()},
}

# rC = f(rA, IMM5), with f from the register form named here.
SHIFT_FORMS = {"slli": "sll", "srli": "srl", "srai": "sra", "roli": "rol"}

# rB = f(rA, widen(IMM16)), likewise.
IMMEDIATE_FORMS = {
    **{f"{f}i": (f, _sign_extended) for f in ("add", "mul", "cmpeq", "cmpne", "cmpge", "cmplt")},
    **{f"{f}i": (f, _as_it_is) for f in ("and", "or", "xor", "cmpgeu", "cmpltu")},
    **{f"{f}hi": (f, _high) for f in ("and", "or", "xor")},
}

# Widths in bytes.
LOADS = {
    f"ld{kind}{io}": width
    for kind, width in {"b": 1, "bu": 1, "h": 2, "hu": 2, "w": 4}.items()
    for io in ("", "io")
}
STORES = {
    f"st{kind}{io}": width for kind, width in {"b": 1, "h": 2, "w": 4}.items() for io in ("", "io")
}
SIGNED_LOADS = ("ldb", "ldbio", "ldh", "ldhio")

DATA_CACHE_INSTRUCTIONS = ("flushd", "flushda", "initd", "initda")
UNIMPLEMENTED = ("mulxss", "mulxsu", "mulxuu", "div", "divu")  # options that a default /f lacks
ILLEGAL = ("illegal", "rdprs", "wrprs")  # the last two need shadow register sets
