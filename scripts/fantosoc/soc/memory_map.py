"""The one memory map. C headers, linker scripts and the SoCs all derive from it."""

from dataclasses import dataclass

CLOCK_HZ = 50_000_000
RAM_BASE = 0x1000_0000
RAM_BYTES = 159_744  # the default
MAX_BOARD_RAM_BYTES = 256 << 10  # up to the boot ROM
LARGE_RAM_BASE, MAX_RAM_BYTES = 0x1400_0000, 64 << 20  # a larger RAM lies past the peripherals
CACHE_BYPASS = 0x8000_0000  # set in any address, reaches the same place past the data cache
CACHE_LINE_BYTES = 32
PLACEMENT_BYTES = 4096  # timed code and its tables start on a multiple, whatever the caches' sizes
NIOS2_EXCEPTION_ADDRESS = RAM_BASE + 0x20
NIOS2_BREAK_ADDRESS = RAM_BASE + 0x1C  # on our core, which has no debug module to go to
COUNTER_SECTIONS = 4


@dataclass(frozen=True)
class Region:
    name: str  # Platform Designer's instance name, from which the C macros take theirs
    base: int
    size: int
    irq: int | None = None

    def __contains__(self, address: int) -> bool:
        return 0 <= (address & ~CACHE_BYPASS) - self.base < self.size


BOOT_ROM = Region("boot_rom", 0x1004_0000, 1024)  # only in an open SoC with the boot loader
PERFORMANCE_COUNTER = Region("performance_counter_0", 0x1008_0000, 128)
TIMER = Region("timer_0", 0x1008_0080, 32, irq=1)
SYSTEM_ID = Region("sysid_qsys_0", 0x1008_00A0, 8)
CONSOLE = Region("jtag_uart_0", 0x1008_00A8, 8, irq=0)
BUS_FAULT = Region("bus_fault", 0x1008_00B0, 4, irq=2)
RANDOM_SOURCE = Region("random_source_0", 0x1008_00C0, 32)
NIOS2F_DEBUG_MODULE = Region("debug_mem_slave", 0x1008_0800, 2048)  # only in Intel's system
RESERVED = Region("the SoC's own RAM and peripherals", RAM_BASE, 2 * MAX_RAM_BYTES)

PERIPHERALS = (PERFORMANCE_COUNTER, TIMER, SYSTEM_ID, CONSOLE, BUS_FAULT, RANDOM_SOURCE)
