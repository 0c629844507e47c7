"""Tells the search what each instruction of a linked program reads, writes and must leave alone."""

import functools
import re
import struct
from collections.abc import Collection, Iterable

from fantosoc.firmware.elf import Elf
from fantosoc.hardening.assembly import TABLE_SECTION, Assembly
from fantosoc.isa.instruction import IMMEDIATE, Flow, Meaning
from fantosoc.isa.isa import Isa
from fantosoc.soc.system import System

FOREIGN = ALL_REGISTERS = 0xFFFF_FFFF
_UNKNOWN_REGISTER, _DESTINATION = 33, 34  # as in sim/harden/block.h
_LOADS = (Flow.LOAD, Flow.LOAD_SIGNED)
_BARRIERS = (Flow.UNKNOWN, Flow.JUMP, Flow.CACHE_LINE, Flow.CONTROL)
_SYMBOLIC = re.compile(r"%|^(la|lla|j|jal|call|tail)\s")  # the linker fills in some of its bits
_NAME = re.compile(r"(?<![\w.$])[a-z]\w*\b(?![.(])")


def mask_of(registers: Iterable[int]) -> int:
    return sum({1 << number for number in registers if 0 < number < IMMEDIATE})


def registers_in(isa: Isa, text: str) -> list[re.Match[str]]:
    names = isa.abi.numbers
    return [name for name in _NAME.finditer(text) if name.start() and name[0] in names]


def with_registers(isa: Isa, text: str, word: int, destination: int, a: int, b: int) -> str:
    """Return an instruction's text with other registers. Its destination is the first."""
    old, names, numbers = isa.decode(word), registers_in(isa, text), isa.abi.numbers
    for name in reversed(names):
        number = numbers[name[0]]
        is_address = text[name.start() - 1] == "(" or not old.width
        if name is names[0] and isa.result(word, 0)[0]:
            new = destination
        else:
            new = a if number == old.a and is_address else b if number else 0
        if new != number:
            text = text[: name.start()] + isa.abi.registers[new] + text[name.end() :]
    return text


def statement_spans(elf: Elf, system: System) -> list[tuple[int, range]]:
    """Return the addresses of each line that was linked, with the statement that it belongs to."""
    table = struct.iter_unpack("<III", elf.section(TABLE_SECTION))
    return [(number, range(start, end, 4)) for number, start, end in table if start in system.ram]


class LinkedAssembly:
    """`follows_abi` says that calls and returns keep to the convention, as compiled code does."""

    def __init__(self, assembly: Assembly, elf: Elf, system: System, follows_abi: bool) -> None:
        self.elf, self._system, self._isa = elf, system, system.isa
        self._assembly, self._follows_abi = assembly, follows_abi
        self._decode = functools.cache(self._isa.decode)
        self.spans = {
            number: span
            for number, span in statement_spans(elf, system)
            if span and not any(map(self.jumps, span[:-1]))
        }
        self.statement_at = {at: number for number, span in self.spans.items() for at in span}
        self._live = dict.fromkeys(sorted(self.statement_at, reverse=True), 0)
        flows = [(at, *self._flow(at)) for at in self._live]
        while flows:  # backward, until nothing more becomes live
            before = dict(self._live)
            for at, reads, writes in flows:
                self._live[at] = self.live_after(at) & ~writes | reads
            flows = [] if self._live == before else flows

    def tables_beside(self, number: int | None) -> dict[str, int]:
        """Return the address of each datum that the file of a statement defines."""
        start, symbols = self.elf.symbols["__stack_top"], self.elf.symbols
        labels = self._assembly.labels_beside(number)
        return {
            name: symbols[name]
            for name in labels
            if symbols.get(name, 0) >= start and name[0] != "."
        }

    def jumps(self, address: int) -> bool:
        instruction = self._decode(self.elf.word_at(address))
        return instruction.branches or instruction.flow is Flow.JUMP

    def _flow(self, address: int) -> tuple[int, int]:
        word = self.elf.word_at(address)
        instruction = self._decode(word)
        reads = ALL_REGISTERS if instruction.flow is Flow.UNKNOWN else mask_of(instruction.reads)
        return reads, mask_of(self._isa.result(word, address)[:1])

    def live_before(self, address: int | None) -> int:
        return ALL_REGISTERS if address is None else self._live.get(address, ALL_REGISTERS)

    @functools.cached_property
    def _jumps(self) -> dict[int, int]:
        return {at: self.elf.word_at(at) for at in self.statement_at if self.jumps(at)}

    def live_after(self, address: int) -> int:
        if (word := self._jumps.get(address)) is None:
            return self.live_before(address + 4)
        abi, (target, goes_on) = self._isa.abi, self._isa.jump(word, address)
        following = self.live_before(address + 4) if goes_on else 0
        if self._follows_abi and any(word & mask == match for mask, match in abi.returns):
            return ALL_REGISTERS & ~abi.scratch | abi.results
        if self._follows_abi and any(word & mask == match for mask, match in abi.calls):
            passed = self._live[target] & abi.scratch if target in self._live else abi.arguments
            return following & ~abi.scratch | passed
        return following | self.live_before(target)

    def _is_pinned(self, address: int, text: str, movable_opcodes: Collection[int]) -> bool:
        word, abi = self.elf.word_at(address), self._isa.abi
        instruction, (reads, writes) = self._decode(word), self._flow(address)
        named = mask_of(abi.numbers[name[0]] for name in registers_in(self._isa, text))
        return (
            instruction.flow in _BARRIERS
            or instruction.branches
            or (instruction.flow is Flow.CUSTOM and instruction.immediate not in movable_opcodes)
            or (instruction.flow is Flow.PUBLIC and self._isa.result(word, address)[1] is None)
            or bool(writes & abi.reserved)
            or named != reads | writes
            or text.startswith(("auipc", "nextpc"))
            or "\n" in text
        )

    def row(self, address: int, block_starts: Collection[int]) -> list[int]:
        """Return an `Instruction` of sim/harden/block.h."""
        word, pipeline = self.elf.word_at(address), self._system.cpu.open_rtl.pipeline
        instruction, number = self._decode(word), self.statement_at.get(address)
        fields, loads = pipeline.data_path.operand_fields, instruction.flow in _LOADS
        buses = [word >> bit & 31 for bit in fields] or [0, 0]
        if loads and pipeline.data_path.loads_read_destination:
            buses[1] = _DESTINATION
        pinned, glued, ends = True, False, True
        if number is not None:
            text, span = self._assembly.statements[number].text, self.spans[number]
            units = [unit for unit in self._system.units if not unit.stateful]
            opcodes = [opcode for unit in units for opcode in unit.opcode_range]
            pinned, glued = (
                len(span) > 1 or self._is_pinned(address, text, opcodes),
                address > span[0],
            )
            goes_on = self.statement_at.get(span.stop) == number + 1 and not self.jumps(address)
            starts = goes_on and (
                self._assembly.statements[number + 1].starts_block or number + 1 in block_starts
            )
            ends = address == span[-1] and (starts or not goes_on)
            if _SYMBOLIC.search(text) and fields:
                buses = [_UNKNOWN_REGISTER] * len(fields)
        return [
            *instruction[1:],
            self._isa.meanings.get(instruction.name, Meaning.PLAIN),
            self._isa.result(word, address)[0],
            *buses,
            pipeline.timing(word).late,
            *(self.live_before(address), self.live_after(address)),
            *(pinned, glued, ends, FOREIGN if number is None else number),
        ]
