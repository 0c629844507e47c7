"""Sets the inputs of a system's PIOs, and logs their outputs."""

import re
from collections.abc import Iterator, Sequence

from fantosoc.errors import BadInput, unknown_name
from fantosoc.soc.components import Component, of_kind
from fantosoc.soc.system import System

_CHANGE = re.compile(r"(\w+)=(0x[0-9a-f]{1,8}|0b[01]{1,32}|[0-9]{1,10})(?:@([0-9]{1,18}))?")


def _pios(system: System, flag: str, other_direction: str) -> dict[str, Component]:
    pios = [
        p for p in of_kind(system.components, "pio") if p.setting("direction") != other_direction
    ]
    if not pios:
        raise BadInput(f"{flag} has no PIO to work on; add --with a system that has one.")
    return {pio.region.name: pio for pio in pios}


def outputs(system: System) -> list[Component]:
    return list(_pios(system, "--pio-log", "Input").values())


def input_changes(system: System, texts: Sequence[str]) -> Iterator[tuple[Component, int, int]]:
    """Yield the PIO, the value and the cycle of each NAME=VALUE or NAME=VALUE@CYCLE."""
    for text in texts:
        pios = _pios(system, "--pio", "Output")
        if not (change := _CHANGE.fullmatch("".join(text.lower().split()))):
            raise BadInput(
                f"--pio cannot be {text[:60]!r}; write it as keys=0x3 or keys=0x3@50000."
            )
        if change[1] not in pios:
            raise unknown_name("input PIO", change[1], pios)
        pio, value = pios[change[1]], int(change[2], 10 if change[2].isdecimal() else 0)
        if value >> (width := int(pio.setting("width"))):
            raise BadInput(f"--pio {text}: {change[1]} has {width} pins; give a smaller value.")
        yield pio, value, int(change[3] or 0)
