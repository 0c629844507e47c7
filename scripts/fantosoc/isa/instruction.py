"""Describes what an instruction does with its operands, in terms that no instruction set owns."""

import enum
from collections.abc import Callable
from typing import NamedTuple

IMMEDIATE = 32  # in place of a register's number

Operands = tuple[int, int, int]  # the registers a and b, and the immediate


class Flow(enum.IntEnum):
    """Selects the taint tracker's rule. `sim/taint/operation.h` has the same order."""

    UNKNOWN = 0
    PUBLIC = enum.auto()  # its result, if it has one, owes nothing to a general register
    ADD = enum.auto()
    SUBTRACT = enum.auto()
    MULTIPLY = enum.auto()
    MIX = enum.auto()  # any bit of the result may follow any bit of an operand
    DIVIDE = enum.auto()
    AND = enum.auto()
    OR = enum.auto()
    NOR = enum.auto()
    XOR = enum.auto()
    SHIFT_LEFT = enum.auto()
    SHIFT_RIGHT = enum.auto()
    SHIFT_SIGNED = enum.auto()
    ROTATE_LEFT = enum.auto()
    ROTATE_RIGHT = enum.auto()
    EQUAL = enum.auto()  # each comparison also stands for its opposite
    LESS = enum.auto()
    LESS_SIGNED = enum.auto()
    LOAD = enum.auto()  # from a + immediate
    LOAD_SIGNED = enum.auto()
    STORE = enum.auto()  # of b
    CACHE_LINE = enum.auto()  # flushes or drops the line of a + b
    JUMP = enum.auto()  # a call, if it writes a register
    CUSTOM = enum.auto()  # the immediate is its opcode
    CONTROL = enum.auto()  # writes a to a control register
    NAMED = enum.auto()  # a function of a and b that `sim/taint/named.h` knows by its name


class Meaning(enum.IntEnum):
    """Tells apart the instructions of one flow. `sim/taint/operation.h` has the same order."""

    PLAIN = 0  # or, where the flow does not settle the result, unknown
    NEGATED = enum.auto()  # the opposite of its comparison
    QUOTIENT = enum.auto()
    SIGNED_QUOTIENT = enum.auto()
    REMAINDER = enum.auto()
    SIGNED_REMAINDER = enum.auto()
    HIGH_PRODUCT = enum.auto()
    SIGNED_HIGH_PRODUCT = enum.auto()
    INVERTED = enum.auto()  # b is complemented first


def meanings(**names: str) -> dict[str, Meaning]:
    return {name: Meaning[meaning] for meaning in names for name in names[meaning].split()}


class Encoding(NamedTuple):
    """Covers, as a row of a decoding table, the words for which `word & mask == match`."""

    name: str
    match: int
    flow: Flow
    mask: int
    operands: Callable[[int], Operands]
    width: int = 0  # of a load or store, in bytes
    branches: bool = False  # on the comparison
    bypasses: bool = False  # passes the data cache, whatever the address


class Instruction(NamedTuple):
    """Holds a decoded word. It lacks the register that it writes, since a trace names that."""

    name: str
    flow: Flow
    a: int = 0
    b: int = 0
    immediate: int = 0
    width: int = 0
    branches: bool = False
    bypasses: bool = False

    @property
    def reads(self) -> tuple[int, ...]:
        return (self.a,) if self.b == IMMEDIATE else (self.a, self.b)


def signed(value: int, bits: int) -> int:
    return value - (value >> bits - 1 << bits)
