"""Nios II R1: its instruction words, to and from their fields, and how it is compiled for."""

import functools
from typing import NamedTuple

from fantosoc.cpus.cpu import Isa

ET, BT, GP, SP, FP, EA, BA, RA = range(24, 32)


def _codes(table: str) -> dict[str, int]:
    return {name: code for code, name in enumerate(table.split()) if name != "-"}


# Bits 5:0, eight codes to a row.
OP = _codes("""
    call     jmpi    -       ldbu     addi    stb    br     ldb
    cmpgei   -       -       ldhu     andi    sth    bge    ldh
    cmplti   -       -       initda   ori     stw    blt    ldw
    cmpnei   -       -       flushda  xori    -      bne    -
    cmpeqi   -       -       ldbuio   muli    stbio  beq    ldbio
    cmpgeui  -       -       ldhuio   andhi   sthio  bgeu   ldhio
    cmpltui  -       custom  initd    orhi    stwio  bltu   ldwio
    rdprs    -       -       flushd   xorhi   -      -      -
""")
R_TYPE = 0x3A

# Bits 16:11 of an R-type instruction.
OPX = _codes("""
    -        eret    roli    rol      flushp  ret    nor    mulxuu
    cmpge    bret    -       ror      flushi  jmp    and    -
    cmplt    -       slli    sll      wrprs   -      or     mulxsu
    cmpne    -       srli    srl      nextpc  callr  xor    mulxss
    cmpeq    -       -       -        divu    div    rdctl  mul
    cmpgeu   initi   -       -        -       trap   wrctl  -
    cmpltu   add     -       -        break   -      sync   -
    -        sub     srai    sra      -       -      -      -
""")

J_TYPE = ("call", "jmpi")
READ_A, READ_B, WRITE_C = 1 << 10, 1 << 9, 1 << 8  # in the immediate of `custom`, above N

_OP_NAMES = {code: name for name, code in OP.items()}
_OPX_NAMES = {code: name for name, code in OPX.items()}
_IMPLIED_FIELDS = {
    "ret": RA << 27,
    "callr": RA << 17,
    "eret": EA << 27 | BA << 22,
    "bret": BA << 27,
    "trap": EA << 17,
    "break": BA << 17,
}


class Instruction(NamedTuple):
    name: str  # "illegal" for an unassigned code
    a: int = 0
    b: int = 0
    c: int = 0
    immediate: int = 0  # IMM5, IMM16 or IMM26 without a sign, or bits 16:6 of `custom`


def _field(value: int, bits: int, signed: bool = False) -> int:
    lowest = -(1 << bits - 1) if signed else 0
    if not lowest <= value < 1 << bits:
        raise ValueError(f"{value} does not fit in {bits} bits")
    return value % (1 << bits)


def encode(name: str, a: int = 0, b: int = 0, c: int = 0, immediate: int = 0) -> int:
    if name in J_TYPE:
        return _field(immediate, 26) << 6 | OP[name]
    word = _field(a, 5) << 27 | _field(b, 5) << 22
    if name in OPX:
        word |= _IMPLIED_FIELDS.get(name, 0) | _field(c, 5) << 17
        return word | OPX[name] << 11 | _field(immediate, 5) << 6 | R_TYPE
    if name == "custom":
        return word | _field(c, 5) << 17 | _field(immediate, 11) << 6 | OP[name]
    return word | _field(immediate, 16, signed=True) << 6 | OP[name]


@functools.lru_cache(maxsize=1 << 16)
def decode(word: int) -> Instruction:
    a, b, c = word >> 27, word >> 22 & 31, word >> 17 & 31
    if word & 63 == R_TYPE:
        return Instruction(_OPX_NAMES.get(word >> 11 & 63, "illegal"), a, b, c, word >> 6 & 31)
    name = _OP_NAMES.get(word & 63, "illegal")
    if name in J_TYPE:
        return Instruction(name, immediate=word >> 6)
    if name == "custom":
        return Instruction(name, a, b, c, word >> 6 & 0x7FF)
    return Instruction(name, a, b, immediate=word >> 6 & 0xFFFF)


NIOS2_R1 = Isa(
    name="nios2",
    compiler="nios2-elf-gcc",
    machine="nios2",
    # A default Nios II/f. No small data, so that the linker script places all of a kernel's tables.
    flags=("-mhw-mul", "-mno-hw-mulx", "-mno-hw-div", "-G0"),
    elf_machine="EM_ALTERA_NIOS2",
    trap_names={
        3: "trap instruction or __builtin_trap",
        4: "a multiply or divide that this core lacks (compile with -mno-hw-mulx -mno-hw-div)",
        5: "illegal instruction",
        6: "misaligned access to {address}",
        7: "misaligned jump",
        8: "division error",
        32: "break instruction",  # start.S gives it this code
    },
    custom_opcode=lambda word: word >> 6 & 0xFF if word & 63 == OP["custom"] else None,
)
