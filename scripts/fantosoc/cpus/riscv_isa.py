"""RV32IM, as our firmware uses it."""

from fantosoc.cpus.cpu import Isa

LOAD, CUSTOM, IMMEDIATE, STORE, REGISTER = 0x03, 0x0B, 0x13, 0x23, 0x33
BRANCH, JALR, JAL, SYSTEM = 0x63, 0x67, 0x6F, 0x73

RV32IM = Isa(
    name="vexriscv",
    compiler="riscv64-unknown-elf-gcc",
    machine="riscv",
    # The older ISA text counts CSR and fence instructions as base ones, as the libraries expect.
    flags=("-march=rv32im", "-mabi=ilp32", "-misa-spec=2.2", "-msmall-data-limit=0"),
    elf_machine="EM_RISCV",
    trap_names={
        0: "misaligned jump",
        2: "illegal instruction",
        3: "breakpoint or __builtin_trap",
        4: "misaligned load from {address}",
        6: "misaligned store to {address}",
        11: "ecall",
    },
    custom_opcode=lambda word: word >> 25 << 3 | word >> 12 & 7 if word & 0x7F == CUSTOM else None,
)
