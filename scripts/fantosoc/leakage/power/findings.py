"""From the samples that leak to instructions, source lines and signals."""

import functools

import numpy as np
from numpy.typing import NDArray

from fantosoc.firmware.disassembly import disassemble
from fantosoc.firmware.source_lines import SourceLines
from fantosoc.firmware.toolchain import Toolchain
from fantosoc.leakage.power.device import DeviceUnderTest
from fantosoc.leakage.power.moments import Floats
from fantosoc.leakage.power.result import Peak, Sample
from fantosoc.leakage.power.window import Window
from fantosoc.leakage.result import Location

MOST_FINDINGS = 100


def name(
    device: DeviceUnderTest,
    toolchain: Toolchain,
    window: Window,
    columns: NDArray[np.intp],
    confirmed: Floats,
) -> list[Peak]:
    """The earliest leaks, once for each instruction and signal. At second order, the strongest."""
    if not confirmed.any():
        return []
    source, listing = SourceLines(device.elf), disassemble(toolchain, device.elf)
    frames = functools.cache(source.frames)

    def text(pc: int) -> str:
        word, opcode = device.elf.word_at(pc), device.elf.opcode_at(pc)
        for unit in device.variant.impl.units:
            if opcode is not None and opcode in unit.opcode_range:
                return f"custom {opcode} ({unit.name}, n = {opcode - unit.first_opcode})"
        return listing.get(pc, f"{word:#010x}")

    def sample(index: int) -> Sample:
        cycle, signal = divmod(int(columns[index]), len(window.signals))
        pc = int(window.owners[cycle, signal])
        return Sample(cycle, window.signals[signal].label, text(pc), Location(pc, frames(pc)))

    found: dict[tuple[int, str], Peak] = {}
    if confirmed.ndim == 1:
        places = np.argwhere(confirmed)
    else:
        places = np.argwhere(np.triu(confirmed))
        places = places[np.argsort(-confirmed[tuple(places.T)], kind="stable")]
    for place in places[: 50 * MOST_FINDINGS]:
        peak = Peak(round(float(confirmed[tuple(place)]), 1), list(map(sample, place)))
        found.setdefault((peak.samples[0].location.address, peak.samples[0].signal), peak)
        if len(found) == MOST_FINDINGS:
            break
    return list(found.values())
