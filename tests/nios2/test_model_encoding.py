"""The encoding tables against known words and against binutils."""

import struct
from random import Random

import pytest

from fantosoc.firmware import nios2_gcc
from fantosoc.support import process
from nios2.model import operations
from nios2.model.encoding import OP, OPX, READ_A, READ_B, WRITE_C, decode, encode

KNOWN = [
    (0x29C7883A, "add", {"c": 3, "a": 5, "b": 7}),
    (0x2807D27A, "srai", {"c": 3, "a": 5, "immediate": 9}),
    (0x29C48D04, "addi", {"b": 7, "a": 5, "immediate": 0x1234}),
    (0x29C48D2B, "ldhuio", {"b": 7, "a": 5, "immediate": 0x1234}),
    (0x29C00226, "beq", {"a": 5, "b": 7, "immediate": 8}),
    (0x00010000, "call", {"immediate": 0x400}),
    (0x283EE83A, "callr", {"a": 5}),
    (0xF800283A, "ret", {}),
    (0xEF80083A, "eret", {}),
    (0x003B683A, "trap", {}),
    (0x003DA03A, "break", {}),
    (0x0001883A, "add", {}),
    (0x000730FA, "rdctl", {"c": 3, "immediate": 3}),
    (0x280170FA, "wrctl", {"a": 5, "immediate": 3}),
    (0x2145C0F2, "custom", {"c": 2, "a": 4, "b": 5, "immediate": READ_A | READ_B | WRITE_C | 3}),
    (0x29C63FF2, "custom", {"c": 3, "a": 5, "b": 7, "immediate": 255}),
]


@pytest.mark.parametrize(("word", "name", "fields"), KNOWN)
def test_known_words(word, name, fields):
    assert encode(name, **fields) == word
    assert decode(word).name == name
    assert decode(word)._asdict().items() >= fields.items()


@pytest.mark.parametrize(
    ("name", "fields"),
    [("add", {"a": 32}), ("slli", {"immediate": 32}), ("addi", {"immediate": -32769})],
)
def test_a_field_that_does_not_fit_is_refused(name, fields):
    with pytest.raises(ValueError, match="does not fit"):
        encode(name, **fields)


def in_assembly(name, random):
    """Random operands for an instruction, as text and as fields."""
    a, b, c, small = (random.randrange(32) for _ in range(4))
    offset = 4 * random.randrange(-0x2000, 0x2000)
    if name in (*operations.REGISTER_FORMS, *operations.UNIMPLEMENTED):
        return f"r{c}, r{a}, r{b}", (a, b, c)
    if name in operations.SHIFT_FORMS:
        return f"r{c}, r{a}, {small}", (a, 0, c, small)
    if name in operations.IMMEDIATE_FORMS or name == "rdprs":
        number = random.randrange(0x8000)
        return f"r{b}, r{a}, {number}", (a, b, 0, number)
    if name in (*operations.LOADS, *operations.STORES):
        return f"r{b}, {offset}(r{a})", (a, b, 0, offset)
    if name in operations.DATA_CACHE_INSTRUCTIONS:
        return f"{offset}(r{a})", (a, 0, 0, offset)
    if name in operations.BRANCHES and name != "br":
        return f"r{a}, r{b}, . + 4 + {offset}", (a, b, 0, offset)
    if name in ("callr", "jmp", "flushi", "initi"):
        return f"r{a % 31}", (a % 31,)
    target, opcode = random.getrandbits(26), random.randrange(256)
    return {
        "br": (f". + 4 + {offset}", (0, 0, 0, offset)),
        "call": (f"{4 * target}", (0, 0, 0, target)),
        "jmpi": (f"{4 * target}", (0, 0, 0, target)),
        "custom": (f"{opcode}, r{c}, c{a}, r{b}", (a, b, c, READ_B | WRITE_C | opcode)),
        "nextpc": (f"r{c}", (0, 0, c)),
        "rdctl": (f"r{c}, ctl{small}", (0, 0, c, small)),
        "wrctl": (f"ctl{small}, r{a}", (a, 0, 0, small)),
        "wrprs": (f"r{c}, r{a}", (a, 0, c)),
        "trap": (f"{small}", (0, 0, 0, small)),
        "break": (f"{small}", (0, 0, 0, small)),
    }.get(name, ("", ()))


def test_every_mnemonic_against_binutils(tmp_path):
    random = Random(1)
    cases = [(name, *in_assembly(name, random)) for name in (*OP, *OPX) for _ in range(8)]
    lines = [".set noat", ".set nobreak", ".set norelax"]
    lines += [f"{name} {operands}" for name, operands, _ in cases]
    (tmp_path / "all.s").write_text("\n".join(lines) + "\n")
    for tool, *arguments in (
        ("as", "all.s", "-o", "all.o"),
        ("ld", "-Ttext=0x100000", "-e0", "all.o", "-o", "all.elf"),
        ("objcopy", "-Obinary", "-j.text", "all.elf", "all.bin"),
    ):
        program = nios2_gcc.compiler().with_name(f"{nios2_gcc.TARGET}-{tool}")
        outcome = process.run([program, *arguments], cwd=tmp_path)
        assert outcome.returncode == 0, outcome.stdout
    words = struct.iter_unpack("<I", (tmp_path / "all.bin").read_bytes())
    for (name, operands, fields), (word,) in zip(cases, words, strict=True):
        assert (encode(name, *fields), decode(word).name) == (word, name), operands
