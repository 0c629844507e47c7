"""Describes a machine that runs firmware: an SoC with its CPU, memory and units, or the host."""

from dataclasses import dataclass, replace

from fantosoc.cores import DEFAULT_CPU, find_cpu
from fantosoc.cores.core import Caches, Core
from fantosoc.errors import BadInput, unknown_name
from fantosoc.isa import rv32_options
from fantosoc.isa.isa import CustomSlot, Isa
from fantosoc.soc import memory_map, system_id
from fantosoc.soc.components import KINDS, Component, of_kind
from fantosoc.soc.memory import ON_CHIP, Memory, cache_bytes, ram_size, size_label
from fantosoc.units.unit import Unit

CACHE_SETTINGS = ("on", "off")
MEMORY_FIELDS = ("icache", "dcache", "memory")
Size = int | str | None


@dataclass(frozen=True)
class System:
    """The user chooses what `named` takes. A lab adds the units, and a board the rest.

    `named` gives each machine one spelling, so equal machines compare equal.
    """

    cpu: Core
    cache: str = "on"
    icache: int | None = None  # in bytes; None for the CPU's default
    dcache: int | None = None
    memory: Memory = ON_CHIP
    units: tuple[Unit, ...] = ()
    components: tuple[Component, ...] = ()  # of a user's own system, for their programs
    ram_bytes: int = memory_map.RAM_BYTES
    ram_is_chosen: bool = False  # by the user; otherwise a board's description sets it
    core_parameters: tuple[tuple[str, int], ...] = ()  # overrides for the core's RTL
    boot_loader: bool = False  # resets into the loader's ROM, also when the console asks
    console: str = "stream"  # what carries the console's bytes; on a board, jtag or uart
    extensions: tuple[str, ...] = ()  # of the CPU's instruction set

    @classmethod
    def named(
        cls,
        cpu: str = DEFAULT_CPU,
        cache: str = "on",
        icache: Size = None,
        dcache: Size = None,
        memory: str | None = None,
        ram: Size = None,
        isa: str | None = None,
    ) -> "System":
        """Return the system that the flags of these names describe."""
        if cache not in CACHE_SETTINGS:
            raise unknown_name("cache setting", cache, CACHE_SETTINGS)
        processor = find_cpu(cpu)
        icache_bytes = None if icache is None else cache_bytes("icache", icache)
        dcache_bytes = None if dcache is None else cache_bytes("dcache", dcache)
        kind = ON_CHIP if memory is None else Memory.named(memory)
        if not processor.in_soc and (icache_bytes, dcache_bytes, kind) != (None, None, ON_CHIP):
            raise BadInput(
                "the host's caches and memory cannot be chosen; give a soft CPU with --cpu, or "
                "leave out --icache, --dcache and --memory."
            )
        if dcache_bytes == 0:
            cache = "off"
        extensions = () if isa in (None, processor.isa.name) else rv32_options.parse(str(isa))
        if isa not in (None, processor.isa.name) and not processor.extended_isa:
            raise BadInput(f"{cpu} has no RISC-V extensions; leave out --isa, or use vexriscv.")
        default = cls(processor, cache).caches
        if cache == "off" and dcache_bytes and dcache_bytes != default.dcache:
            raise BadInput("`--cache off` uses no data cache; leave out one of it and --dcache.")
        return cls(
            processor,
            cache,
            None if icache_bytes == default.icache else icache_bytes,
            None if dcache_bytes == default.dcache else dcache_bytes,
            kind,
            extensions=extensions,
        ).with_ram(ram)

    def with_ram(self, size: Size) -> "System":
        """Return the system with so much RAM. The host has enough, and stays as it is."""
        if size is None:
            return self
        chosen = replace(self, ram_bytes=ram_size(size), ram_is_chosen=True)
        return chosen if self.cpu.in_soc else self

    def with_units(self, units: tuple[Unit, ...]) -> "System":
        return replace(self, units=units)

    @property
    def slots(self) -> tuple[CustomSlot, ...]:
        """Return its units' encodings, if any of them has one that a stock core does not know."""
        slots = tuple(unit.slot for unit in self.units if unit.opcodes)
        return () if not self.cpu.extended_isa or all(slot.is_default for slot in slots) else slots

    @property
    def has_combinational_unit(self) -> bool:
        return any(unit.opcodes and not unit.latency for unit in self.units)

    @property
    def isa(self) -> Isa:
        if self.cpu.extended_isa and (self.extensions or self.slots):
            return self.cpu.extended_isa(self.extensions, self.slots or (CustomSlot(),))
        return self.cpu.isa

    @property
    def reset_address(self) -> int:
        return memory_map.BOOT_ROM.base if self.boot_loader else self.ram.base

    @property
    def ram(self) -> memory_map.Region:
        is_large = self.ram_bytes > memory_map.MAX_BOARD_RAM_BYTES
        base = memory_map.LARGE_RAM_BASE if is_large else memory_map.RAM_BASE
        return memory_map.Region("ram", base, self.ram_bytes)

    @property
    def as_built(self) -> "System":
        """Return the hardware. Simulators have one of three RAMs, and stop at the chosen size."""
        if self.boot_loader or not self.simulated:
            return self
        sizes = (memory_map.RAM_BYTES, memory_map.MAX_BOARD_RAM_BYTES, memory_map.MAX_RAM_BYTES)
        size = min(size for size in sizes if size >= self.ram_bytes)
        return replace(self, ram_bytes=size, ram_is_chosen=False)

    @property
    def peripherals(self) -> list[Component]:
        """Return the components that are hardware beside our own."""
        return [component for component in self.components if KINDS[component.kind].module]

    @property
    def program_bytes(self) -> int:
        """Return the size of the RAM, less a user's further memories, which lie at its end."""
        return self.ram_bytes - sum(part.region.size for part in of_kind(self.components, "memory"))

    @property
    def system_id(self) -> int:
        return system_id.encode(self.cpu, self.caches, self.units, self.extensions)

    @property
    def simulated(self) -> bool:
        return self.console == "stream"

    @property
    def caches(self) -> Caches:
        """Return the sizes that the hardware has."""
        cpu, overrides = self.cpu, dict(self.core_parameters)
        default_dcache = cpu.caches.dcache if self.cache == "on" or cpu.fixed_caches else 0
        return Caches(
            overrides.get("IcacheBytes", self.icache or cpu.caches.icache),
            overrides.get("DcacheBytes", default_dcache if self.dcache is None else self.dcache),
        )

    @property
    def resized_caches(self) -> dict[str, int]:
        """Return the sizes that were chosen, by the names of their flags."""
        sizes = {"icache": self.icache, "dcache": self.dcache}
        return {name: size for name, size in sizes.items() if size is not None}

    @property
    def icache_bytes(self) -> int:
        return self.caches.icache

    @property
    def dcache_bytes(self) -> int:
        return self.caches.dcache

    @property
    def rtl_parameters(self) -> dict[str, int]:
        if self.cpu.fixed_caches:
            return {}
        sizes = {"IcacheBytes": self.icache_bytes, "DcacheBytes": self.dcache_bytes}
        return sizes | dict(self.core_parameters)

    @property
    def data_alias(self) -> int:
        """Return the offset of data addresses, by which `--cache off` bypasses a fixed cache."""
        return memory_map.CACHE_BYPASS if self.dcache_bytes and self.cache == "off" else 0

    def memory_fields(self) -> dict[str, str | int]:
        """Return the caches, memory and instruction set as rows carry them; none for the host."""
        values = (*self.caches, str(self.memory))
        fields: dict[str, str | int] = dict(zip(MEMORY_FIELDS, values, strict=True))
        if self.ram_is_chosen:
            fields["ram"] = self.ram_bytes
        return fields | {"isa": self.isa.name} if self.cpu.in_soc else {}

    def changed_fields(self) -> dict[str, str | int]:
        """Return the memory fields that differ from the default system's."""
        default = System(self.cpu, self.cache).memory_fields()
        chosen = self.memory_fields()
        return {name: value for name, value in chosen.items() if value != default.get(name)}

    @property
    def changes(self) -> str:
        """Return the changed fields, each after a comma: ", icache 1 KiB, memory sdram"."""
        return "".join(
            f", {name} {size_label(value) if isinstance(value, int) else value}"
            for name, value in self.changed_fields().items()
        )

    def __str__(self) -> str:
        cache = ", cache off" if self.cache == "off" else ""
        return f"{self.cpu.name}{cache}{self.changes}"
