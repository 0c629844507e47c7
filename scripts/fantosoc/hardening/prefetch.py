"""Loads a window's code into the instruction cache before the window opens.

While VexRiscv waits for a line of code, it runs the stale line's first words on whichever registers
they name, and so may join two shares. It has no instruction to prefetch. So the code gets a chain
of branches, which are taken only while `gp` equals `sp`. Each is the last word of a line, so that
the core also fetches the next line in vain.
"""

import re
from collections.abc import Iterable, Mapping

from fantosoc.hardening.assembly import Assembly, HardenedLine
from fantosoc.soc.memory_map import CACHE_LINE_BYTES

REGISTERS = (30, 31)  # t5 and t6
_SHADOW = range(3, 5)  # these instructions after a load that misses run on a word that is not its
_LOAD = re.compile(r"l[bhw]u?\s")
_LINE_WORDS = CACHE_LINE_BYTES // 4
_LINK, _END = "9732: beq sp, gp, 9732f", ".subsection 1; 9732: jr t6; .subsection 0"


def _label(assembly: Assembly, statements: range) -> str:
    return f".Lprefetch{len(assembly.statements)}_{statements.start}"


def calls(assembly: Assembly, regions: Iterable[range]) -> list[str]:
    """Return the lines that run the chain of each region."""
    jumps = [f"jal t6, {_label(assembly, region)}" for region in regions]
    return ["mv t5, gp", "mv gp, sp", *jumps, "mv gp, t5"] if jumps else []


def plant(
    assembly: Assembly,
    region: range,
    words: Mapping[int, int],
    replaced: dict[int, list[HardenedLine]],
    before: dict[int, list[str]],
    may_miss: bool,
) -> None:
    """Add a chain to some statements of one section. `words` gives the size of each.

    If its loads `may_miss`, a link must not push an instruction into the shadow of one.
    """
    entry, offset, covered, since_load = f"{_label(assembly, region)}: ", 0, 0, _SHADOW.stop
    for place in region:
        if place == region.start or place in before:
            before.setdefault(place, []).append(f".balign {CACHE_LINE_BYTES}")
            offset = covered = 0
        lines = replaced.get(place, assembly.unchanged(place))
        replaced[place], ends = [], place == region[-1] or place + 1 in before
        for number, text, is_new in [*lines, (place, "", True)] if ends else lines:
            size = 1 if is_new else words.get(number, 0)
            if offset >= covered and (not text or offset % _LINE_WORDS + size >= _LINE_WORDS):
                replaced[place].append(HardenedLine(number, entry + _LINK, True))
                entry, offset, since_load = "", offset + 1, since_load + 1
                covered = (offset // _LINE_WORDS + 1) * _LINE_WORDS
                if text == "nop" and is_new:
                    text = ""
                elif may_miss and since_load < _SHADOW.start:
                    nops = _SHADOW[-1] - since_load
                    replaced[place] += [HardenedLine(number, "nop", True)] * nops
                    offset, since_load = offset + nops, _SHADOW.stop
            if text:
                replaced[place].append(HardenedLine(number, text, is_new))
                offset += size
                since_load = 0 if _LOAD.match(text) else since_load + size
    replaced[region[-1]].append(HardenedLine(region[-1], _END, True))
