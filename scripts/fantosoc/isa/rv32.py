"""Decodes RV32IM. `rv32_options.py` has the rows that only some systems add."""

from collections.abc import Sequence

from fantosoc.isa.instruction import IMMEDIATE, Encoding, Flow, Operands, meanings, signed
from fantosoc.isa.isa import Abi, Isa, Mnemonics, no_operands

# The masks of a word's fixed fields, each with those before it.
OPCODE, FUNCT3, FUNCT7 = 0x7F, 0x707F, 0xFE00_707F
_OP_IMM, _STORE, _BRANCH, _JALR, _JAL = 0x13, 0x23, 0x63, 0x67, 0x6F


def one_register(word: int) -> Operands:
    return word >> 15 & 31, 0, 0


def two_registers(word: int) -> Operands:
    return word >> 15 & 31, word >> 20 & 31, 0


def registers_and_byte(word: int) -> Operands:
    return word >> 15 & 31, word >> 20 & 31, word >> 30


def i_type(word: int) -> Operands:
    return word >> 15 & 31, IMMEDIATE, signed(word >> 20, 12)


def _s_type(word: int) -> Operands:
    return word >> 15 & 31, word >> 20 & 31, signed(word >> 25 << 5 | word >> 7 & 31, 12)


def cfu_operands(word: int) -> Operands:
    """Give the function ID, {funct7, funct3}, as the immediate."""
    return word >> 15 & 31, word >> 20 & 31, word >> 25 << 3 | word >> 12 & 7


def _unknown_operands(word: int) -> Operands:
    return one_register(word) if word & OPCODE == _OP_IMM else two_registers(word)


# With Zicsr and Zifencei. A secret cannot be followed through ecall, ebreak, mret or wfi, so they
# have no row.
_BASE = (
    Encoding("lui", 0x37, Flow.PUBLIC, OPCODE, no_operands),
    Encoding("auipc", 0x17, Flow.PUBLIC, OPCODE, no_operands),
    Encoding("jal", _JAL, Flow.JUMP, OPCODE, no_operands),
    Encoding("jalr", _JALR, Flow.JUMP, FUNCT3, one_register),
    Encoding("beq", 0x0063, Flow.EQUAL, FUNCT3, two_registers, branches=True),
    Encoding("bne", 0x1063, Flow.EQUAL, FUNCT3, two_registers, branches=True),
    Encoding("blt", 0x4063, Flow.LESS_SIGNED, FUNCT3, two_registers, branches=True),
    Encoding("bge", 0x5063, Flow.LESS_SIGNED, FUNCT3, two_registers, branches=True),
    Encoding("bltu", 0x6063, Flow.LESS, FUNCT3, two_registers, branches=True),
    Encoding("bgeu", 0x7063, Flow.LESS, FUNCT3, two_registers, branches=True),
    Encoding("lb", 0x0003, Flow.LOAD_SIGNED, FUNCT3, i_type, width=1),
    Encoding("lh", 0x1003, Flow.LOAD_SIGNED, FUNCT3, i_type, width=2),
    Encoding("lw", 0x2003, Flow.LOAD_SIGNED, FUNCT3, i_type, width=4),
    Encoding("lbu", 0x4003, Flow.LOAD, FUNCT3, i_type, width=1),
    Encoding("lhu", 0x5003, Flow.LOAD, FUNCT3, i_type, width=2),
    Encoding("sb", 0x0023, Flow.STORE, FUNCT3, _s_type, width=1),
    Encoding("sh", 0x1023, Flow.STORE, FUNCT3, _s_type, width=2),
    Encoding("sw", 0x2023, Flow.STORE, FUNCT3, _s_type, width=4),
    Encoding("addi", 0x0013, Flow.ADD, FUNCT3, i_type),
    Encoding("slti", 0x2013, Flow.LESS_SIGNED, FUNCT3, i_type),
    Encoding("sltiu", 0x3013, Flow.LESS, FUNCT3, i_type),
    Encoding("xori", 0x4013, Flow.XOR, FUNCT3, i_type),
    Encoding("ori", 0x6013, Flow.OR, FUNCT3, i_type),
    Encoding("andi", 0x7013, Flow.AND, FUNCT3, i_type),
    Encoding("slli", 0x0000_1013, Flow.SHIFT_LEFT, FUNCT7, i_type),
    Encoding("srli", 0x0000_5013, Flow.SHIFT_RIGHT, FUNCT7, i_type),
    Encoding("srai", 0x4000_5013, Flow.SHIFT_SIGNED, FUNCT7, i_type),
    Encoding("add", 0x0000_0033, Flow.ADD, FUNCT7, two_registers),
    Encoding("sub", 0x4000_0033, Flow.SUBTRACT, FUNCT7, two_registers),
    Encoding("sll", 0x0000_1033, Flow.SHIFT_LEFT, FUNCT7, two_registers),
    Encoding("slt", 0x0000_2033, Flow.LESS_SIGNED, FUNCT7, two_registers),
    Encoding("sltu", 0x0000_3033, Flow.LESS, FUNCT7, two_registers),
    Encoding("xor", 0x0000_4033, Flow.XOR, FUNCT7, two_registers),
    Encoding("srl", 0x0000_5033, Flow.SHIFT_RIGHT, FUNCT7, two_registers),
    Encoding("sra", 0x4000_5033, Flow.SHIFT_SIGNED, FUNCT7, two_registers),
    Encoding("or", 0x0000_6033, Flow.OR, FUNCT7, two_registers),
    Encoding("and", 0x0000_7033, Flow.AND, FUNCT7, two_registers),
    Encoding("fence", 0x000F, Flow.PUBLIC, FUNCT3, no_operands),
    Encoding("fence.i", 0x100F, Flow.PUBLIC, FUNCT3, no_operands),
    Encoding("csrrw", 0x1073, Flow.CONTROL, FUNCT3, one_register),
    Encoding("csrrs", 0x2073, Flow.CONTROL, FUNCT3, one_register),
    Encoding("csrrc", 0x3073, Flow.CONTROL, FUNCT3, one_register),
    Encoding("csrrwi", 0x5073, Flow.CONTROL, FUNCT3, no_operands),
    Encoding("csrrsi", 0x6073, Flow.CONTROL, FUNCT3, no_operands),
    Encoding("csrrci", 0x7073, Flow.CONTROL, FUNCT3, no_operands),
    Encoding("mul", 0x0200_0033, Flow.MULTIPLY, FUNCT7, two_registers),
    Encoding("mulh", 0x0200_1033, Flow.MIX, FUNCT7, two_registers),
    Encoding("mulhsu", 0x0200_2033, Flow.MIX, FUNCT7, two_registers),
    Encoding("mulhu", 0x0200_3033, Flow.MIX, FUNCT7, two_registers),
    Encoding("div", 0x0200_4033, Flow.DIVIDE, FUNCT7, two_registers),
    Encoding("divu", 0x0200_5033, Flow.DIVIDE, FUNCT7, two_registers),
    Encoding("rem", 0x0200_6033, Flow.DIVIDE, FUNCT7, two_registers),
    Encoding("remu", 0x0200_7033, Flow.DIVIDE, FUNCT7, two_registers),
)


