"""Turns a netlist into the tables that `sim/power/logic.h` describes: one clock cycle, in terms."""

import graphlib
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fantosoc.commands.leakage.power.operators import output_of
from fantosoc.commands.leakage.power.soc_netlist import Json, Net, SocNetlist
from fantosoc.commands.leakage.power.terms import (
    ONE,
    WORD_BITS,
    ZERO,
    Bit,
    Bits,
    TermKind,
    Terms,
    resized,
    words_of,
)

_CLOCK_CELL = 0
_TRANSPARENT = 2**31 - 1  # in place of a clock, for a latch
_FLIP_FLOPS = ("$dff", "$adff", "$aldff")


class Storage(NamedTuple):
    """Says where a run of cells, or one word of a wire, lies in a variable of the simulator."""

    path: str
    offset: int
    element_bytes: int
    elements: int
    operand: int  # of the first element
    array_stride: int  # the variable's size, in case it is an element of an array


@dataclass
class Logic:
    """Has the fields of its C++ namesake, with paths for addresses, or else a `refusal`."""

    terms: list[tuple[int, ...]] = field(default_factory=list)
    updates: list[tuple[int, ...]] = field(default_factory=list)
    state: list[Storage] = field(default_factory=list)
    signals: list[Storage] = field(default_factory=list)
    state_patterns: list[str] = field(default_factory=list)  # Verilator must keep these visible
    refusal: str = ""


def name_pattern(name: str) -> str:
    """Put wildcards for the characters that each version of Verilator encodes in its own way."""
    return re.sub(r"\W+|__+", "*", name)


def _patterns(path: str, declaration: Json) -> set[str]:
    """Guess a variable's name within its module. A dot or an index may or may not be part of it."""
    name = declaration["attributes"].get("hdlname", path.partition(".")[2]).rpartition(" ")[2]
    return {name_pattern(name), name_pattern(name.rpartition(".")[2].partition("[")[0])}


def _layout(width: int) -> tuple[int, int]:
    """Return how Verilator stores a vector: the bytes of each word, and how many words."""
    return 1 if width <= 8 else 2 if width <= 16 else 4, math.ceil(width / WORD_BITS)


def _number(cell: Json, parameter: str) -> int:
    return int(cell["parameters"].get(parameter, "0"), 2)


def _memory_of(cell: Json) -> str:
    return str(cell["parameters"].get("MEMID", "")).removeprefix("\\")


def _pins(cell: Json, direction: str) -> dict[str, list[Net]]:
    pins = cell["connections"].items()
    return {pin: nets for pin, nets in pins if cell["port_directions"][pin] == direction}


def _nets(cell: Json, direction: str) -> list[Net]:
    return [net for nets in _pins(cell, direction).values() for net in nets]


