"""One SoC: its CPU, its units, its caches and its RAM."""

from dataclasses import dataclass

from fantosoc.soc.unit import Unit
from fantosoc.catalog.entries import isa_of
from fantosoc.soc import memory_map, system_id

OPEN_CPUS = ("vexriscv", "nios2")
CONSOLES = ("stream", "jtag", "uart")
ICACHE_BYTES = 4096
_DCACHE_BYTES = {"vexriscv": 4096, "nios2": 2048}


@dataclass(frozen=True)
class SocConfig:
    cpu: str
    units: tuple[Unit, ...]
    cache: bool = True
    ram_bytes: int = memory_map.RAM_BYTES
    core_parameters: tuple[tuple[str, int], ...] = ()  # overrides for `nios2_core`
    boot_loader: bool = False  # resets into the loader's ROM, also when the console asks
    console: str = "stream"  # one of CONSOLES: what carries the console's bytes

    @property
    def isa(self) -> str:
        """The open CPU whose firmware this SoC runs."""
        return isa_of(self.cpu)

    @property
    def reset_address(self) -> int:
        return memory_map.BOOT_ROM.base if self.boot_loader else self.ram.base

    @property
    def ram(self) -> memory_map.Region:
        return memory_map.Region("ram", memory_map.RAM_BASE, self.ram_bytes)

    @property
    def system_id(self) -> int:
        return system_id.encode(self.cpu, bool(self.dcache_bytes), self.units)

    @property
    def dcache_bytes(self) -> int:
        if self.cpu == "vexriscv":  # it comes ready-made, so its cache stays
            return _DCACHE_BYTES[self.cpu]
        return self.nios2_parameters["DcacheBytes"]

    @property
    def nios2_parameters(self) -> dict[str, int]:
        dcache_bytes = _DCACHE_BYTES["nios2"] if self.cache else 0
        return {"IcacheBytes": ICACHE_BYTES, "DcacheBytes": dcache_bytes} | dict(
            self.core_parameters
        )

    @property
    def data_alias(self) -> int:
        """Added to data addresses at link time: how `--cache off` passes a cache that stays."""
        return memory_map.CACHE_BYPASS if self.dcache_bytes and not self.cache else 0
