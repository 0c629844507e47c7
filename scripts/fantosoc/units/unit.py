"""Describes a unit, and what it needs of the interface through which a core reaches it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from fantosoc.isa.isa import CustomSlot
from fantosoc.support.user_python import ModelReference

UNIT_ID_BITS = 20  # the low bits of the system ID
OPCODE_BITS = 8  # of a Nios II's N
FUNCTION_ID_BITS = 10  # of VexRiscv's {funct7, funct3}
MAX_LATENCY = 10_000_000
MAX_SPAN = 1 << 24  # of a memory-mapped unit, in bytes

Model = Callable[[int, int, int], int | None]  # None stands for any result
Ports = dict[str, tuple[str, int]]  # the direction and width of each


def c_name(name: str) -> str:
    return name.replace("-", "_")


class OwnHandshake(NamedTuple):
    """Describes a handshake that some units have in place of `clk_en`, `start` and `done`."""

    ports: Mapping[str, str]  # the direction of each
    driver: str  # the module of `sim/cocotb/` that drives them
    miter: str  # the file of `sim/formal/` that drives two copies through them
    rule: str  # what a unit that fails under that driver is told


@dataclass(frozen=True)
class SlaveSettings:
    """Holds a memory-mapped unit's place and timing, under the names of the manifest's keys."""

    base: int = 0
    irq: int = 0  # its line, should it have such a port
    span: int = 0  # 0 leaves it to the width of its address
    setup_time: int = 0
    read_wait_time: int = 0
    write_wait_time: int = 0
    hold_time: int = 0
    read_latency: int = 0
    busy_time: int = 0
    address_units: str = ""
    address_alignment: str = ""
    master_address_units: str = ""
    is_monitored: bool = False  # its wrapper also shows a testbench which rules it breaks


@dataclass(frozen=True)
class Interface(ABC):
    """Holds all that depends on how a unit is attached. `interfaces.py` lists the subclasses."""

    name: ClassVar[str]  # in a manifest
    title: ClassVar[str]  # in a message
    origin: ClassVar[str]  # who defined its ports
    roles: ClassVar[Mapping[str, str]]  # what a port of a unit may be for, and its direction
    aliases: ClassVar[Mapping[str, str]] = {}  # the canonical port of each role that is not one
    done_role: ClassVar[str]  # of the output that ends a call
    marker_role: ClassVar[str] = ""  # of a port that only such units have
    default_top: ClassVar[str] = ""  # the top module's name, if it is not the unit's
    fixed_opcodes: ClassVar[range] = range(0)  # if its programs number the opcodes, from 0
    latency_bound: ClassVar[int] = 0  # the default, if `latency` is only a bound on a clocked unit
    handshake: ClassVar[OwnHandshake | None] = None
    spellings: ClassVar[Mapping[str, Sequence[str]]] = {}  # patterns of names, the likeliest first
    is_memory_mapped: ClassVar[bool] = False  # loads and stores reach it, and no opcode does

    @property
    def handshake_ports(self) -> Mapping[str, str]:
        return self.handshake.ports if self.handshake else {}

    def keeps_handshake_on(self, core_port: str) -> bool:
        """Tell whether a unit is wired straight to a core whose port has this interface's name."""
        return self.handshake is not None and core_port == self.name

    def misfits(self, unit: "Unit", widths: Mapping[str, int]) -> Iterator[str]:
        """Say what is wrong with a memory-mapped unit whose ports have these roles and widths."""
        yield from ()

    def span(self, unit: "Unit", widths: Mapping[str, int]) -> int:
        """Return how many bytes of the memory map it takes."""
        return 0

    def wrapper_modules(self) -> dict[str, str]:
        """Return the text of each module that `wrapper_logic` instantiates, by its name."""
        return {}

    @abstractmethod
    def describe(self, unit: "Unit") -> str:
        """Say what the unit's ports must fit, as a noun."""

    def required_roles(self, unit: "Unit") -> list[str]:
        """List the roles for which an instruction's RTL must have a port."""
        return [role for role in ("result", "n", "clk") if role in unit.ports]

    @abstractmethod
    def ports(self, unit: "Unit") -> Ports:
        """Return the canonical ports, behind which an SoC or a testbench finds the unit."""

    @abstractmethod
    def wrapper_logic(self, unit: "Unit", widths: Mapping[str, int], /) -> str:
        """Return the Verilog that joins the canonical ports to RTL with ports for these roles."""

    def tested_selectors(self, unit: "Unit") -> Sequence[int]:
        """List each `n` that the testbench tries with every corner operand."""
        return range(unit.opcodes)

    def operand_count(self, unit: "Unit", widths: Mapping[str, int]) -> int:
        """Return how many operands C gives it. `widths` are those of its ports, by role."""
        if unit.operands is not None:
            return unit.operands
        return 2 if "datab" in widths else int("dataa" in widths)

    def c_header(self, unit: "Unit", widths: Mapping[str, int]) -> list[str]:
        """Return the unit's lines of `system.h`, beyond those of a region of the memory map."""
        return []


