"""Clears, just before a window opens, all that may still hold an unshared word.

Inside the window it would be too late, since clearing such a word shows it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fantosoc.hardening.program import LinkedAssembly, mask_of
from fantosoc.hardening.tracing import WindowedTrace
from fantosoc.isa.isa import Isa
from fantosoc.soc.memory_map import CACHE_BYPASS, CACHE_LINE_BYTES, PLACEMENT_BYTES, RANDOM_SOURCE
from fantosoc.soc.system import System
from fantosoc.support.groups import grouped
from fantosoc.targets.trace import STORE, Trace, records

_MAX_DATA, _DATA_STEP = 1024, CACHE_LINE_BYTES // 2  # so that any alignment is covered
_MAX_DEPTH = 2048  # that a store can reach
_SPARE_DEPTH = 64 + CACHE_LINE_BYTES  # to the end of the line that a clearing load takes


def stack_pointers(call: WindowedTrace, isa: Isa) -> NDArray[np.int64]:
    values = call.trace["written_value"][call.register_before(isa.abi.numbers["sp"])]
    return values.astype(np.int64)


def _footprint(trace: Trace) -> int:
    return len(np.unique(trace["address"] // CACHE_LINE_BYTES)) * CACHE_LINE_BYTES


class Openings:
    """Gathers, by statement, what the traced calls need cleared before it."""

    def __init__(self, system: System) -> None:
        self._system, self._isa = system, system.isa
        self.dead_registers: dict[int, list[int]] = {}  # where each window opens
        self.stack_depths: Counter[int] = Counter()  # in bytes
        self.statements: dict[int, set[int]] = {}  # that those windows run
        self._uncleared: dict[int, list[int]] = {}
        self._heights: Counter[int] = Counter()  # how far above the stack pointer they reach
        self._data: dict[int | None, set[tuple[str, int]]] = defaultdict(set)  # bases and offsets
        self.crowded: set[int] = set()  # their windows evict lines of the message

    def _clear_registers(
        self, call: WindowedTrace, program: LinkedAssembly, at: int, spared: int = 0
    ) -> list[int]:
        """Return the registers that are dead before an instruction, if it is one of ours."""
        if (number := program.statement_at.get(int(call.trace["pc"][at]))) is None:
            return []
        kept = program.live_before(program.spans[number][0]) | self._isa.abi.reserved | spared
        dead = [register for register in range(32) if not kept >> register & 1]
        recent = call.trace[max(0, at - 32) : at]  # as after CLEAR_REGISTERS
        constants = {
            register: not mask_of(self._isa.decode(word).reads)
            for word, register in records(recent, ("instruction", "written_register"))
        }
        self._uncleared.setdefault(number, [n for n in dead if not constants.get(n)])
        return dead

    def _note_data(
        self, call: WindowedTrace, program: LinkedAssembly, site: int, entry: int, used: list[int]
    ) -> None:
        """Name each address of a window by the table, or the function's argument, just below it."""
        trace, abi = call.trace, self._isa.abi
        number, owner = (program.statement_at.get(int(trace["pc"][at])) for at in (site, entry))
        bases = {at: (number, name) for name, at in program.tables_beside(number).items()}
        passed = program.live_before(int(trace["pc"][entry])) & abi.arguments
        for register in (n for n in range(32) if passed >> n & 1 and owner is not None):
            value = int(trace["written_value"][call.register_before(register)[entry]])
            bases[value] = (owner, abi.registers[register])
        for address in (address for address in used if address in self._system.ram):
            if (
                address - (base := max((at for at in bases if at <= address), default=0))
                < _MAX_DATA
            ):
                self._data[bases[base][0]].add((bases[base][1], (address - base) & -_DATA_STEP))

    def add(self, call: WindowedTrace, program: LinkedAssembly) -> None:
        trace, isa, stack = call.trace, self._isa, stack_pointers(call, self._isa)
        edges = np.flatnonzero(np.diff(call.in_window, prepend=False, append=False))
        links = call.register_before(isa.abi.numbers["ra"])
        is_crowded = _footprint(trace[call.start :]) > self._system.dcache_bytes
        for start, end in edges.reshape(-1, 2).tolist():
            site = (
                start if call.is_marked else start - 1
            )  # or else the call of the window's function
            if (number := program.statement_at.get(int(trace["pc"][site]))) is None:
                continue
            # A word of the function's own frame is free only before that frame is made.
            entry = int(np.flatnonzero(stack[:site] > stack[site])[-1])
            self.dead_registers[number] = self._clear_registers(call, program, site)
            # The function would save its caller's leftovers beside the words that it works on.
            self._clear_registers(call, program, links[entry], isa.abi.scratch)
            inside = trace[start:end]
            ran = map(program.statement_at.get, np.unique(inside["pc"]).tolist())
            self.statements.setdefault(number, set()).update(n for n in ran if n is not None)
            if is_crowded and 2 * _footprint(inside) > self._system.dcache_bytes > 0:
                self.crowded.add(number)
            self.stack_depths |= Counter(
                {number: int(stack[site] - stack[start:end].min()) + _SPARE_DEPTH}
            )
            near = inside["address"] - stack[site]
            height = near[(near >= 0) & (near < _MAX_DEPTH - CACHE_LINE_BYTES)].max(initial=0)
            self._heights |= Counter({number: int(height) & ~3})
            if number not in self.crowded:
                self._note_data(call, program, site, entry, np.unique(inside["address"]).tolist())
            stored = inside["address"][inside["flags"] & STORE != 0]
            owner = program.statement_at.get(int(trace["pc"][entry]))
            if owner is not None and ((stored >= stack[site]) & (stored < stack[entry])).any():
                self.stack_depths |= Counter({owner: int(stack[entry] - stack[site])})

    @property
    def sites(self) -> list[int]:
        return sorted(
            {*self._uncleared, *self.stack_depths, *(n for n in self._data if n is not None)}
        )

    def lines(self, number: int, prefetch: Sequence[str]) -> Iterator[str]:
        """Yield what comes before a statement.

        A store or a miss also reads the line of the data cache that its address would have, and
        so does a load from the random source. A miss may also write back a dirty line. So the
        window's own lines are loaded first, and the others are filled with code.
        The last load does the same for the RAM's output.
        """
        names, (load, store, address) = self._isa.abi.registers, self._isa.mnemonics
        yield from (f"and {names[n]}, zero, zero" for n in self._uncleared.get(number, ()))
        yield from prefetch
        depth = min(self.stack_depths[number], _MAX_DEPTH)
        yield from (f"{store} zero, -{at}(sp)" for at in range(4, depth + 1, 4))
        data, load_byte = sorted(self._data.get(number, ())), load.replace("w", "b")
        yield from (f"{load_byte} zero, {at}({base})" for base, at in data if base in names)
        if len(dead := self.dead_registers.get(number, [])) < 2:
            return
        code, end, line = names[dead[-1]], names[dead[-2]], RANDOM_SOURCE.base % PLACEMENT_BYTES
        for table, offsets in grouped(pair for pair in data if pair[0] not in names).items():
            yield f"{address} {code}, {table}"
            yield from (f"{load_byte} zero, {at}({code})" for at in offsets)
        yield f"{address} {code}, RAM_BASE"
        if number in self.crowded:
            yield f"{address} {end}, RAM_BASE + {self._system.dcache_bytes}"
            yield f"9731: addi {end}, {end}, -{CACHE_LINE_BYTES}"
            yield from (f"{load} zero, 0({end})", f"bne {end}, {code}, 9731b")
        elif self._system.cpu.open_rtl.pipeline.data_path.stores_read_cache:
            lines = range(-depth, self._heights[number] + CACHE_LINE_BYTES, CACHE_LINE_BYTES)
            yield from (f"{load} zero, {at}(sp)" for at in lines)
        yield f"{load} zero, {line}({code})"
        yield f"{address} {code}, RAM_BASE - {CACHE_BYPASS:#x}"
        yield from (f"{load} zero, {line}({code})", "nop", "nop")
