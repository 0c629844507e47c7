"""Defines what the tool must know of an instruction set."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fantosoc.isa.instruction import Encoding, Flow, Instruction, Meaning, Operands

Pattern = tuple[int, int]  # a mask, and the value that an instruction has under it


class Abi(NamedTuple):
    """Tells how to follow a program's calls, and how to name its registers."""

    registers: Sequence[str] = ()
    calls: Sequence[Pattern] = ()
    returns: Sequence[Pattern] = ()
    exception_returns: Sequence[Pattern] = ()
    first_argument: int = 0  # the register of a C function's first argument
    stack_alignment: int = 4
    aliases: Mapping[str, int] = {}  # the assembler's other names for registers
    # Each of these has a bit for each register.
    arguments: int = 0
    results: int = 0
    scratch: int = 0  # that a call may change
    reserved: int = 0  # that compiled code never takes for a value

    @property
    def numbers(self) -> dict[str, int]:
        return {**self.aliases, **{name: number for number, name in enumerate(self.registers)}}


class Mnemonics(NamedTuple):
    load: str = ""  # of a word
    store: str = ""
    address: str = ""  # puts a symbol's value in a register


class CustomSlot(NamedTuple):
    """Tells which RISC-V instruction words stand for some opcodes, an aligned power of two."""

    opcodes: range = range(1024)
    major_opcode: str = "custom-0"
    first_function_id: int = 0  # in {funct7, funct3}; with an immediate, in funct3 alone
    immediate: bool = False

    @property
    def is_default(self) -> bool:
        """Tell whether a stock core reaches it, which passes on custom-0's function IDs."""
        return self == CustomSlot(self.opcodes, first_function_id=self.opcodes.start)


def no_operands(word: int) -> Operands:
    return 0, 0, 0


def _never_jumps(word: int, address: int) -> tuple[int | None, bool]:
    return None, True


@dataclass(frozen=True, eq=False)
class Isa:
    """Describes an instruction set with its extensions, and says nothing of pipelines or caches."""

    name: str  # as -march spells it, where the compiler has that flag
    family: str  # what stays when extensions change; it names a folder of sw/bsp/
    compiler: str
    machine: str  # how the compiler's -dumpmachine starts
    extensions: tuple[str, ...] = ()  # those that `--isa` added
    flags: tuple[str, ...] = ()  # for compiling and linking alike
    clang_flags: tuple[str, ...] = ()  # in place of `flags`; empty if Clang has no such target
    elf_machine: str = ""
    abi: Abi = field(default_factory=Abi)
    trap_names: Mapping[int, str] = field(default_factory=dict)
    encodings: Sequence[Encoding] = ()  # a word means the first that it matches
    unknown_operands: Callable[[int], Operands] = no_operands  # what any other word may read
    # Given a word and its address: where it may jump, if that is fixed, and whether it may go on.
    jump: Callable[[int, int], tuple[int | None, bool]] = _never_jumps
    # Given the same: the register that it writes, or 0, and the value if that is a constant.
    result: Callable[[int, int], tuple[int, int | None]] = lambda word, address: (0, None)
    meanings: Mapping[str, Meaning] = field(default_factory=dict)  # by name
    nop: int = 0
    # Given a word that it lacks, and its program's attributes: what would add it, if anything.
    explain_absent: Callable[[int, bytes], str] | None = None
    mnemonics: Mnemonics = field(default_factory=Mnemonics)

    def decode(self, word: int) -> Instruction:
        """Look a word up in the table. One that no row matches is unknown."""
        for name, match, flow, mask, operands, width, branches, bypasses in self.encodings:
            if word & mask == match:
                return Instruction(name, flow, *operands(word), width, branches, bypasses)
        return Instruction("unknown", Flow.UNKNOWN, *self.unknown_operands(word))

    @functools.cached_property
    def _custom_encodings(self) -> list[Encoding]:
        return [encoding for encoding in self.encodings if encoding.flow is Flow.CUSTOM]

    def custom_opcode(self, word: int) -> int | None:
        """Return the opcode of a custom instruction, or None. It is quick enough for whole ELFs."""
        for encoding in self._custom_encodings:
            if word & encoding.mask == encoding.match:
                return encoding.operands(word)[2]
        return None
