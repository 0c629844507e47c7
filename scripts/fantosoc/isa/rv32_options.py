"""Adds to RV32IM what a system may choose: ratified extensions, and its units' own encodings."""

import functools
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from fantosoc.errors import BadInput
from fantosoc.isa import rv32
from fantosoc.isa.instruction import Encoding, Flow, Operands
from fantosoc.isa.isa import CustomSlot, Isa

MAJOR_OPCODES = {"custom-0": 0x0B, "custom-1": 0x2B, "custom-2": 0x5B, "custom-3": 0x7B}
_FORMS: dict[str, tuple[int, Callable[[int], Operands]]] = {
    "binary": (rv32.FUNCT7, rv32.two_registers),
    "unary": (0xFFF0_707F, rv32.one_register),
    "shift": (rv32.FUNCT7, rv32.i_type),
    "byte": (0x3E00_707F, rv32.registers_and_byte),
}


def _rows(form: str, flow: Flow = Flow.NAMED, /, **matches: int) -> list[Encoding]:
    named = {name.replace("_", "."): match for name, match in matches.items()}
    return [Encoding(name, match, flow, *_FORMS[form]) for name, match in named.items()]


_IN_ZBB_AND_ZBKB = [
    *_rows("binary", Flow.AND, andn=0x4000_7033),
    *_rows("binary", Flow.OR, orn=0x4000_6033),
    *_rows("binary", Flow.XOR, xnor=0x4000_4033),
    *_rows("binary", Flow.ROTATE_LEFT, rol=0x6000_1033),
    *_rows("binary", Flow.ROTATE_RIGHT, ror=0x6000_5033),
    *_rows("shift", Flow.ROTATE_RIGHT, rori=0x6000_5013),
    *_rows("unary", rev8=0x6980_5013),
]
# In the order of their bits in the system ID and in `hw/rtl/extensions/extensions.sv`.
EXTENSIONS = {
    "zbb": [
        *_IN_ZBB_AND_ZBKB,
        *_rows("unary", clz=0x6000_1013, ctz=0x6010_1013, cpop=0x6020_1013, orc_b=0x2870_5013),
        *_rows("unary", sext_b=0x6040_1013, sext_h=0x6050_1013, zext_h=0x0800_4033),
        *_rows("binary", min=0x0A00_4033, minu=0x0A00_5033, max=0x0A00_6033, maxu=0x0A00_7033),
    ],
    "zbkb": [
        *_IN_ZBB_AND_ZBKB,
        *_rows("binary", pack=0x0800_4033, packh=0x0800_7033),  # zext.h is a pack with zero
        *_rows("unary", brev8=0x6870_5013, zip=0x08F0_1013, unzip=0x08F0_5013),
    ],
    "zbkc": _rows("binary", clmul=0x0A00_1033, clmulh=0x0A00_3033),
    "zbkx": _rows("binary", xperm4=0x2800_2033, xperm8=0x2800_4033),
    "zknd": _rows("byte", aes32dsi=0x2A00_0033, aes32dsmi=0x2E00_0033),
    "zkne": _rows("byte", aes32esi=0x2200_0033, aes32esmi=0x2600_0033),
    "zknh": [
        *_rows("unary", sha256sum0=0x1000_1013, sha256sum1=0x1010_1013),
        *_rows("unary", sha256sig0=0x1020_1013, sha256sig1=0x1030_1013),
        *_rows("binary", sha512sum0r=0x5000_0033, sha512sum1r=0x5200_0033),
        *_rows("binary", sha512sig0l=0x5400_0033, sha512sig1l=0x5600_0033),
        *_rows("binary", sha512sig0h=0x5C00_0033, sha512sig1h=0x5E00_0033),
    ],
}
_ZKN = EXTENSIONS.keys() - {"zbb"}
_ALWAYS_THERE = {"rv32im", "zicsr", "zifencei"}


def parse(text: str) -> tuple[str, ...]:
    """Return the extensions in a name such as "rv32im_zbkb", in their order."""
    parts = set(text.strip().lower().split("_"))
    if unknown := sorted(parts - {*_ALWAYS_THERE, *EXTENSIONS, "zkn"}):
        raise BadInput(
            f"the instruction set {text!r} has {unknown[0]!r}, which is not offered. Write rv32im, "
            f"and then any of {', '.join(EXTENSIONS)} or zkn, as in rv32im_zbb_zkn."
        )
    return tuple(part for part in EXTENSIONS if part in parts or ("zkn" in parts and part in _ZKN))


def name(extensions: Collection[str]) -> str:
    parts = {*extensions} - _ZKN | {"zkn"} if _ZKN.issubset(extensions) else {*extensions}
    return "_".join(["rv32im", *sorted(parts)])


def mask(extensions: Collection[str]) -> int:
    return sum(1 << bit for bit, part in enumerate(EXTENSIONS) if part in extensions)


def _slot_operands(slot: CustomSlot, word: int) -> Operands:
    a, b, function_id = rv32.cfu_operands(word)
    return a, 0 if slot.immediate else b, slot.opcodes[function_id % len(slot.opcodes)]


def _function_fields(function_id: int) -> int:
    return (function_id >> 3 & 0x7F) << 25 | (function_id & 7) << 12


def encoding(slot: CustomSlot) -> Encoding:
    """Return the row that leads from a unit's instruction words to its opcodes."""
    fixed = _function_fields(-len(slot.opcodes)) & (rv32.FUNCT3 if slot.immediate else rv32.FUNCT7)
    match = _function_fields(slot.first_function_id) | MAJOR_OPCODES[slot.major_opcode]
    operands = functools.partial(_slot_operands, slot)
    return Encoding("custom", match, Flow.CUSTOM, fixed | rv32.OPCODE, operands)


def _explain_absent(present: Collection[str], word: int, attributes: bytes) -> str:
    """Advise on all the extensions that a program was compiled for, so that one try is enough."""
    for major, match in MAJOR_OPCODES.items():
        if word & rv32.OPCODE == match:
            return f"no unit of this SoC takes this {major} instruction; see `major_opcode`"
    rows = ((part, row) for part in EXTENSIONS for row in EXTENSIONS[part])
    if not (names := {part: row.name for part, row in rows if word & row.mask == row.match}):
        return ""
    wanted = {*present, *(part for part in EXTENSIONS if f"_{part}".encode() in attributes)}
    part = min(wanted & names.keys() or names)
    flag = f"--isa {name({*wanted, part})}"
    return f"`{names[part]}` belongs to {part.capitalize()}, which this core lacks; add {flag}"


def rv32im(
    nonstandard: Sequence[Encoding], extensions: tuple[str, ...], slots: Sequence[CustomSlot]
) -> Isa:
    """Return RV32IM with one core's own instructions, these extensions and these units."""
    added = dict.fromkeys(row for part in extensions for row in EXTENSIONS[part])
    isa = rv32.define(name(extensions), [*nonstandard, *added, *map(encoding, slots)])
    explain = functools.partial(_explain_absent, extensions)
    return replace(isa, extensions=extensions, explain_absent=explain)
