"""Builds a C test once, and runs that ELF on QEMU and then on the RTL."""

import contextlib
import enum
import subprocess
from pathlib import Path

import pinned
from fantosoc.firmware import nios2_gcc
from fantosoc.firmware.elf import Elf
from fantosoc.soc import memory_map
from fantosoc.soc.memory_map import RAM_BASE
from fantosoc.support import process
from fantosoc.targets.simulator import Simulator, Stop
from fantosoc.targets.verilate import simulator_library
from nios2 import torture_sources

_RUNTIME = Path(__file__).parent / "torture_runtime"
_FLAGS = ("-O2", "-mhw-mul", "-mno-hw-mulx", "-mno-hw-div", "-pipe")
_QEMU = "-M nios2-generic-nommu -display none -serial none -monitor none -semihosting -kernel"
_QEMU_SECONDS = 60
_STATUS_OFFSET = 0x18
_SPARE_STACK_BYTES = 8192
_SLICE_CYCLES = 10_000
_MOST_CYCLES = 1_000_000_000


class Status(enum.IntEnum):
    """How a program ended. QEMU's own errors exit with 1, so that is left out."""

    PASSED = 0
    FAILED = 2
    TRAPPED = 3
    OUT_OF_MEMORY = 4


class Verdict(enum.Enum):
    PASSED = "passes on both"
    NOT_BUILT = "does not build"
    TOO_LARGE = "does not fit the RAM"
    FAILS_ON_QEMU = "fails on QEMU"
    FAILS_ON_RTL = "passes on QEMU but not on the RTL"


class Bench:
    def __init__(self, config, folder):
        self._config, self._folder = config, folder
        self._library = simulator_library(config)
        self._compiler = nios2_gcc.compiler()
        macros = {
            "ICACHE_BYTES": config.rtl_parameters["IcacheBytes"],
            "DCACHE_BYTES": config.dcache_bytes,
            "LINE_BYTES": memory_map.CACHE_LINE_BYTES,
            "STATUS_OFFSET": _STATUS_OFFSET,
            "BREAK_OFFSET": memory_map.NIOS2_BREAK_ADDRESS - RAM_BASE,
            "EXCEPTION_OFFSET": memory_map.NIOS2_EXCEPTION_ADDRESS - RAM_BASE,
            **{status.name: status.value for status in Status},
        }
        flags = [*_FLAGS, "-Wall", "-Wextra", "-Werror", "-G0"]
        flags += [f"-D{name}={value}" for name, value in macros.items()]
        command = [self._compiler, *flags, "-c", _RUNTIME / "start.S", _RUNTIME / "system.c"]
        subprocess.run(command, cwd=folder, check=True)

    def build(self, source):
        """The ELF's path, or None, and what the compiler said."""
        text = source.read_text(encoding="latin-1")
        symbols = {
            "RAM_BASE": RAM_BASE,
            "RAM_BYTES": self._config.ram_bytes,
            "STACK_BYTES": _SPARE_STACK_BYTES + torture_sources.stack_bytes(text),
        }
        command = [self._compiler, *_FLAGS, "-w", *torture_sources.options(text)]
        command += [f"-Wl,--defsym={name}={value}" for name, value in symbols.items()]
        command += ["-s", "-nostdlib", "-T", _RUNTIME / "link.ld", "start.o", "system.o", source]
        command += ["-Wl,--start-group", "-lm", "-lc", "-lgcc", "-Wl,--end-group", "-o", "test.elf"]
        result = process.run(command, cwd=self._folder)
        return None if result.returncode else self._folder / "test.elf", result.stdout

    def on_qemu(self, elf):
        command = [pinned.qemu_nios2(), *_QEMU.split(), elf]
        try:
            return subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_QEMU_SECONDS
            ).returncode
        except subprocess.TimeoutExpired:
            return None

    def on_rtl(self, elf):
        """The program's status, or words for why it gave none."""
        with contextlib.closing(Simulator(self._library, self._config)) as simulator:
            simulator.write_ram(RAM_BASE, bytes(self._config.ram_bytes))
            for address, content in Elf(elf).segments:
                simulator.write_ram(address, content)
            simulator.watch(0, ())
            while simulator.pc != memory_map.NIOS2_BREAK_ADDRESS:
                stop = simulator.run(_SLICE_CYCLES)
                has_ended = stop is Stop.PARKED and simulator.pc == memory_map.NIOS2_BREAK_ADDRESS
                if not (stop is Stop.BUDGET or has_ended) or simulator.cycles > _MOST_CYCLES:
                    return f"{stop.name} at {simulator.pc:#x}"
            return int.from_bytes(simulator.read_ram(RAM_BASE + _STATUS_OFFSET, 4), "little")

    def judge(self, source):
        """The verdict, and the evidence for it."""
        elf, messages = self.build(source)
        if elf is None:
            too_large = "too large for the RAM" in messages
            return Verdict.TOO_LARGE if too_large else Verdict.NOT_BUILT, messages
        status = self.on_qemu(elf)
        if status != Status.PASSED:
            too_large = status == Status.OUT_OF_MEMORY
            return Verdict.TOO_LARGE if too_large else Verdict.FAILS_ON_QEMU, status
        status = self.on_rtl(elf)
        return Verdict.PASSED if status == Status.PASSED else Verdict.FAILS_ON_RTL, status
