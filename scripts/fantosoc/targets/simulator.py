"""Drives one running copy of an SoC, through `sim/verilator/harness.cpp`."""

import ctypes
import enum
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fantosoc.hdl.ports import has_master
from fantosoc.soc import memory_map
from fantosoc.soc.components import Component
from fantosoc.soc.system import System
from fantosoc.support import bindings, files

if TYPE_CHECKING:
    from fantosoc.targets.trace import Trace

_SCOPE = "sim_top.soc"
_BYTE_LANES = 4
_OPCODES = 256


class Stop(enum.IntEnum):
    """Tells why `Simulator.run` returned."""

    BUDGET = 0
    LINE = enum.auto()
    STARVED = enum.auto()
    UNMAPPED = enum.auto()
    MISALIGNED = enum.auto()
    STACK_OVERFLOW = enum.auto()
    ENDLESS_LOOP = enum.auto()
    RTL_ERROR = enum.auto()
    UNOWNED_OPCODE = enum.auto()
    RESTART = enum.auto()
    PARKED = enum.auto()


class _Range(ctypes.Structure):
    _fields_ = (("base", ctypes.c_uint32), ("size", ctypes.c_uint32))


class _Watch(ctypes.Structure):
    _fields_ = (
        ("bypass_mask", ctypes.c_uint32),
        ("stack_limit", ctypes.c_uint32),
        ("ram", _Range),
        ("console", _Range),
        ("timer", _Range),
        ("others", _Range * 256),
        ("live_lines", ctypes.c_uint32),
        ("ram_is_shared", ctypes.c_bool),
        ("forbids_restart", ctypes.c_bool),
        ("unowned_opcodes", ctypes.c_bool * _OPCODES),
    )


class _Reading:
    """Stands for the number that the harness gives by the attribute's name."""

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, simulator: "Simulator", _owner: type) -> int:
        return int(getattr(simulator._harness, self._name)())


class Simulator:
    cycles = _Reading()
    stalled_cycles = _Reading()  # since an instruction last retired
    pc = _Reading()  # of the last instruction to retire
    address = _Reading()  # of the last load or store
    opcode = _Reading()  # the custom one that no unit owns

    def __init__(self, library: Path, system: System, waves: Path | None = None) -> None:
        loaded, path = bindings.load(library, "sim/verilator/harness.cpp"), os.fsencode(waves or "")
        self._harness = bindings.NativeObject(loaded, "sim", path, memory_map.CLOCK_HZ)
        self.system, self.handle, self.close = system, self._harness.handle, self._harness.close
        self.close.atexit = False  # another thread may still be running it
        # This and `handle` are for C code that steps the simulator itself.
        self.run_function = ctypes.cast(loaded.sim_run, ctypes.c_void_p)
        self._buffer = ctypes.create_string_buffer(1 << 16)
        if wait_states := system.memory.wait_states:
            self._harness.run(1)  # a cycle of reset, which gives variables their defaults
            ctypes.c_uint8.from_address(self.variable("ram_wait", "cycles")).value = wait_states

    def variable(self, scope: str, name: str) -> int:
        """Return the host address of a variable that `sim/verilator/visible.vlt` lists."""
        path = f"{_SCOPE}.{scope}".rstrip(".")
        address = self._harness.variable(path.encode(), name.encode())
        if address is None:
            raise LookupError(f"the simulator has no variable {path}.{name}")
        return int(address)

    def _spans(self, address: int, count: int) -> Iterator[tuple[int, slice]]:
        """Yield each run of host memory that holds part of a range, with that part as a slice."""
        ram = self.system.ram
        if count and not (address in ram and address + count - 1 in ram):
            raise ValueError(f"{count} bytes at {address:#x} do not lie in RAM")
        offset = (address & ~memory_map.CACHE_BYPASS) - ram.base
        if self.system.memory.sdram:
            yield self.variable("", "sdram_bank0") + offset, slice(0, count)
            return
        for first in range(_BYTE_LANES):
            word, lane = divmod(offset + first, _BYTE_LANES)
            cells = self.variable(f"{ram.name}.g_lane[{lane}].u_lane", "cells")
            yield cells + word, slice(first, count, _BYTE_LANES)

    def cells(self, address: int, count: int) -> list[int]:
        """Return the host address of each byte of a range."""
        places = [0] * count
        for cells, part in self._spans(address, count):
            places[part] = range(cells, cells + len(range(count)[part]))
        return places

    def write_ram(self, address: int, content: bytes) -> None:
        """Write straight into the RAM's cells, behind the caches."""
        for cells, part in self._spans(address, len(content)):
            ctypes.memmove(cells, piece := content[part], len(piece))

    def read_ram(self, address: int, count: int) -> bytes:
        """Read the RAM's cells, so it misses what a write-back cache still holds."""
        content = bytearray(count)
        for cells, part in self._spans(address, count):
            content[part] = ctypes.string_at(cells, len(range(count)[part]))
        return bytes(content)

    def set_inputs(self, pio: Component, value: int, cycle: int) -> None:
        self._harness.set_pins(cycle, self.variable("", pio.port("in")), value)

    def log_outputs(self, pio: Component, path: Path) -> None:
        """Write a line for each change to the file, which is whole once the simulator is closed."""
        port = self.variable("", pio.port("out"))
        self._harness.log_pins(os.fsencode(path), pio.region.name.encode(), port)

    def trace(self, enabled: bool = True) -> None:
        """Start or stop recording retired instructions. Each takes 32 bytes until it is taken."""
        self._harness.trace(enabled)

    def take_trace(self) -> "Trace":
        """Return the records made since the last call."""
        from fantosoc.targets import trace

        records = trace.empty(self._harness.trace_length())
        self._harness.take_trace(records)
        return records

    def watch(
        self,
        stack_limit: int,
        others: tuple[memory_map.Region, ...],
        strict: bool = False,
        quiet: Iterable[memory_map.Region] = (),
    ) -> None:
        """Set the lowest stack address (0 for none) and what is mapped besides the RAM.

        `strict` also stops at a jump to the reset address, and at an opcode that no unit owns.
        No interrupt of those in `quiet` will take a program out of an endless loop.
        """
        live = {region.irq for region in (memory_map.CONSOLE, memory_map.TIMER, *others)}
        live -= {region.irq for region in (memory_map.BUS_FAULT, *quiet)}
        owned = {opcode for unit in self.system.units for opcode in unit.opcode_range}
        if self.system.slots:  # the core itself traps on the others
            owned = set(range(_OPCODES))
        named = (self.system.ram, memory_map.CONSOLE, memory_map.TIMER)
        watch = _Watch(
            memory_map.CACHE_BYPASS,
            stack_limit,
            *((region.base, region.size) for region in named),
            tuple((region.base, region.size) for region in others),
            sum(1 << line for line in live if line is not None),
            any(unit.is_memory_mapped and has_master(unit) for unit in self.system.units)
            or any(part.kind == "dma" for part in self.system.components),
            strict,
            tuple(strict and opcode not in owned for opcode in range(_OPCODES)),
        )
        self._harness.watch(watch)

    def run(self, cycles: int) -> Stop:
        return Stop(self._harness.run(cycles))

    def send(self, content: bytes) -> None:
        self._harness.send(content, len(content))

    def receive(self) -> bytes:
        content = b""
        while count := self._harness.receive(self._buffer, len(self._buffer)):
            content += ctypes.string_at(self._buffer, count)
        return content

    @property
    def error(self) -> str:
        return files.decode_text(self._harness.error())
