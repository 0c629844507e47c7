"""The instructions of each CPU as assembly, and the trace of a program that uses them."""

from typing import NamedTuple

import numpy as np

from fantosoc.soc.system import System


class Mnemonics(NamedTuple):
    on_registers: list[str]
    on_immediates: dict[str, range]
    loads: dict[str, int]  # and their widths
    stores: dict[str, int]
    branches: list[str]


def _each(names, value):
    return dict.fromkeys(names.split(), value)


_SHIFTS = _each("slli srli srai", range(32))
MNEMONICS = {
    "vexriscv": Mnemonics(
        "add sub sll slt sltu xor srl sra or and mul mulh mulhsu mulhu div divu rem remu".split(),  # noqa: SIM905
        _each("addi slti sltiu xori ori andi", range(-2048, 2048)) | _SHIFTS,
        {"lb": 1, "lbu": 1, "lh": 2, "lhu": 2, "lw": 4},
        {"sb": 1, "sh": 2, "sw": 4},
        ["beq", "bne", "blt", "bge", "bltu", "bgeu"],
    ),
    "nios2": Mnemonics(
        "add sub mul and or xor nor sll srl sra rol ror cmpeq cmpne cmplt cmpge cmpltu cmpgeu".split(),  # noqa: SIM905, E501
        _each("addi muli cmpeqi cmpnei cmplti cmpgei", range(-32768, 32768))
        | _each("andi ori xori andhi orhi xorhi cmpltui cmpgeui", range(65536))
        | _SHIFTS
        | {"roli": range(32)},
        {"ldb": 1, "ldbu": 1, "ldh": 2, "ldhu": 2, "ldw": 4},
        {"stb": 1, "sth": 2, "stw": 4},
        ["beq", "bne", "blt", "bge", "bltu", "bgeu"],
    ),
}


def traced(lab, cpu, source, **choices):
    """The program's ELF, and all that it retires."""
    system = System.named(cpu, **choices)
    elf = lab.program(source, system)
    with lab.target(system).start(elf) as console:
        console.allow(5_000_000)
        console.simulator.trace()
        heard = b""
        while b"\n" not in heard:
            heard += console.receive()
        assert b"exit" in heard, heard
        return elf, console.simulator.take_trace()


def visits(trace, address):
    return np.flatnonzero(trace["pc"] == address)
