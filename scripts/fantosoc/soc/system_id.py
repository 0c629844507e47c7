"""Encodes the system ID, by which the host tells SoCs apart. ../README.md lists its fields.

Everything is in its first word, since Intel's core keeps the time of generation in the second.
"""

import itertools
from collections.abc import Collection, Iterable

from fantosoc.cores import CPUS
from fantosoc.cores.core import Caches, Core
from fantosoc.isa import rv32_options
from fantosoc.soc import revisions
from fantosoc.soc.memory import CACHE_SIZES, size_label
from fantosoc.units.unit import UNIT_ID_BITS, Unit

_MAGIC = 0xFA00_0000  # with the CPU's default cache sizes
_RESIZED_MAGIC = 0xA000_0000  # three bits, and then three for each size
_EXTENDED_MAGIC = 0x4000_0000  # two bits, and then one for each extension
_BOTH = 0x6000_0000  # flips a resized system's three bits; there is no room to say which extensions
_TOP_MASK = 0xFF80_0000
_NO_DATA_CACHE = 1 << UNIT_ID_BITS + 2
REVISION_BITS = range(6, 8)  # between the bits of the built-in units and those of users' units


def unit_mask(units: Iterable[Unit]) -> int:
    """Return the system ID's bits for these units."""
    return sum({1 << unit.id_bit for unit in units})


def _resized_top(icache: int, dcache: int) -> int:
    return _RESIZED_MAGIC | CACHE_SIZES.index(icache) << 26 | CACHE_SIZES.index(dcache) << 23


def encode(cpu: Core, caches: Caches, units: Collection[Unit], extensions: Collection[str]) -> int:
    assert cpu.number is not None
    sizes = (caches.icache, caches.dcache or cpu.caches.dcache)
    fields = _EXTENDED_MAGIC | rv32_options.mask(extensions) << 23 if extensions else _MAGIC
    if sizes != cpu.caches and set(sizes) <= set(CACHE_SIZES):
        fields = _resized_top(*sizes) ^ (_BOTH if extensions else 0)
    if not caches.dcache:
        fields |= _NO_DATA_CACHE
    fields |= revisions.current(cpu.name, [unit.name for unit in units]) << REVISION_BITS.start
    return fields | cpu.number << UNIT_ID_BITS | unit_mask(units)


def revision(system_id: int) -> int:
    return system_id % (1 << REVISION_BITS.stop) >> REVISION_BITS.start


def _without_revision(system_id: int) -> int:
    return system_id ^ revision(system_id) << REVISION_BITS.start


def same_parts(first_id: int, second_id: int) -> bool:
    return _without_revision(first_id) == _without_revision(second_id)


def describe(system_id: int, known_units: Iterable[Unit]) -> str:
    """Put an ID into words, such as "nios2 with no data cache and the units parity, lbox"."""
    number = system_id >> UNIT_ID_BITS & 0b11
    cpu = next((cpu.name for cpu in CPUS.values() if cpu.number == number), None)
    resized = {_resized_top(*sizes): sizes for sizes in itertools.product(CACHE_SIZES, repeat=2)}
    top, isa = system_id & _TOP_MASK, ""
    if cpu and CPUS[cpu].extended_isa and top >> 30 == _EXTENDED_MAGIC >> 30:
        parts = [part for part in rv32_options.EXTENSIONS if rv32_options.mask([part]) << 23 & top]
        top, isa = _MAGIC, f" ({rv32_options.name(parts)})"
    elif cpu and CPUS[cpu].extended_isa and top ^ _BOTH in resized:
        top, isa = top ^ _BOTH, " (with extensions)"
    if top not in (_MAGIC, *resized) or not cpu:
        return f"a system that fantosoc did not build (ID {system_id:#010x})"
    names = {unit.id_bit: unit.name for unit in known_units}
    bits = [bit for bit in range(UNIT_ID_BITS) if _without_revision(system_id) >> bit & 1]
    units = [names.get(bit, f"#{bit}") for bit in bits]
    icache, dcache = "", "a"
    if top in resized:
        icache_size, dcache_size = map(size_label, resized[top])
        icache, dcache = f"{icache_size} of instruction cache, ", f"{dcache_size} of"
    if system_id & _NO_DATA_CACHE:
        dcache = "no"
    listed = f"the {'units' if len(units) > 1 else 'unit'} {', '.join(units)}"
    words = f"{cpu}{isa} with {icache}{dcache} data cache and {listed if units else 'no units'}"
    if revision(system_id) > revisions.current(cpu, units):
        return f"{words}, from a newer fantosoc"
    faults = revisions.describe_faults(cpu, units, revision(system_id))
    return f"{words}, of {faults}" if faults else words
