"""Names one operation of one implementation on one system, which makes one ELF and one row."""

from dataclasses import dataclass

from fantosoc.catalog.impl import Impl
from fantosoc.cores.core import Core
from fantosoc.functions.block_cipher import Cipher
from fantosoc.functions.call import Call
from fantosoc.functions.function import Operation
from fantosoc.soc.memory_map import RAM_BYTES
from fantosoc.soc.system import System

_MAX_GROWN_STACK_BYTES = 192 << 10  # painting it takes ten cycles a word


@dataclass(frozen=True)
class Variant:
    system: System
    impl: Impl
    operation: Operation

    @property
    def cpu(self) -> Core:
        return self.system.cpu

    @property
    def cipher(self) -> Cipher:
        return self.impl.cipher

    @property
    def call(self) -> Call:
        return self.operation.call(self.impl.linkage)

    @property
    def entry_point(self) -> str:
        """Return the C function that does the work."""
        return self.call.routine.symbol

    @property
    def stack_bytes(self) -> int:
        """Return the room for each share's stack. By default it grows with a larger RAM."""
        default, ram = self.impl.function.default_stack_bytes, self.system.ram_bytes
        if ram > RAM_BYTES and not self.call.stack_copies:
            default = max(default, min(ram // 2, _MAX_GROWN_STACK_BYTES) // self.impl.shares)
        return self.impl.stack_bytes or default

    def _selection(self) -> dict[str, str | int]:
        function, *operation = self.operation.fields().items()
        named = [("cpu", self.cpu.name), function, ("impl", self.impl.name), *operation]
        named.append(("cache", self.system.cache))
        return {**dict(named), "shares": self.impl.shares, "rng": self.impl.rng}

    def fields(self) -> dict[str, str | int]:
        """Return the selection, as result rows carry it."""
        return self._selection() | self.operation.settings() | self.system.memory_fields()

    def firmware_fields(self) -> dict[str, str | int]:
        """Return the selection for result lines, which one ELF gives on either Nios II core."""
        return self._selection() | self.system.changed_fields() | {"cpu": self.cpu.firmware_name}

    def __str__(self) -> str:
        operation = f"{self.operation.mode} {self.operation.name}".lstrip()
        return f"{self.impl.function.name} {self.impl.label} {operation} on {self.system}"
