"""From the samples that leak to instructions, source lines and signals."""

import dataclasses
import functools

import numpy as np
from numpy.typing import NDArray

from fantosoc.firmware.disassembly import disassemble
from fantosoc.firmware.programs import custom_opcode
from fantosoc.firmware.source_lines import SourceLines
from fantosoc.firmware.toolchain import Toolchain
from fantosoc.leakage.power.moments import Floats
from fantosoc.leakage.power.device import Subject
from fantosoc.leakage.power.window import Window
from fantosoc.report.document import Row

MOST_FINDINGS = 100


def name(
    subject: Subject,
    toolchain: Toolchain,
    window: Window,
    columns: NDArray[np.intp],
    confirmed: Floats,
) -> list[Row]:
    """The earliest leaks, once for each instruction and signal. At second order, the strongest."""
    if not confirmed.any():
        return []
    source, listing = SourceLines(subject.elf), disassemble(toolchain, subject.elf)
    frames = functools.cache(source.frames)

    def text(pc: int) -> str:
        word = subject.elf.word_at(pc)
        opcode = custom_opcode(subject.elf.cpu, word)
        for unit in subject.variant.impl.units:
            if opcode is not None and opcode in unit.opcode_range:
                return f"custom {opcode} ({unit.name}, n = {opcode - unit.first_opcode})"
        return listing.get(pc, f"{word:#010x}")

    def sample(index: int) -> Row:
        cycle, signal = divmod(int(columns[index]), len(window.signals))
        pc = int(window.owners[cycle, signal])
        own, *callers = map(dataclasses.asdict, frames(pc))
        return {
            "cycle": cycle,
            "signal": window.signals[signal].label,
            "address": pc,
            "instruction": text(pc),
            **own,
            "inlined_in": callers,
        }

    found: dict[tuple[int, str], Row] = {}
    if confirmed.ndim == 1:
        places = np.argwhere(confirmed)
    else:
        places = np.argwhere(np.triu(confirmed))
        places = places[np.argsort(-confirmed[tuple(places.T)], kind="stable")]
    for first, *second in places[: 50 * MOST_FINDINGS]:
        row = sample(first)
        row["t"] = round(float(confirmed[(first, *second)]), 1)
        if second:
            row["with"] = sample(second[0])
        found.setdefault((row["address"], row["signal"]), row)
        if len(found) == MOST_FINDINGS:
            break
    return list(found.values())
