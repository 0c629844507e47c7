"""Defines what the tool must know of a core, and of an open core's RTL."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fantosoc.isa.isa import CustomSlot, Isa


class Caches(NamedTuple):
    """The sizes of the two caches are in bytes, and 0 stands for none."""

    icache: int
    dcache: int


NO_CACHES = Caches(0, 0)


class InstructionTiming(NamedTuple):
    """Lists the stalls that one instruction can cause."""

    reads: tuple[int, ...] = ()
    late: int = 0  # the stall of the next instruction, if it reads the result
    jump: int = 0  # the least that it adds when it changes the flow; 0 if it never does
    fall_through: int = 0  # what it adds when it does not
    mispredicted: int = 0  # what it adds instead, if a dynamic predictor was wrong
    custom: bool = False
    bypasses: bool = False  # passes the data cache, whatever the address


class DataPath(NamedTuple):
    """Tells the hardener where values meet. `sim/harden/block.h` explains the first three."""

    stores_read_cache: bool = False
    accesses_add_b: bool = False
    loads_share_result: bool = False
    loads_read_destination: bool = False  # on their second operand bus
    operand_fields: tuple[int, ...] = ()  # the bits at which each word names a register to read


class Pipeline(NamedTuple):
    timing: Callable[[int], InstructionTiming]  # of an instruction word
    data_path: DataPath
    write_back: bool  # if not, every store goes to the bus, and none fills a line
    custom_stops_all: bool  # a multicycle unit holds every stage, and its result is late
    uncached_load: int  # the least that these add
    uncached_store: int = 0
    fill: int = 12
    buffered_store: int = 0  # the most cycles from a store's retirement until the bus takes it
    replay_window: int = 0  # instructions after a store, in which a load of its bytes is repeated


class Variable(NamedTuple):
    module: str
    scope: str  # the end of its path in the simulated SoC
    name: str


class Stage(NamedTuple):
    """Tells where to read the address of the instruction that a pipeline stage holds."""

    pc: Variable
    offset: int = 0


RAM_OUTPUT = Variable("onchip_ram", "ram", "dat_r")


class UnitPort(NamedTuple):
    """Describes the core's port for custom instructions."""

    interface: str  # the unit interface whose signals it has, as a manifest names it
    adapter: tuple[str, ...] = ()  # the RTL that puts units of Intel's form on it, if it needs any


@dataclass(frozen=True, eq=False)
class Rtl:
    """Describes an open core's hardware. It is pickled, so none of its functions is a lambda."""

    module: str
    sources: Callable[[], list[Path]]
    litex_cpu: str
    litex_variant: str
    probe: str  # the file of its module `cpu_probe`, with the ports that sim_top.sv describes
    unit_port: UnitPort
    pipeline: Pipeline
    execute: Stage
    # What the power test watches, by label. With no stage, it belongs to the last to retire.
    power_signals: Sequence[tuple[Stage | None, Mapping[str, Variable]]]
    in_dcache: tuple[Variable, ...] = ()  # power signals that it lacks if built with no data cache
    # Makes the sources for other cache sizes, if those are no parameters of the RTL.
    generate: Callable[[Caches], list[Path]] | None = None
    # Makes them from its one file, for these extensions and units' own encodings.
    extend: Callable[[Path, tuple[str, ...], tuple[CustomSlot, ...]], list[Path]] | None = None


@dataclass(frozen=True, eq=False)
class Core:
    """Describes what `--cpu` chooses. Cores compare by name, since they are pickled."""

    name: str
    isa: Isa
    number: int | None = None  # in the system ID; None if it is in no SoC
    core_macro: str = "CORE_OTHER"  # the pipeline, as sw/crypto/core.h names it
    caches: Caches = NO_CACHES  # its default ones
    fixed_caches: bool = False  # it comes ready-made, so `--cache off` passes a cache that stays
    bsp_folder: str | None = None  # in sw/bsp/, if it needs more than its instruction set's folder
    rtl: Rtl | None = None
    open_twin: str | None = None  # of a vendor's core: the open one that runs the same firmware
    extended_isa: Callable[[tuple[str, ...], tuple[CustomSlot, ...]], Isa] | None = None

    @property
    def in_soc(self) -> bool:
        return self.number is not None

    @property
    def firmware_name(self) -> str:
        """Name the core that its firmware is built for, and that the firmware reports."""
        return self.open_twin or self.name

    @property
    def bsp_folders(self) -> list[str]:
        return [self.isa.family, self.bsp_folder] if self.bsp_folder else [self.isa.family]

    @property
    def open_rtl(self) -> Rtl:
        """Return the RTL, to a caller that knows the core to be open."""
        assert self.rtl
        return self.rtl

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Core) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name