@dataclass(frozen=True)
class Unit:
    """Describes added hardware. Its model is a function `(n, dataa, datab) -> result`."""

    name: str
    summary: str
    rtl: tuple[Path, ...]
    top: str
    model: ModelReference | None
    opcodes: int
    first_opcode: int
    latency: int  # the most clock edges from `start` to `done`; 0 is combinational, with no clock
    id_bit: int
    interface: Interface
    stateful: bool = False  # it remembers earlier instructions, and its model is a class
    folder: Path | None = None  # the user's folder that it comes from; None if it is ours
    variable_latency: bool = False  # its operands may change how long it takes
    port_names: tuple[tuple[str, str], ...] = ()  # of the roles that the manifest assigns
    operands: int | None = None  # how many its C macro takes, if not as many as it has ports for
    ci_name: str = ""  # what its C macro is called after, if not `instance`
    parameters: tuple[tuple[str, int | str], ...] = ()
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    data: tuple[Path, ...] = ()
    mask_generator: str = ""  # the register that holds its state
    slave: SlaveSettings = SlaveSettings()
    conduits: tuple[tuple[str, int | str], ...] = ()  # ports with no role, and what each is tied to
    major_opcode: str = "custom-0"
    immediate: bool = False
    function_id_offset: int = 0  # how far its RISC-V function IDs lie below its opcodes

    def new_model(self) -> Model:
        """Return the model as it is after reset."""
        if not self.model:
            return lambda _n, _dataa, _datab: None
        model: Model = self.model.loaded() if self.stateful else self.model.loaded
        return model

    @property
    def selector_bits(self) -> int:
        """Give the width of the `n` port; 0 means that there is none."""
        return max(0, self.opcodes - 1).bit_length()

    @property
    def ports(self) -> Ports:
        return self.interface.ports(self)

    @property
    def has_exact_latency(self) -> bool:
        """Tell whether each `n` must always take the same time."""
        return not (self.stateful or self.variable_latency or self.interface.latency_bound)

    @property
    def keeps_taint(self) -> bool:
        """Tell whether a secret operand makes the results of later calls secret too."""
        # A unit that matches a model with no state keeps nothing that a result could show.
        return self.stateful or self.model is None

    @property
    def opcode_range(self) -> range:
        count = self.opcodes and 1 << self.selector_bits
        return range(self.first_opcode, self.first_opcode + count)

    @property
    def slot(self) -> CustomSlot:
        first_id = self.first_opcode - self.function_id_offset
        return CustomSlot(self.opcode_range, self.major_opcode, first_id, self.immediate)

    @property
    def is_memory_mapped(self) -> bool:
        return self.interface.is_memory_mapped

    @property
    def instance(self) -> str:
        """Give its name in a system."""
        return f"{c_name(self.name)}_0"

    @property
    def instruction_name(self) -> str:
        """Give Platform Designer's CIName, from which Intel's tools derive the C macro's name."""
        return self.ci_name or self.instance

    @property
    def macro_name(self) -> str:
        return f"ALT_CI_{self.instruction_name.upper()}"
