"""The instruction words that the timing tests put on the stopwatch."""

from fantosoc.catalog.manifest import builtin_catalog
from nios2.model.encoding import READ_A, READ_B, WRITE_C, encode
from nios2.stopwatch import (
    BODY,
    DATA,
)

RESULT, X, Y = 2, 3, 4
SKIPPED = 0xFFFFFFFF  # an illegal instruction, for jumps to pass over


def r_type(name):
    return encode(name, a=X, b=Y, c=RESULT)


def i_type(name, immediate=5):
    return encode(name, a=X, b=RESULT, immediate=immediate)


def shift_by(name, count=5):
    return encode(name, a=X, c=RESULT, immediate=count)


def custom(unit):
    fields = READ_A | READ_B | WRITE_C | unit.first_opcode
    return encode("custom", a=X, b=Y, c=RESULT, immediate=fields)


def access(name, base=DATA, offset=0):
    return encode(name, a=base, b=RESULT, immediate=offset)


def address_in(register, words):
    return [encode("addi", a=BODY, b=register, immediate=4 * words)]


LOADS, STORES = ("ldb", "ldbu", "ldh", "ldhu", "ldw"), ("stb", "sth", "stw")
SHIFTS, SHIFTS_BY = ("sll", "srl", "sra", "rol", "ror"), ("slli", "srli", "srai", "roli")
COMPARES = ("cmpeq", "cmpne", "cmpge", "cmplt", "cmpgeu", "cmpltu")
CLEAN, DIRTY = [access("ldw")], [access("stw")]
PROMPT = {
    **{name: r_type(name) for name in ("add", "sub", "and", "or", "xor", "nor", *COMPARES)},
    **{name: i_type(name) for name in ("addi", "andi", "ori", "xori", "andhi", "orhi", "xorhi")},
    **{f"{name}i": i_type(f"{name}i") for name in COMPARES},
    "nextpc": encode("nextpc", c=RESULT),
    "custom": custom(builtin_catalog().units["parity"]),
}
LATE = {
    **{name: r_type(name) for name in (*SHIFTS, "mul")},
    **{name: shift_by(name) for name in SHIFTS_BY},
    **{name: access(name) for name in LOADS},
    "muli": i_type("muli"),
    "rdctl": encode("rdctl", c=RESULT),
}
USES = [encode("add", a=RESULT, c=5), encode("add", b=RESULT, c=5)]
