"""One SoC: its CPU, its units, its caches and its RAM."""

from dataclasses import dataclass

from fantosoc.cpus import DEFAULT_CPU, find_cpu
from fantosoc.cpus.cpu import Cpu, Isa
from fantosoc.errors import unknown_name
from fantosoc.soc import memory_map, system_id
from fantosoc.soc.unit import Unit

CACHE_SETTINGS = ("on", "off")
ICACHE_BYTES = 4096


@dataclass(frozen=True)
class System:
    """The user's choice of a machine to run on, which may be the host."""

    cpu: Cpu
    cache: str = "on"

    @classmethod
    def named(cls, cpu: str = DEFAULT_CPU, cache: str = "on") -> "System":
        if cache not in CACHE_SETTINGS:
            raise unknown_name("cache setting", cache, CACHE_SETTINGS)
        return cls(find_cpu(cpu), cache)

    def with_units(self, units: tuple[Unit, ...]) -> "SocConfig":
        return SocConfig(self.cpu.name, units, self.cache == "on")

    def __str__(self) -> str:
        return self.cpu.name + ", cache off" * (self.cache == "off")


@dataclass(frozen=True)
class SocConfig:
    cpu: str
    units: tuple[Unit, ...]
    cache: bool = True
    ram_bytes: int = memory_map.RAM_BYTES
    core_parameters: tuple[
        tuple[str, int], ...
    ] = ()  # overrides for the parameters of the CPU's RTL
    boot_loader: bool = False  # resets into the loader's ROM, also when the console asks
    console: str = "stream"  # what carries the console's bytes; on a board, jtag or uart

    @property
    def processor(self) -> Cpu:
        return find_cpu(self.cpu)

    @property
    def isa(self) -> Isa:
        return self.processor.isa

    @property
    def reset_address(self) -> int:
        return memory_map.BOOT_ROM.base if self.boot_loader else self.ram.base

    @property
    def ram(self) -> memory_map.Region:
        return memory_map.Region("ram", memory_map.RAM_BASE, self.ram_bytes)

    @property
    def system_id(self) -> int:
        return system_id.encode(self.processor, bool(self.dcache_bytes), self.units)

    @property
    def dcache_bytes(self) -> int:
        return self.rtl_parameters.get("DcacheBytes", self.processor.dcache_bytes)

    @property
    def rtl_parameters(self) -> dict[str, int]:
        if self.processor.fixed_caches:
            return {}
        dcache_bytes = self.processor.dcache_bytes if self.cache else 0
        usual = {"IcacheBytes": ICACHE_BYTES, "DcacheBytes": dcache_bytes}
        return usual | dict(self.core_parameters)

    @property
    def data_alias(self) -> int:
        """Added to data addresses at link time: how `--cache off` passes a cache that stays."""
        return memory_map.CACHE_BYPASS if self.dcache_bytes and not self.cache else 0
