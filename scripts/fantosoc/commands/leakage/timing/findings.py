"""Judges the places that secrets reached, and names each by its source line."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fantosoc.commands.leakage.timing.kinds import Kind, Severity
from fantosoc.commands.leakage.timing.result import Declassified, Dependence, Site
from fantosoc.commands.leakage.timing.sites import Sites, manifest_line
from fantosoc.commands.leakage.timing.taint.tracker import Event, Sink
from fantosoc.firmware.elf import Elf
from fantosoc.firmware.runner import Runner
from fantosoc.soc import memory_map
from fantosoc.soc.memory import SDRAM_ROW_BYTES
from fantosoc.soc.system import System
from fantosoc.support.groups import grouped
from fantosoc.support.words import counted

# For each event's index and each verdict, the different things that secrets decided there.
ByVerdict = Mapping[int, Mapping[bool, set[int]]]


def judge_address(soc: System, varying: int, bypassed: bool) -> Kind:
    """Classify an access whose `varying` address bits follow a secret."""
    if bypassed or not soc.dcache_bytes:
        if (
            soc.memory.sdram
        ):  # the open row's columns are all equally quick, and any other is slower
            return Kind.WITHIN_ROW if varying < SDRAM_ROW_BYTES else Kind.SDRAM_ROW
        return Kind.UNCACHED  # on-chip RAM answers all in the same time, with wait states too
    return Kind.CACHE_LINE if varying >= memory_map.CACHE_LINE_BYTES else Kind.WITHIN_LINE


class Judged(NamedTuple):
    kind: Kind | None  # None for a call of crypto_declassify
    event: Event
    is_verdict: bool = False  # what the secret decides there is whether the call accepts

    def site(self, sites: Sites) -> Site:
        if self.event.sink is Sink.DECLASSIFIED:
            return sites.at(self.event.calls[0], self.event.calls[1:])
        return sites.at(self.event.pc, self.event.calls)


@functools.lru_cache(maxsize=8)
def _alignments(kernel: tuple[Path, ...]) -> dict[str, int]:
    """Return the alignment that each table has in its own object file, and so wherever it lies."""
    found = grouped((table.name, table.alignment) for path in kernel for table in Elf(path).objects)
    return {name: min(alignments) for name, alignments in found.items()}


def _table_size(event: Event) -> int:
    return 1 << (event.bytes - 1).bit_length()


class Findings:
    def __init__(
        self,
        soc: System,
        runner: Runner,
        events: Sequence[Event],
        by_verdict: ByVerdict | None = None,
    ) -> None:
        self._soc, self._runner = soc, runner
        self._declared: list[Judged] = []
        found: list[tuple[Kind, Judged]] = []
        for index, event in enumerate(events):
            kind = None if event.sink is Sink.DECLASSIFIED else self._kind(event)
            decided = list((by_verdict or {}).get(index, {}).values())
            is_more = any(len(digests) > 1 for digests in decided)
            judged = Judged(kind, event, not is_more and len(set().union(*decided)) > 1)
            if kind and not self._is_excused(kind, event):
                found.append((kind, judged))
            elif is_more and not (kind and kind.severity is Severity.NOTE):
                found.append((Kind.EXCESS_RELEASE, judged))
            else:
                self._declared.append(judged)
        # What else may be said of an address that leaks anyway would only be noise.
        leaks = [
            pair for pair in found if pair[0].severity is Severity.LEAK and pair[1].event.varying
        ]
        leaking = {judged.event.pc for _, judged in leaks}
        self.found = [pair for pair in found if pair[1].event.pc not in leaking or pair in leaks]

    def _is_aligned(self, event: Event) -> bool:
        """Tell whether a table would start on a multiple of its size, wherever it came to lie."""
        size, symbols = _table_size(event), self._runner.elf.symbols
        limit, top = (
            symbols[f"__stack_{end}"] & ~memory_map.CACHE_BYPASS for end in ("limit", "top")
        )
        if event.varying >= size:
            return False
        if limit <= event.low < top:
            return size <= self._soc.isa.abi.stack_alignment
        return any(
            0 <= event.low - (table.address & ~memory_map.CACHE_BYPASS) < table.size
            and _alignments(self._runner.kernel).get(table.name, 0) >= size
            for table in self._runner.elf.objects
        )

    def _kind(self, event: Event) -> Kind:
        if event.sink in (Sink.CACHED_ADDRESS, Sink.BYPASSED_ADDRESS):
            kind = judge_address(self._soc, event.varying, event.sink is Sink.BYPASSED_ADDRESS)
            by_chance = kind is Kind.WITHIN_LINE and not self._is_aligned(event)
            return Kind.CHANCE_LINE if by_chance else kind
        if event.sink is Sink.UNIT:
            opcode = self._runner.elf.opcode_at(event.pc)
            varies = any(
                unit.variable_latency and opcode in unit.opcode_range for unit in self._soc.units
            )
            return Kind.VARIABLE_LATENCY if varies else Kind.UNPROVED_LATENCY
        return Kind[event.sink.name]

    @staticmethod
    def _is_excused(kind: Kind, event: Event) -> bool:
        """A manifest can declare a value public, but cannot make up for a gap in the tracking."""
        is_gap = kind.severity is Severity.INCONCLUSIVE
        return event.excused and (not is_gap or kind in (Kind.UNPROVED_LATENCY, Kind.CHANCE_LINE))

    def add(self, kind: Kind, pc: int) -> None:
        self.found.append((kind, Judged(kind, Event(Sink.BRANCH, pc, (), False, 0, 0, 0, 0))))

    def has(self, severity: Severity) -> bool:
        return any(kind.severity is severity for kind, _ in self.found)

    @property
    def addresses(self) -> set[int]:
        events = [judged.event for judged in (*self._declared, *(pair[1] for pair in self.found))]
        return {address for event in events for address in (event.pc, *event.calls)}

    def _advice(self, kind: Kind, judged: Judged, site: Site) -> str:
        if kind is Kind.CHANCE_LINE:
            return f"make the table static, with `_Alignas({_table_size(judged.event)})`"
        if kind is Kind.BRANCH and judged.is_verdict:
            line = manifest_line("declassify", site.frames[:1], self._runner.variant.impl)
            return f"it follows only the verdict, which may be public; add {line} to the [[impl]]"
        return ""

    def dependences(self, sites: Sites) -> list[Dependence]:
        """Return one for each kind, line, and line of the implementation's own that led there."""
        found: dict[object, Dependence] = {}
        for kind, judged in self.found:
            site = judged.site(sites)
            dependence = Dependence(kind, site, self._advice(kind, judged, site))
            found.setdefault((kind, site.frames[0], site.own_frame), dependence)
        return sorted(found.values(), key=lambda entry: list(Severity).index(entry.kind.severity))

    def declassified(self, sites: Sites) -> Iterator[Declassified]:
        """Yield one for each kind and line, with every stack of calls that used it."""
        groups = grouped(((one.kind, one.site(sites).frames[0]), one) for one in self._declared)
        for (kind, _), group in groups.items():
            count, uses = max(j.event.released for j in group), [j.site(sites) for j in group]
            released = f"crypto_declassify releases {counted(count, 'byte')}"
            by, what = ("manifest", kind.fact) if kind else ("source", released)
            yield Declassified(by, what, count, uses[0], uses)