class _Translator:
    def __init__(self, netlist: SocNetlist) -> None:
        self.logic = Logic()
        self._netlist, self._terms = netlist, Terms()
        self._cell_count = _CLOCK_CELL + 1
        self._first_cells: dict[str, int] = {}  # of each memory
        self._stored: dict[Net, Bit] = {}  # the bit of a cell that holds each bit of a register
        self._bits: dict[Net, Bit] = {
            "1": ONE,
            netlist.clock: self._terms.split(~_CLOCK_CELL, 1)[0],
        }
        self._drivers = {
            net: index for index, cell in enumerate(netlist.cells) for net in _nets(cell, "output")
        }

    def _read(self, nets: Iterable[Net]) -> Bits:
        """Give undriven and undefined bits the value zero, as the simulator does."""
        return [self._bits.get(net) or self._stored.get(net, ZERO) for net in nets]

    def _inputs(self, cell: Json) -> dict[str, Bits]:
        return {pin: self._read(nets) for pin, nets in _pins(cell, "input").items()}

    def _cone(self, nets: set[Net], memories: set[str]) -> set[int]:
        """Find the cells that can affect these nets and memories, and add what those read."""
        cells = self._netlist.cells
        writers = [index for index, cell in enumerate(cells) if cell["type"] == "$memwr_v2"]
        reached: set[int] = set()
        pending = set(nets)
        while pending:
            found = {self._drivers[net] for net in pending if net in self._drivers}
            memories |= {_memory_of(cells[index]) for index in found} - {""}
            found |= {index for index in writers if _memory_of(cells[index]) in memories}
            pending = {net for index in found - reached for net in _nets(cells[index], "input")}
            reached |= found
            nets |= pending
        return reached

    def _allocate(self, path: str, declaration: Json, width: int, count: int) -> int:
        element_bytes, words = _layout(width)
        first, self._cell_count = self._cell_count, self._cell_count + words * count
        storage = Storage(path, 0, element_bytes, words * count, ~first, element_bytes * words)
        self.logic.state.append(storage)
        self.logic.state_patterns += _patterns(path, declaration)
        return first

    def _allocate_register(self, path: str, wire: Json) -> None:
        nets = wire["bits"]
        first = self._allocate(path, wire, len(nets), 1)
        for cell, low in enumerate(range(0, len(nets), WORD_BITS), first):
            word = nets[low : low + WORD_BITS]
            for net, bit in zip(word, self._terms.split(~cell, len(word)), strict=True):
                if isinstance(net, int):  # Yosys makes a constant of a bit that is never assigned
                    self._stored.setdefault(net, bit)

    def _memory_words(self, cell: Json) -> tuple[int, list[tuple[int, int]]]:
        """Return a port's index, and for each word of its data, an array's start and length."""
        terms, memory = self._terms, self._netlist.memories[_memory_of(cell)]
        index, words = terms.join(self._inputs(cell)["ADDR"]), _layout(memory["width"])[1]
        if memory["start_offset"]:
            index = terms.apply(TermKind.SUBTRACT, index, terms.constant(memory["start_offset"]))
        if words > 1:
            index = terms.apply(TermKind.MULTIPLY, index, terms.constant(words))
        first, length = self._first_cells[_memory_of(cell)], words * memory["size"]
        return index, [(first + word, length - word) for word in range(words)]

    def _active(self, cell: Json, pin: str) -> Bit:
        bits = self._read(cell["connections"][pin])
        return (bits if _number(cell, f"{pin}_POLARITY") else self._terms.invert(bits))[0]

    def _evaluate(self, cell: Json) -> None:
        terms, pins, outputs = self._terms, self._inputs(cell), _nets(cell, "output")
        if cell["type"] == "$dlatch":
            bits = terms.select(self._active(cell, "EN"), pins["D"], self._read(outputs))
        elif cell["type"] in ("$memrd", "$memrd_v2"):
            index, arrays = self._memory_words(cell)
            words = (terms.term(TermKind.ELEMENT, index, *array) for array in arrays)
            width = min(len(outputs), WORD_BITS)
            bits = [bit for word in words for bit in terms.split(word, width)]
        else:
            signed = {pin for pin in pins if _number(cell, f"{pin}_SIGNED")}
            bits = output_of(terms, cell["type"], pins, signed, len(outputs))
        self._bits.update(zip(outputs, resized(bits, len(outputs)), strict=True))

    def _update_register(self, clock: int, nets: Sequence[Net], values: Bits) -> None:
        words: dict[int, dict[int, Bit]] = {}
        for net, value in zip(nets, values, strict=True):
            if stored := self._stored.get(net):
                assert stored.operand
                words.setdefault(stored.operand, {})[stored.position] = value
        for operand, word in words.items():
            value_term = self._terms.join([word.get(place, ZERO) for place in range(max(word) + 1)])
            mask = self._terms.constant(sum(1 << place for place in word))
            self.logic.updates.append(
                (clock, mask, value_term, self._terms.constant(0), ~operand, 1)
            )

    def _update(self, cell: Json) -> None:
        terms, pins, outputs = self._terms, self._inputs(cell), _nets(cell, "output")
        if cell["type"] == "$dlatch":
            self._update_register(_TRANSPARENT, outputs, self._read(outputs))
        elif cell["type"] in _FLIP_FLOPS:
            triggers, value = [self._active(cell, "CLK")], pins["D"]
            for pin in pins.keys() & {"ARST", "ALOAD"}:
                triggers.append(self._active(cell, pin))
                reset = pins.get("AD") or self._read(cell["parameters"]["ARST_VALUE"][::-1])
                value = terms.select(triggers[-1], reset, value)
            for trigger in triggers:
                self._update_register(terms.join([trigger]), outputs, value)
        elif cell["type"] == "$memwr_v2":
            clock = terms.join([self._active(cell, "CLK")])
            index, arrays = self._memory_words(cell)
            words = zip(words_of(pins["EN"]), words_of(pins["DATA"]), arrays, strict=True)
            for mask, data, array in words:
                self.logic.updates.append(
                    (clock, terms.join(mask), terms.join(data), index, *array)
                )

    def translate(self, watched: set[str]) -> None:
        cells, wires, memories, _ = self._netlist
        shown = {path: wire for path, wire in wires.items() if _patterns(path, wire) & watched}
        nets = {net for wire in shown.values() for net in wire["bits"]}
        used = {path for path, memory in memories.items() if _patterns(path, memory) & watched}
        reached = self._cone(nets, used)
        nets -= {*"01xz"}

        for path, wire in wires.items():
            if "register" in wire["attributes"] and nets.intersection(wire["bits"]):
                self._allocate_register(path, wire)
        for path in sorted(used):
            memory = memories[path]
            self._first_cells[path] = self._allocate(path, memory, memory["width"], memory["size"])
            self.logic.signals.append(self.logic.state[-1])

        combinational = {index for index in reached if cells[index]["type"] not in _FLIP_FLOPS}
        reads = {
            index: combinational.intersection(map(self._drivers.get, _nets(cells[index], "input")))
            for index in sorted(combinational)
        }
        for index in graphlib.TopologicalSorter(reads).static_order():
            self._evaluate(cells[index])
        # Where two ports of a memory write one word, the later one wins.
        for index in sorted(reached, key=lambda index: (_number(cells[index], "PORTID"), index)):
            self._update(cells[index])

        for path, wire in shown.items():
            size, count = _layout(len(wire["bits"]))
            for number, word in enumerate(words_of(self._read(wire["bits"]))):
                operand = self._terms.join(word)
                self.logic.signals.append(
                    Storage(path, size * number, size, 1, operand, size * count)
                )
        self.logic.terms = [*self._terms.table]


def translate(netlist: SocNetlist, watched: set[str]) -> Logic:
    """Keep only what can affect the variables whose names have these patterns."""
    translator = _Translator(netlist)
    try:
        translator.translate(watched)
    except graphlib.CycleError:
        return Logic(
            refusal="its RTL has a combinational loop, or a flip-flop that the replay lacks"
        )
    return translator.logic
