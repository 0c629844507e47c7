"""The RAM and the data cache. Addresses here are physical: they have no bypass bit."""

from dataclasses import dataclass

from fantosoc.errors import ProgramFault
from fantosoc.soc.memory_map import CACHE_LINE_BYTES


class Bus:
    """A RAM and nothing else. A subclass adds peripherals."""

    def __init__(self, base: int, content: bytes) -> None:
        self.base = base
        self.ram = bytearray(content)

    def holds(self, address: int) -> bool:
        return 0 <= address - self.base < len(self.ram)

    def read(self, address: int, count: int) -> bytes:
        return bytes(self.ram[self._span(address, count)])

    def write(self, address: int, content: bytes) -> None:
        self.ram[self._span(address, len(content))] = content

    def _span(self, address: int, count: int) -> slice:
        if not (self.holds(address) and self.holds(address + count - 1)):
            raise ProgramFault(f"nothing is mapped at {address:#010x}")
        return slice(address - self.base, address - self.base + count)


@dataclass
class Line:
    address: int
    content: bytearray
    dirty: bool = False


class DataCache:
    """Direct-mapped, write-back and write-allocate. It never sees an access that bypasses it."""

    def __init__(self, bus: Bus, size: int) -> None:
        self.bus = bus
        self.size = size
        self._lines: dict[int, Line] = {}

    def read(self, address: int, count: int) -> bytes:
        if not self.size:
            return self.bus.read(address, count)
        offset = address % CACHE_LINE_BYTES
        return bytes(self.fill(address).content[offset : offset + count])

    def write(self, address: int, content: bytes) -> None:
        if not self.size:
            self.bus.write(address, content)
            return
        line, offset = self.fill(address), address % CACHE_LINE_BYTES
        line.content[offset : offset + len(content)] = content
        line.dirty = True

    def occupant(self, address: int) -> Line | None:
        """The line at this address's index, whatever its tag."""
        return self._lines.get(self._index(address)) if self.size else None

    def holds(self, address: int) -> bool:
        line = self.occupant(address)
        return line is not None and 0 <= address - line.address < CACHE_LINE_BYTES

    def fill(self, address: int) -> Line:
        if not self.holds(address):
            self.invalidate(address, write_back=True)
            start = address - address % CACHE_LINE_BYTES
            content = bytearray(self.bus.read(start, CACHE_LINE_BYTES))
            self._lines[self._index(address)] = Line(start, content)
        return self._lines[self._index(address)]

    def invalidate(self, address: int, write_back: bool) -> None:
        if line := self.occupant(address):
            if line.dirty and write_back:
                self.bus.write(line.address, bytes(line.content))
            del self._lines[self._index(address)]

    def _index(self, address: int) -> int:
        return address % self.size // CACHE_LINE_BYTES
