"""Reads what the tools need to know of an ELF file."""

import bisect
import functools
import io
import math
import struct
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from fantosoc.cores import CPUS
from fantosoc.errors import BadInput
from fantosoc.isa.isa import Isa
from fantosoc.support import files
from fantosoc.units.unit import Unit

_MAGIC = b"\x7fELF"
MAX_BYTES = 64 * 1024 * 1024
_NO_TYPE, _OBJECT, _FUNCTION = range(3)  # STT_NOTYPE, STT_OBJECT, STT_FUNC
_ASSEMBLERS_OWN = (".L", "$")  # how its temporary labels and mapping symbols start
# A symbol's name, value, size, info and section, in each class of file.
_SYMBOL_LAYOUTS = {
    32: ("IIIBxH", itemgetter(0, 1, 2, 3, 4)),
    64: ("IBxHQQ", itemgetter(0, 3, 4, 1, 2)),
}
_RISCV_COMPRESSED_OR_FLOAT = 0x7


class DataObject(NamedTuple):
    name: str  # GCC adds a dot and a number to that of a function's static object
    address: int
    size: int
    alignment: int  # that its section promises it
    is_writable: bool


def is_elf(path: Path) -> bool:
    return files.read_bytes(path, MAX_BYTES).startswith(_MAGIC)


def _last_at_or_before(spans: list[tuple[int, int, str]], address: int) -> tuple[int, int, str]:
    index = bisect.bisect_right(spans, address, key=itemgetter(0))
    return spans[index - 1] if index else (0, 0, "")


