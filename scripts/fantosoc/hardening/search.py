"""Drives `sim/harden/library.cpp`, which reorders, renames and inserts until no values conflict."""

import ctypes
import enum
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from fantosoc.catalog.impl import Impl
from fantosoc.firmware.elf import Elf
from fantosoc.firmware.runner import Runner
from fantosoc.hardening import NATIVE_FOLDERS, prefetch, shifts
from fantosoc.hardening.assembly import Assembly, HardenedLine
from fantosoc.hardening.openings import Openings
from fantosoc.hardening.program import ALL_REGISTERS, LinkedAssembly, with_registers
from fantosoc.hardening.tracing import WindowedTrace
from fantosoc.soc import memory_map
from fantosoc.soc.system import System
from fantosoc.support import native, process
from fantosoc.support.groups import grouped
from fantosoc.support.progress import Progress
from fantosoc.support.resources import resource

_MAX_SEARCHED_SHARES = 4  # no transition holds more, so clearing before the window is enough
_FEW_SHARES = 3  # with more, no transition holds them all, whatever a bubble computes
_MAX_PASSES, _MAX_SHORT_PASSES, _LANES = 10, 12, 256
_FETCHED_IN_VAIN = 4 * memory_map.CACHE_LINE_BYTES  # around a window, and to align its parts
_POINTER, _SIZE = ctypes.c_void_p, ctypes.c_size_t
_Lanes = ctypes.POINTER(ctypes.c_uint32 * _LANES)
_UnitModel = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_uint32, _Lanes, _Lanes, _Lanes)
_PROTOTYPES = (
    ("harden_create", _POINTER, _POINTER, _UnitModel),
    ("harden_destroy", None, _POINTER),
    ("harden_add_call", None, _POINTER, *(_POINTER, _SIZE) * 3),
    ("harden_mend", _SIZE, _POINTER, ctypes.c_bool),
    ("harden_isolate", None, _POINTER, ctypes.c_uint32),
    ("harden_lines", ctypes.POINTER(ctypes.c_uint32), _POINTER, _POINTER),
)


class LineKind(enum.IntEnum):
    """Mirrors `Kind` in sim/harden/block.h."""

    ORIGINAL = 0
    CLEAR_REGISTER = enum.auto()
    CLEAR_LOADED_WORD = enum.auto()
    CLEAR_CELL = enum.auto()


def _machine(system: System, shares: int) -> list[int]:
    abi, pipeline = system.isa.abi, system.cpu.open_rtl.pipeline
    return [
        *(ALL_REGISTERS & ~abi.reserved, abi.numbers["sp"]),
        *(system.ram.base, system.ram.size, memory_map.CACHE_BYPASS),
        *(system.dcache_bytes if shares == 2 else 0, shares == 2, pipeline.replay_window),
        *pipeline.data_path[:3],
        system.has_combinational_unit,
        shares <= _FEW_SHARES,
    ]


