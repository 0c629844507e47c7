"""Wraps our Nios II-compatible core as a LiteX CPU."""

from typing import Any, ClassVar

from litex.soc.cores import cpu
from litex.soc.interconnect import wishbone
from migen import ClockSignal, Constant, Instance, ResetSignal, Signal

from fantosoc.gateware import custom_units
from fantosoc.soc import memory_map
from fantosoc.soc.system import System

_WRAP_AT_EIGHT = 0b10
_ALL_LANES = 0b1111
_OPCODES = 256  # a CFU's function IDs go further


class Nios2(cpu.CPU):  # type: ignore[misc]
    category = "softcore"
    family = name = "nios2"
    human_name = "Nios II-compatible"
    variants = ("standard",)
    data_width = 32
    endianness = "little"
    nop = "nop"
    io_regions: ClassVar = {memory_map.CACHE_BYPASS: memory_map.CACHE_BYPASS}

    def __init__(self, _platform: Any, variant: str) -> None:
        self.variant = variant
        self.reset = Signal()
        self.interrupt = Signal(32)
        self.ibus, self.dbus = (
            wishbone.Interface(data_width=32, address_width=32, addressing="word") for _ in range(2)
        )
        self.periph_buses = [self.ibus, self.dbus]
        self.memory_buses: list[Any] = []

    def set_reset_address(self, reset_address: int) -> None:
        self.reset_address = reset_address

    def configure(self, system: System) -> None:
        multicycle = sum(1 << n for unit in system.units if unit.latency for n in unit.opcode_range)
        moved = system.ram.base - memory_map.RAM_BASE
        parameters = {
            "ResetAddress": self.reset_address,
            "ExceptionAddress": memory_map.NIOS2_EXCEPTION_ADDRESS + moved,
            "BreakAddress": memory_map.NIOS2_BREAK_ADDRESS + moved,
            **system.rtl_parameters,
        }
        self.specials += Instance(
            system.cpu.open_rtl.module,
            **{f"p_{name}": Constant(value, 32) for name, value in parameters.items()},
            p_MulticycleOpcodes=Constant(multicycle % (1 << _OPCODES), _OPCODES),
            i_clk=ClockSignal(),
            i_reset=ResetSignal() | self.reset,
            i_irq=self.interrupt,
            **self._bus_ports("ibus", "cyc stb adr cti"),
            **self._bus_ports("dbus", "cyc stb we adr sel cti dat_w"),
            **self._custom_ports("combo", custom_units.COMBINATIONAL_MODULE, clocked=False),
            **self._custom_ports("multi", custom_units.MULTICYCLE_MODULE, clocked=True),
        )
        self.comb += [bus.bte.eq(_WRAP_AT_EIGHT) for bus in self.periph_buses]
        self.comb += self.ibus.sel.eq(_ALL_LANES)

    def _bus_ports(self, name: str, outputs: str) -> dict[str, Any]:
        bus = getattr(self, name)
        return {
            **{f"o_{name}_{signal}": getattr(bus, signal) for signal in outputs.split()},
            **{f"i_{name}_{signal}": getattr(bus, signal) for signal in ("dat_r", "ack")},
        }

    def _custom_ports(self, port: str, module: str, clocked: bool) -> dict[str, Any]:
        """Add the units of one custom-instruction port, and return the core's side of it."""
        widths = {"n": 8, "dataa": 32, "datab": 32, "clk_en": 1, "start": 1}
        requests = {name: Signal(width, name=f"{port}_{name}") for name, width in widths.items()}
        replies = {"result": Signal(32, name=f"{port}_result"), "done": Signal(name=f"{port}_done")}
        self.specials += Instance(
            module,
            i_clk=ClockSignal(),
            i_reset=ResetSignal(),
            **{f"i_{name}": signal for name, signal in requests.items()},
            **{f"o_{name}": signal for name, signal in replies.items()},
        )
        absent = () if clocked else ("clk_en", "start", "done")
        return {
            f"{direction}_{port}_{name}": signal
            for direction, signals in (("o", requests), ("i", replies))
            for name, signal in signals.items()
            if name not in absent
        }


cpu.CPUS[Nios2.name] = Nios2
