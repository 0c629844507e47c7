"""Finds the sweeps among results: rows that differ only in one cache's size, or in the memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fantosoc.catalog.variant import Variant
from fantosoc.commands.bench.result import Measurement
from fantosoc.report import layout
from fantosoc.soc.memory import ON_CHIP, Memory, size_label
from fantosoc.soc.system import MEMORY_FIELDS, System
from fantosoc.support.groups import grouped

Setting = int | Memory  # a cache's bytes, or a memory

_SUBJECTS = {"icache": "instruction cache", "dcache": "data cache", "memory": "memory"}


def label(setting: Setting) -> str:
    return size_label(setting) if isinstance(setting, int) else str(setting)


@dataclass(frozen=True)
class Sweep:
    field: str  # the one of MEMORY_FIELDS that varies
    rows: list[Measurement]  # of one operation and one length

    @property
    def subject(self) -> str:
        return _SUBJECTS[self.field]

    def setting(self, system: System) -> Setting:
        return system.memory if self.field == "memory" else int(getattr(system.caches, self.field))

    @property
    def settings(self) -> list[Setting]:
        return sorted({self.setting(row.variant.system) for row in self.rows})

    @property
    def curves(self) -> dict[str, dict[Setting, Measurement]]:
        """Group the rows by implementation, and then by setting."""
        curves: dict[str, dict[Setting, Measurement]] = {}
        for row in self.rows:
            curves.setdefault(row.variant.impl.label, {})[self.setting(row.variant.system)] = row
        return curves

    @property
    def title(self) -> str:
        first = self.rows[0]
        variant, system = first.variant, _held_fixed(first.variant.system, self.field)
        length = f" {first.bytes:,} bytes," if variant.operation.has_message else ""
        source = f"measured on {first.board}" if first.board else "simulated"
        return (
            f"{variant.impl.function.name} {variant.operation},{length} on {system}: "
            f"cycles by {self.subject} ({source})"
        )

    def table(self) -> layout.Table:
        cells = [
            [
                name,
                *(f"{curve[value].cycles:,}" if value in curve else "-" for value in self.settings),
            ]
            for name, curve in self.curves.items()
        ]
        header = ["implementation", *map(label, self.settings)]
        return layout.Table(header, cells, "<".ljust(len(header), ">"), self.title)


def _held_fixed(system: System, field: str) -> System:
    """Return the system with this field at its default. No data cache counts as a size."""
    if field == "memory":
        return replace(system, memory=ON_CHIP)
    if field == "icache":
        return replace(system, icache=None)
    return replace(system, cache=system.cache if system.caches.dcache else "on", dcache=None)


def one_system(variants: Sequence[Variant]) -> list[Variant]:
    """Keep the variants on the first system selected for each CPU and `--cache` setting."""
    firsts = {(variant.cpu, variant.system.cache): variant.system for variant in reversed(variants)}
    return [variant for variant in variants if variant.system in firsts.values()]


def find(rows: Sequence[Measurement]) -> Iterator[Sweep]:
    """Yield the sweeps. Rows that differ only in `--cache` are none: their tables show it."""
    for field in MEMORY_FIELDS:
        keys = [(_held_fixed(r.variant.system, field), r.variant.operation, r.bytes) for r in rows]
        for group in grouped(zip(keys, rows, strict=True)).values():
            sweep = Sweep(field, group)
            changed = any(row.variant.system.changes for row in group)
            if changed and len(sweep.settings) > 1:
                yield sweep
