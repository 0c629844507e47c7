"""The system ID, by which the host tells one SoC from another."""

from collections.abc import Iterable

from fantosoc.cpus import CPUS
from fantosoc.cpus.cpu import Cpu
from fantosoc.soc.unit import UNIT_ID_BITS, Unit

_MAGIC = 0xFA00_0000
_MAGIC_MASK = 0xFF80_0000
_NO_DATA_CACHE = 1 << UNIT_ID_BITS + 2
LATER_UNITS = 0xF0  # the bits of our units that no bitstream of version 0.1.0 holds


def unit_mask(units: Iterable[Unit]) -> int:
    """The system ID's bits for these units."""
    return sum({1 << unit.id_bit for unit in units})


def encode(cpu: Cpu, has_data_cache: bool, units: Iterable[Unit]) -> int:
    assert cpu.number is not None
    cache = 0 if has_data_cache else _NO_DATA_CACHE
    return _MAGIC | cache | cpu.number << UNIT_ID_BITS | unit_mask(units)


def describe(system_id: int, known_units: Iterable[Unit]) -> str:
    """In words, such as "nios2 with no data cache and the units parity, lbox"."""
    cpus = [cpu for cpu in CPUS.values() if cpu.number == system_id >> UNIT_ID_BITS & 0b11]
    if system_id & _MAGIC_MASK != _MAGIC or not cpus:
        return f"a system that fantosoc did not build (ID {system_id:#010x})"
    names = {unit.id_bit: unit.name for unit in known_units}
    present = [names.get(bit, f"#{bit}") for bit in range(UNIT_ID_BITS) if system_id >> bit & 1]
    cache = "no" if system_id & _NO_DATA_CACHE else "a"
    units = f"the unit{'s' * (len(present) > 1)} {', '.join(present)}" if present else "no units"
    return f"{cpus[0]} with {cache} data cache and {units}"
