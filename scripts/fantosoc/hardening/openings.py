"""Clears, just before a window opens, all that may still hold an unshared word.

Inside the window it would be too late, since clearing such a word shows it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from fantosoc.hardening.program import LinkedAssembly, mask_of
from fantosoc.hardening.tracing import WindowedTrace
from fantosoc.soc.memory_map import CACHE_BYPASS, CACHE_LINE_BYTES, PLACEMENT_BYTES, RANDOM_SOURCE
from fantosoc.soc.system import System
from fantosoc.support.groups import grouped
from fantosoc.targets.trace import STORE, Trace, records

_REACH = 2048  # of a load or a store, from its base
_DATA_STEP = CACHE_LINE_BYTES // 2  # so that any alignment is covered
_FRAMES_IN_USE = 3  # of a step, of its kernel, and of the caller that holds the state
_RECENT = 1000  # instructions, after which what was loaded may have left the cache
_SPARE_DEPTH = 64 + CACHE_LINE_BYTES  # to the end of the line that a clearing load takes


def _footprint(trace: Trace) -> int:
    return len(np.unique(trace["address"] // CACHE_LINE_BYTES)) * CACHE_LINE_BYTES


class Openings:
    """Gathers, by statement, what the traced calls need cleared before it."""

    def __init__(self, system: System, shares: int) -> None:
        self._system, self._isa, self._shares = system, system.isa, shares
        self.dead_registers: dict[int, list[int]] = {}  # where each window opens
        self.stack_depths: Counter[int] = Counter()  # in bytes
        self.statements: dict[int, set[int]] = {}  # that those windows run
        self._uncleared: dict[int, list[int]] = {}
        self._data: dict[int | None, set[tuple[str, int]]] = defaultdict(set)  # bases and offsets
        self._stack_places: dict[int, set[int]] = defaultdict(set)  # that no base names
        self.crowded: set[int] = set()  # their windows' lines cannot all be loaded ahead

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
    ) -> list[int]:
        """Name each address by the table or the function's argument below it. Return the rest."""
        trace, abi = call.trace, self._isa.abi
        number, owner = (program.statement_at.get(int(trace["pc"][at])) for at in (site, entry))
        bases = {at: (number, name) for name, at in program.tables_beside(number).items()}
        passed = program.live_before(int(trace["pc"][entry])) & abi.arguments
        if owner is not None and site - entry < _RECENT:
            for register in (n for n in range(32) if passed >> n & 1):
                value = int(trace["written_value"][call.register_before(register)[entry]])
                bases[value] = (owner, abi.registers[register])
        rest = []
        for address in (address for address in used if address in self._system.ram):
            if address - (base := max((at for at in bases if at <= address), default=0)) < _REACH:
                self._data[bases[base][0]].add((bases[base][1], (address - base) & -_DATA_STEP))
            else:
                rest.append(address)
        return rest

    def _evicting(self, inside: Trace) -> Trace:
        """Return the accesses to lines that evict each other, if that could join all the shares."""
        ram, size = self._system.ram, self._system.dcache_bytes
        cached = inside[
            (inside["address"] - ram.base < ram.size) & (self._shares == 2) & (size > 0)
        ]
        lines = np.unique(cached["address"] & ~np.uint32(CACHE_LINE_BYTES - 1))
        places, counts = np.unique(lines % max(size, 1), return_counts=True)
        own = cached["address"] % max(size, 1) // CACHE_LINE_BYTES * CACHE_LINE_BYTES
        return np.compress(np.isin(own, places[counts > 1]), cached)

    def evictions(self, call: WindowedTrace, program: LinkedAssembly) -> set[int]:
        """Return the statements whose lines evict each other in some window of a call."""
        evicting = (self._evicting(call.trace[start:end])["pc"] for start, end in call.windows)
        return {program.statement_at.get(pc, -1) for pcs in evicting for pc in pcs.tolist()}

    def _note_frames(
        self, call: WindowedTrace, program: LinkedAssembly, site: int, count: int
    ) -> None:
        """Have the innermost frames cleared. Their words are free only before they are made."""
        for _ in range(count):
            maker, stack = call.frame_makers[site], call.stack
            if (owner := program.statement_at.get(int(call.trace["pc"][maker]))) is not None:
                self.stack_depths |= Counter({owner: int(stack[maker] - stack[site])})
            site = maker

    def add(self, call: WindowedTrace, program: LinkedAssembly) -> None:
        trace, isa, stack = call.trace, self._isa, call.stack
        links, cache_bytes = call.register_before(isa.abi.numbers["ra"]), self._system.dcache_bytes
        ours = np.array(list(program.statement_at))
        overflows = _footprint(trace[call.start :]) > cache_bytes > 0
        for start, end in call.windows:
            site = start if call.is_marked else start - 1  # the call of the window's function
            if (number := program.statement_at.get(int(trace["pc"][site]))) is None:
                continue
            entry, inside = int(call.frame_makers[site]), trace[start:end]
            self.dead_registers[number] = self._clear_registers(call, program, site)
            # The function would save its caller's leftovers beside the words that it works on.
            self._clear_registers(call, program, links[entry], isa.abi.scratch)
            ran = map(program.statement_at.get, np.unique(inside["pc"]).tolist())
            self.statements.setdefault(number, set()).update(n for n in ran if n is not None)
            depth = int(stack[site] - stack[start:end].min()) + _SPARE_DEPTH
            self.stack_depths |= Counter({number: depth})

            if (overflows and 2 * _footprint(inside) > cache_bytes) or self._evicting(inside).size:
                self.crowded.add(number)
            if cache_bytes and number not in self.crowded:
                # Library code cannot be mended for misses, so its data is left in the cache.
                is_ours = np.isin(inside["pc"], ours)
                used = np.unique(inside["address"][is_ours]).tolist()
                unnamed = np.array(self._note_data(call, program, site, entry, used)) - stack[site]
                self._stack_places[number].update((unnamed.astype(int) & -_DATA_STEP).tolist())
                if (np.abs(unnamed) >= _REACH).any():
                    self.crowded.add(number)

            # A miss brings the unused words of any frame in use, and a store shows the one before.
            stored = inside["address"][inside["flags"] & STORE != 0]
            uses_own = ((stored >= stack[site]) & (stored < stack[entry])).any()
            frames = _FRAMES_IN_USE if number in self.crowded else int(uses_own)
            self._note_frames(call, program, site, frames)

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
        depth = min(self.stack_depths[number], _REACH)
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
        else:
            places = {*range(-depth, 0, CACHE_LINE_BYTES), *self._stack_places[number]}
            yield from (f"{load} zero, {at}(sp)" for at in sorted(places))
        yield f"{load} zero, {line}({code})"
        yield f"{address} {code}, RAM_BASE - {CACHE_BYPASS:#x}"
        yield from (f"{load} zero, {line}({code})", "nop", "nop")