def _jump(word: int, address: int) -> tuple[int | None, bool]:
    opcode, links, sign = word & OPCODE, bool(word >> 7 & 31), -(word >> 31)
    if opcode == _BRANCH:
        offset = sign << 12 | word << 4 & 0x800 | word >> 20 & 0x7E0 | word >> 7 & 30
        return address + offset, True
    if opcode == _JAL:
        offset = sign << 20 | word & 0xFF000 | word >> 9 & 0x800 | word >> 20 & 0x7FE
        return address + offset, links
    return None, links or opcode != _JALR


def _result(word: int, address: int) -> tuple[int, int | None]:
    opcode, upper = word & OPCODE, word & 0xFFFF_F000
    constants = {0x37: upper, 0x17: address + upper, _JAL: address + 4, _JALR: address + 4}
    return 0 if opcode in (_BRANCH, _STORE) else word >> 7 & 31, constants.get(opcode)


_MEANINGS = meanings(
    NEGATED="bne bge bgeu",
    INVERTED="andn orn xnor",
    QUOTIENT="divu",
    SIGNED_QUOTIENT="div",
    REMAINDER="remu",
    SIGNED_REMAINDER="rem",
    HIGH_PRODUCT="mulhu",
    SIGNED_HIGH_PRODUCT="mulh",
)
_REGISTERS = """zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7
    s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6"""
_RA, _MRET = 1, 0x3020_0073
_ABI = Abi(
    registers=_REGISTERS.split(),
    calls=[(0xFFF, _RA << 7 | _JAL), (0xFFF, _RA << 7 | _JALR)],
    returns=[(0xFFFF_FFFF, _RA << 15 | _JALR)],
    exception_returns=[(0xFFFF_FFFF, _MRET)],
    first_argument=10,
    stack_alignment=16,
    aliases={"fp": 8, **{f"x{number}": number for number in range(32)}},
    arguments=0x0003_FC00,
    results=0x0000_0C00,
    scratch=0xF003_FCE2,
    reserved=0x0000_001D,
)
_TRAP_NAMES = {
    0: "misaligned jump",
    2: "illegal instruction",
    3: "breakpoint or __builtin_trap",
    4: "misaligned load from {address}",
    6: "misaligned store to {address}",
    11: "ecall",
}


def define(name: str, added: Sequence[Encoding]) -> Isa:
    """Return the instruction set of this name, which is RV32IM with these further rows."""
    flags = (f"-march={name}", "-mabi=ilp32", "-msmall-data-limit=0")
    return Isa(
        name=name,
        family="rv32",
        compiler="riscv64-unknown-elf-gcc",
        machine="riscv",
        # The older ISA text counts CSR and fence instructions as base ones, as the libraries do.
        flags=(*flags[:2], "-misa-spec=2.2", flags[2]),
        clang_flags=("--target=riscv32-unknown-elf", *flags),
        elf_machine="EM_RISCV",
        abi=_ABI,
        trap_names=_TRAP_NAMES,
        encodings=(*_BASE, *added),
        unknown_operands=_unknown_operands,
        jump=_jump,
        result=_result,
        meanings=_MEANINGS,
        nop=_OP_IMM,
        mnemonics=Mnemonics("lw", "sw", "la"),
    )
