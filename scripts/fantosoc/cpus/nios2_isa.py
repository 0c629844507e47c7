"""Nios II R1: the fields of its instruction words, and how it is compiled for."""

import functools
from typing import NamedTuple

from fantosoc.cpus.cpu import Isa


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


class Instruction(NamedTuple):
    name: str  # "illegal" for an unassigned code
    a: int = 0
    b: int = 0
    c: int = 0
    immediate: int = 0  # IMM5, IMM16 or IMM26 without a sign, or bits 16:6 of `custom`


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
