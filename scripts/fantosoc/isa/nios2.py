"""Decodes Nios II R1, and tells how to compile for it."""

from collections.abc import Callable, Iterator

from fantosoc.isa.instruction import IMMEDIATE, Encoding, Flow, Operands, meanings, signed
from fantosoc.isa.isa import Abi, Isa, Mnemonics, Pattern, no_operands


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


def _one_register(word: int) -> Operands:
    return word >> 27, 0, 0


def _two_registers(word: int) -> Operands:
    return word >> 27, word >> 22 & 31, 0


def _signed_immediate(word: int) -> Operands:
    return word >> 27, IMMEDIATE, signed(word >> 6 & 0xFFFF, 16)


def _unsigned_immediate(word: int) -> Operands:
    """Serve the shifts too, whose rules read only the five bits of IMM5."""
    return word >> 27, IMMEDIATE, word >> 6 & 0xFFFF


def _high_immediate(word: int) -> Operands:
    return word >> 27, IMMEDIATE, (word >> 6 & 0xFFFF) << 16


def _two_registers_and_offset(word: int) -> Operands:
    return word >> 27, word >> 22 & 31, signed(word >> 6 & 0xFFFF, 16)


def _custom_operands(word: int) -> Operands:
    """Give both registers, since the unit sees them whatever readra and readrb say."""
    return word >> 27, word >> 22 & 31, word >> 6 & 0xFF


def _pattern(name: str) -> Pattern:
    return (63, OP[name]) if name in OP else (63 << 11 | 63, OPX[name] << 11 | R_TYPE)


def _rows(operands: Callable[[int], Operands], **names_by_flow: str) -> Iterator[Encoding]:
    for flow, names in names_by_flow.items():
        for name in names.split():
            mask, match = _pattern(name)
            yield Encoding(name, match, Flow[flow], mask, operands)


def _accesses(rows: Iterator[Encoding]) -> Iterator[Encoding]:
    """Add the width that each name gives, and the form of each that passes the data cache."""
    for row in rows:
        yield (cached := row._replace(width={"b": 1, "h": 2, "w": 4}[row.name[2]]))
        yield cached._replace(name=f"{row.name}io", match=OP[f"{row.name}io"], bypasses=True)


_BRANCHES = _rows(_two_registers, EQUAL="beq bne", LESS="bltu bgeu", LESS_SIGNED="blt bge")
# A secret cannot be followed through an exception or a shadow register set, so trap, break, eret,
# bret, rdprs and wrprs have no row.
_ENCODINGS = (
    *_rows(_two_registers, ADD="add", SUBTRACT="sub", AND="and", OR="or", NOR="nor", XOR="xor"),
    *_rows(_two_registers, MULTIPLY="mul", MIX="mulxss mulxsu mulxuu", DIVIDE="div divu"),
    *_rows(_two_registers, SHIFT_LEFT="sll", SHIFT_RIGHT="srl", SHIFT_SIGNED="sra"),
    *_rows(_two_registers, ROTATE_LEFT="rol", ROTATE_RIGHT="ror"),
    *_rows(_two_registers, EQUAL="cmpeq cmpne", LESS="cmpltu cmpgeu", LESS_SIGNED="cmplt cmpge"),
    *_rows(_signed_immediate, ADD="addi", MULTIPLY="muli"),
    *_rows(_signed_immediate, EQUAL="cmpeqi cmpnei", LESS_SIGNED="cmplti cmpgei"),
    *_rows(_signed_immediate, CACHE_LINE="flushd flushda initd initda"),
    *_rows(_unsigned_immediate, AND="andi", OR="ori", XOR="xori", LESS="cmpltui cmpgeui"),
    *_rows(_unsigned_immediate, SHIFT_LEFT="slli", SHIFT_RIGHT="srli", SHIFT_SIGNED="srai"),
    *_rows(_unsigned_immediate, ROTATE_LEFT="roli"),
    *_rows(_high_immediate, AND="andhi", OR="orhi", XOR="xorhi"),
    *_accesses(_rows(_signed_immediate, LOAD="ldbu ldhu", LOAD_SIGNED="ldb ldh ldw")),
    *_accesses(_rows(_two_registers_and_offset, STORE="stb sth stw")),
    *(row._replace(branches=True) for row in _BRANCHES),
    *_rows(no_operands, JUMP="br call jmpi", PUBLIC="nextpc rdctl flushp sync"),
    *_rows(_one_register, JUMP="jmp ret callr", CACHE_LINE="flushi initi", CONTROL="wrctl"),
    *_rows(_custom_operands, CUSTOM="custom"),
)


def _jump(word: int, address: int) -> tuple[int | None, bool]:
    instruction = NIOS2_R1.decode(word)
    if instruction.name in J_TYPE:
        return address & 0xF000_0000 | word >> 6 << 2, instruction.name == "call"
    if instruction.name == "br" or instruction.branches:
        return address + 4 + signed(word >> 6 & 0xFFFF, 16), instruction.branches
    return None, instruction.name not in ("ret", "jmp")


def _result(word: int, address: int) -> tuple[int, int | None]:
    instruction = NIOS2_R1.decode(word)
    if instruction.name in ("call", "callr", "nextpc"):
        return 31 if instruction.name == "call" else word >> 17 & 31, address + 4
    if instruction.branches or instruction.flow in (Flow.STORE, Flow.CACHE_LINE, Flow.JUMP):
        return 0, None
    if instruction.flow is Flow.CUSTOM:
        return word >> 17 & 31 if word >> 6 & WRITE_C else 0, None
    return word >> (17 if word & 63 == R_TYPE else 22) & 31, None


_REGISTERS = """zero at r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15
    r16 r17 r18 r19 r20 r21 r22 r23 et bt gp sp fp ea ba ra"""
_ABI = Abi(
    registers=_REGISTERS.split(),
    calls=[_pattern("call"), _pattern("callr")],
    returns=[_pattern("ret")],
    exception_returns=[_pattern("eret")],
    first_argument=4,
    aliases={f"r{number}": number for number in range(32)},
    arguments=0x0000_00F0,
    results=0x0000_000C,
    scratch=0x8000_FFFC,
    reserved=0x6F00_0003,
)
NIOS2_R1 = Isa(
    name="nios2",
    family="nios2",
    compiler="nios2-elf-gcc",
    machine="nios2",
    # A default Nios II/f. No small data, so that the linker script places all of a kernel's tables.
    flags=("-mhw-mul", "-mno-hw-mulx", "-mno-hw-div", "-G0"),
    elf_machine="EM_ALTERA_NIOS2",
    abi=_ABI,
    trap_names={
        3: "trap instruction or __builtin_trap",
        4: "a multiply or divide that this core lacks (compile with -mno-hw-mulx -mno-hw-div)",
        5: "illegal instruction",
        6: "misaligned access to {address}",
        7: "misaligned jump",
        8: "division error",
        32: "break instruction",  # start.S gives it this code
    },
    encodings=_ENCODINGS,
    unknown_operands=_two_registers,
    jump=_jump,
    result=_result,
    meanings=meanings(NEGATED="bne bge bgeu cmpne cmpge cmpgeu cmpnei cmpgei cmpgeui"),
    nop=OPX["add"] << 11 | R_TYPE,
    mnemonics=Mnemonics("ldw", "stw", "movia"),
)
