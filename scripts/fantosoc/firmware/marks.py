"""Finds in firmware where the windows of the power test open and close."""

import struct

from fantosoc.catalog.impl import Impl
from fantosoc.errors import BadInput
from fantosoc.firmware.elf import Elf
from fantosoc.soc import memory_map

OPEN, ROUND_END, CLOSE = 1, 2, 3  # the kinds of mark in sw/crypto/masking.h


def addresses(elf: Elf, kind: int) -> tuple[int, ...]:
    marks = struct.iter_unpack("<II", elf.section(".debug_masking"))
    return tuple(sorted({pc for pc, mark in marks if mark == kind and pc >= memory_map.RAM_BASE}))


def function_entries(elf: Elf, impl: Impl) -> tuple[int, ...]:
    """Return where each function of the manifest's `window` starts."""
    names = {start: elf.function_at(start) for start in elf.function_starts}
    names |= {elf.symbols[name]: name for name in impl.window if name in elf.symbols}
    entries = sorted(start for start, name in names.items() if name in impl.window)
    if impl.window and not entries:
        raise BadInput(
            f"the firmware of {impl.name} has no function {' or '.join(impl.window)}. Correct "
            "`window`; or, if the compiler inlined it, add `cflags` with -fno-inline."
        )
    return tuple(entries)