class Elf:
    def __init__(self, path: Path, isa: Isa | None = None) -> None:
        """Read its code as `isa`, if it is of that family, and else as a default core would."""
        self.path = path
        self.content = files.read_bytes(path, MAX_BYTES)
        try:
            self._parse(ELFFile(io.BytesIO(self.content)), isa)
        except (ELFError, ValueError, OverflowError, struct.error) as error:
            raise BadInput(f"{path} is not a whole ELF file; build it again.") from error

    def _parse(self, elf: ELFFile, chosen: Isa | None) -> None:
        self.machine = f"{elf.elfclass}-bit {elf.get_machine_arch()}"
        isas = (chosen, *(cpu.isa for cpu in CPUS.values()))
        known = (isa for isa in isas if isa and isa.elf_machine == elf["e_machine"])
        self.isa = next(known, None) if elf.elfclass == 32 else None  # None: for no soft CPU
        is_riscv = elf["e_machine"] == "EM_RISCV"
        if self.isa and is_riscv and elf["e_flags"] & _RISCV_COMPRESSED_OR_FLOAT:
            self.isa, self.machine = None, "RISC-V with compressed or floating-point instructions"
        self.is_executable: bool = elf["e_type"] == "ET_EXEC"
        self.entry: int = elf["e_entry"]
        self.segments: list[tuple[int, bytes]] = []  # load address and content, zeros included
        self.extent = 0  # the highest address that it loads, plus one
        for segment in elf.iter_segments("PT_LOAD"):
            if len(segment.data()) != segment["p_filesz"]:
                raise ValueError("truncated")
            if segment["p_memsz"]:
                self.segments.append((segment["p_paddr"], segment.data()))
                self.extent = max(self.extent, segment["p_paddr"] + segment["p_memsz"])
        self.section_sizes: dict[str, int] = {}
        self.section_addresses: dict[str, int] = {}
        self.symbols: dict[str, int] = {}
        self.undefined: set[str] = set()
        self.exported: set[str] = set()
        self.objects: list[DataObject] = []
        self._code: list[bytes] = []
        self._functions: list[tuple[int, int, str]] = []
        self._labels: list[tuple[int, int, str]] = []  # each reaches at most to its section's end
        sections = list(elf.iter_sections())
        for section in sections:
            self.section_sizes[section.name] = section["sh_size"]
            self.section_addresses[section.name] = section["sh_addr"]
            if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR:
                self._code.append(section.data())
            if isinstance(section, SymbolTableSection):
                self._read_symbols(section, sections)
        self._functions.sort()
        # The last at an address names it, so the linker script's `__names` go first.
        self._labels.sort(key=lambda label: (label[0], not label[2].startswith("__")))

    def _read_symbols(self, table: SymbolTableSection, sections: list[Any]) -> None:
        """Unpack the symbols by hand, since pyelftools takes 50 ms for a runner's."""
        names = table.stringtable.data()
        layout, fields = _SYMBOL_LAYOUTS[table.elffile.elfclass]
        for entry in struct.iter_unpack("><"[table.elffile.little_endian] + layout, table.data()):
            start, value, size, info, section = fields(entry)
            if not info and names.startswith(b".L", start):
                continue  # a label for the debugger: RISC-V's objects keep thousands
            name = names[start : names.index(0, start)].decode(errors="replace")
            if not section:
                self.undefined.add(name)
                continue
            self.symbols[name] = value
            if info >> 4:  # its binding is not local
                self.exported.add(name)
            if info & 15 == _FUNCTION:
                # GCC names a specialised copy of f something like f.constprop.0.
                self._functions.append((value, size, name.partition(".")[0]))
            if section >= len(sections):  # it is absolute or common
                continue
            home, kind = sections[section].header, info & 15
            if kind == _OBJECT and table.name == ".symtab":
                alignment = math.gcd(home.sh_addralign or 1, value)
                is_writable = bool(home.sh_flags & SH_FLAGS.SHF_WRITE)
                self.objects.append(DataObject(name, value, size, alignment, is_writable))
            is_code = home.sh_flags & SH_FLAGS.SHF_EXECINSTR
            is_label = is_code and kind in (_NO_TYPE, _FUNCTION) and not size
            if is_label and name and not name.startswith(_ASSEMBLERS_OWN):
                self._labels.append((value, home.sh_addr + home.sh_size - value, name))

    def objects_named(self, name: str) -> list[DataObject]:
        return [found for found in self.objects if found.name.partition(".")[0] == name]

    @property
    def function_starts(self) -> list[int]:
        return [function[0] for function in self._functions]

    def function_at(self, address: int) -> str | None:
        """Name the function around an address, or else the assembly label that it follows."""
        start, size, name = _last_at_or_before(self._functions, address)
        if address < start + size:
            return name
        label_start, label_size, label = _last_at_or_before(self._labels, address)
        return label if start + size <= label_start and address < label_start + label_size else None

    def place(self, address: int) -> str:
        """Describe an address, as in "in main (0x10000120)"."""
        function = self.function_at(address)
        return f"in {function} ({address:#010x})" if function else f"at {address:#010x}"

    def section(self, name: str) -> bytes:
        """Return a section's content, which is empty if there is none of that name."""
        found = ELFFile(io.BytesIO(self.content)).get_section_by_name(name)
        return bytes(found.data()) if found else b""

    def functions_named(self, name: str) -> list[range]:
        """Return the addresses of the instructions in each copy of a function."""
        return [range(at, at + size, 4) for at, size, own in self._functions if own == name]

    def word_at(self, address: int) -> int:
        """Return the word that is loaded at an address, or 0 if none is."""
        for start, content in self.segments:
            if 0 <= (offset := int(address) - start) < len(content):
                return int.from_bytes(content[offset : offset + 4], "little")
        return 0

    def opcode_at(self, address: int) -> int | None:
        """Return the opcode of the custom instruction at an address, or None for any other."""
        return self.isa.custom_opcode(self.word_at(address)) if self.isa else None

    @functools.cached_property
    def custom_opcodes(self) -> set[int | None]:
        return set(map(self.isa.custom_opcode, self.instructions())) if self.isa else set()

    def units_used(self, units: Iterable[Unit]) -> list[Unit]:
        return [unit for unit in units if not self.custom_opcodes.isdisjoint(unit.opcode_range)]

    def instructions(self) -> Iterator[int]:
        for code in self._code:
            yield from (word for (word,) in struct.iter_unpack("<I", code[: len(code) & ~3]))
