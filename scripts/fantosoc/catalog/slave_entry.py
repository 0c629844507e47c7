"""Reads the keys of a memory-mapped [[unit]], and gives it its address and its interrupt line."""

from collections.abc import Collection
from dataclasses import fields

from fantosoc.catalog.schema import UnitEntry
from fantosoc.soc import memory_map
from fantosoc.units.unit import MAX_SPAN, Interface, SlaveSettings, Unit, c_name

_KEYS = [field.name for field in fields(SlaveSettings) if hasattr(UnitEntry, field.name)]
_INSTRUCTION_KEYS = ("opcodes", "first_opcode", "operands", "ci_name", "major_opcode", "immediate")
_BASES = range(0x2000_0000, memory_map.CACHE_BYPASS, MAX_SPAN)
_LINES = (*range(16, 31), *range(3, 16))  # manifests mostly name the low ones
_TAKEN_NAMES = ("cpu", "clk_0", "ram", *(region.name for region in memory_map.PERIPHERALS))


def read_slave(entry: UnitEntry, interface: Interface, others: Collection[Unit]) -> SlaveSettings:
    plain = UnitEntry(name=entry.name, rtl=entry.rtl)
    for key in _INSTRUCTION_KEYS if interface.is_memory_mapped else (*_KEYS, "conduits"):
        if getattr(entry, key) != getattr(plain, key):
            raise entry.error(f'`{key}` does not go with `interface = "{interface.name}"`')
    if not interface.is_memory_mapped:
        return SlaveSettings()
    if c_name(entry.name) in _TAKEN_NAMES:
        raise entry.error(f"the SoC has a part named {entry.name}; choose another name")
    if entry.span and entry.span.bit_count() > 1:
        raise entry.error(f"`span` is {entry.span}; round it up to a power of two")
    for port, value in entry.conduits.items():
        if value not in ("clk", "reset", "reset_n") and not (isinstance(value, int) and value >= 0):
            raise entry.error(f'`conduits`: tie `{port}` to a number, "clk", "reset" or "reset_n"')
    slaves = [other.slave for other in others if other.is_memory_mapped]
    bases = (base for base in _BASES if all(s.base // MAX_SPAN != base // MAX_SPAN for s in slaves))
    lines = (line for line in _LINES if all(slave.irq != line for slave in slaves))
    values = {key: getattr(entry, key) for key in _KEYS}
    values["base"] = next(bases, 0) if entry.base is None else entry.base % memory_map.CACHE_BYPASS
    values |= {"irq": entry.irq or next(lines, _LINES[0]), "span": entry.span or 0}
    return SlaveSettings(**values)