class Rewriting:
    """Hardens what the windows of some calls run. `system` has the units that it runs beside."""

    def __init__(self, assembly: Assembly, system: System, impl: Impl, follows_abi: bool) -> None:
        self.assembly, self._system, self._follows_abi = assembly, system, follows_abi
        self._shares = shares = impl.shares
        # Two stale instructions rarely name four shares, unless the DRBG evicts every window.
        reach = _MAX_SEARCHED_SHARES if impl.rng == "drbg" else _FEW_SHARES
        runs_stale_code = bool(system.cpu.open_rtl.pipeline.data_path.operand_fields)
        self._misses_join_shares = runs_stale_code and shares <= reach
        self._units_see_constants = runs_stale_code and system.has_combinational_unit
        self._openings = Openings(system, shares)
        self._calls: list[tuple[WindowedTrace, LinkedAssembly]] = []
        self._steps: set[int] = set()  # from statement to statement, in the windows so far
        self._evictions: set[int] = set()
        self._isolated: set[int] = set()
        self.origins: dict[int, tuple[Elf, range]] = {}  # where each of those statements was linked
        self.executions: Counter[int] = Counter()  # of each, in the call that has the most
        flags = "-O3 -march=native -fvisibility=hidden -ffp-contract=off"
        built = native.build(
            "harden", resource("sim/harden/library.cpp"), flags, *map(resource, NATIVE_FOLDERS)
        )
        self._library, self._unit_model = native.load(built, _PROTOTYPES), _UnitModel(self._compute)
        machine = np.array(_machine(system, shares), np.uint32)
        self._handle = self._library.harden_create(machine.ctypes.data, self._unit_model)
        weakref.finalize(self, self._library.harden_destroy, self._handle)

    def _compute(self, opcode: int, a: Any, b: Any, result: Any) -> bool:
        for unit in self._system.units:
            if opcode in unit.opcode_range and not unit.stateful:
                model, n = unit.new_model(), opcode - unit.first_opcode
                words = [model(n, x, y) for x, y in zip(a.contents, b.contents, strict=True)]
                result.contents[:] = [word or 0 for word in words]
                return None not in words
        return False

    def add(self, runner: Runner, call: WindowedTrace) -> None:
        """Take a call of the assembly as it was written, if its window does anything new."""
        program = LinkedAssembly(self.assembly, runner.elf, self._system, self._follows_abi)
        addresses, index = np.unique(call.trace["pc"][call.in_window], return_inverse=True)
        numbers = [program.statement_at.get(address, -1) for address in addresses.tolist()]
        path = np.array(numbers, np.int64)[index]
        steps = {*np.unique(path[:-1] << 32 ^ path[1:]).tolist()}
        self._openings.add(call, program)
        evictions = self._openings.evictions(call, program)
        if steps <= self._steps and evictions <= self._evictions:
            return
        self._steps |= steps
        self._evictions |= evictions
        self.origins |= {n: (runner.elf, span) for n, span in program.spans.items()}
        visited, counts = np.unique(call.trace["pc"], return_counts=True)
        visits = Counter(dict(zip(visited.tolist(), counts.tolist(), strict=True)))
        self.executions |= Counter({n: visits[span[0]] for n, span in program.spans.items()})
        self._calls.append((call, program))

    def _submit(self, call: WindowedTrace, program: LinkedAssembly) -> None:
        trace, openings = call.trace, self._openings
        addresses, index = np.unique(trace["pc"], return_inverse=True)
        table = np.array(
            [program.row(at, openings.dead_registers) for at in addresses.tolist()], np.int64
        )
        columns = (index, trace["written_value"], trace["address"])
        clears = (
            np.isin(table[:, -1], [*at])[index]
            for at in (openings.stack_depths, openings.dead_registers, openings.crowded)
        )
        retired = np.column_stack([*columns, call.stack, call.in_window, *clears])
        arrays = [np.array(rows).astype(np.uint32, "C") for rows in (table, retired, call.ranges)]
        arguments = (part for array in arrays for part in (array.ctypes.data, len(array)))
        self._library.harden_add_call(self._handle, *arguments)

    def run(self, label: str, isolated: Iterable[int] = ()) -> None:
        """Only public values may come beside the `isolated` statements, from now on."""
        if self._shares > _MAX_SEARCHED_SHARES and not isolated:
            return
        for statement in isolated:
            self._library.harden_isolate(self._handle, statement)
            self._isolated.add(statement)
        while self._calls:
            self._submit(*self._calls.pop(0))
        with Progress(label) as progress:
            for number in range(1, _MAX_PASSES + 1):
                progress.show(f"pass {number}")
                if not self._mend(is_whole=True) or number == _MAX_PASSES:
                    break
                for _ in range(_MAX_SHORT_PASSES if number > 1 else 0):
                    if not self._mend(is_whole=False):
                        break

    def _mend(self, is_whole: bool) -> int:
        process.check_cancelled()
        return int(self._library.harden_mend(self._handle, is_whole))

    def _text(self, kind: int, number: int, destination: int, a: int, b: int) -> str:
        isa = self._system.isa
        if kind == LineKind.CLEAR_REGISTER:
            return f"and {isa.abi.registers[destination]}, zero, zero" if destination else "nop"
        if kind == LineKind.CLEAR_LOADED_WORD:
            return f"{isa.mnemonics.load} zero, -{a}(sp)"
        text, (elf, span) = self.assembly.statements[number].text, self.origins[number]
        if destination == ALL_REGISTERS:  # it is pinned
            return text
        return with_registers(isa, text, elf.word_at(span[-1]), destination, a, b)

    def _wrong_path(self, number: int) -> int:
        """Count the instructions after a jump whose operands the core may read in vain."""
        elf, span = self.origins[number]
        timing = self._system.cpu.open_rtl.pipeline.timing(elf.word_at(span[-1]))
        return max(timing.jump, timing.mispredicted - 1) if self._shares <= _FEW_SHARES else 0

    def blocks(self) -> Iterator[tuple[int, list[HardenedLine]]]:
        """Yield the first statement and the lines of each block that a window runs."""
        count = ctypes.c_size_t()
        words = self._library.harden_lines(self._handle, ctypes.byref(count))[: 6 * count.value]
        rows = np.reshape(words, (-1, 6)).tolist()
        for first, steps in grouped((row[0], row[1:]) for row in rows).items():
            served = max(number for kind, number, *_ in steps if kind == LineKind.ORIGINAL)
            lines = [HardenedLine(served, "nop", True)] * self._wrong_path(served)
            for kind, number, *registers in reversed(steps):
                served = number if kind == LineKind.ORIGINAL else served
                texts = [self._text(kind, number, *registers)]
                if served in self._isolated and self._units_see_constants:
                    texts = shifts.split(*texts)
                lines += (HardenedLine(served, text, True) for text in reversed(texts[1:]))
                lines.append(HardenedLine(served, texts[0], bool(kind)))
            yield first, lines[::-1]

    def fits_icache(self) -> bool:
        """Tell whether no window that needs it spans more code than the instruction cache holds."""
        (replaced, before), room = self.edits(), self._system.icache_bytes - _FETCHED_IN_VAIN
        spans = (range(min(ran), max(ran) + 1) for ran in self._openings.statements.values())
        words = (
            sum(len(replaced.get(n, [n])) + len(before.get(n, ())) for n in span) for span in spans
        )
        return not self._misses_join_shares or 4 * max(words, default=0) <= room

    def _prefetched(self) -> dict[int, set[range]]:
        """Return the regions that each opening loads, if misses can join shares and all fit."""
        openings, statements = self._openings, self.assembly.statements
        fitting = {
            site: ran
            for site, ran in openings.statements.items()
            if self._misses_join_shares
            and 4 * len(ran) < self._system.icache_bytes
            and {*prefetch.REGISTERS} <= {*openings.dead_registers[site]}
        }
        sections = grouped((statements[n].section, n) for ran in fitting.values() for n in ran)
        regions = {section: range(min(ran), max(ran) + 1) for section, ran in sections.items()}
        return {
            site: {regions[statements[n].section] for n in ran} for site, ran in fitting.items()
        }

    def edits(self) -> tuple[dict[int, list[HardenedLine]], dict[int, list[str]]]:
        """Return what `Assembly.write` takes. A block's labels for debuggers keep their places."""
        replaced: dict[int, list[HardenedLine]] = {}
        for first, lines in self.blocks():
            place = first - 1
            for line in lines:
                place += not line.is_new
                replaced.setdefault(max(place, first), []).append(line)
        prefetched, before = self._prefetched(), {}
        for number in self._openings.sites:
            regions = sorted(prefetched.get(number, ()), key=min)
            before[number] = [*self._openings.lines(number, prefetch.calls(self.assembly, regions))]
        words = {number: len(span) for number, (_, span) in self.origins.items()}
        crowded = set().union(*(prefetched.get(site, ()) for site in self._openings.crowded))
        for region in sorted(set().union(*prefetched.values()), key=min):
            prefetch.plant(self.assembly, region, words, replaced, before, region in crowded)
        return replaced, before

    def texts(self, with_table: bool = False) -> dict[str, str]:
        return self.assembly.write(*self.edits(), with_table)
