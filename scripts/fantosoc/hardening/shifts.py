"""Splits a RISC-V shift whose constant, read as a register's number, shows a share to a unit."""

import re

_SHIFT = re.compile(r"(s(?:ll|rl|ra))i?\s+(\w+)\s*,\s*(\w+)\s*,\s*(0x[0-9a-fA-F]+|[1-9]\d*)")
_TP = 4  # it and the two registers below it, sp and gp, never hold a share


def split(text: str) -> list[str]:
    """Return shifts by 2, 3 or 4 that do the same; or the instruction itself, if there are none."""
    if not (shift := _SHIFT.fullmatch(text)) or (distance := int(shift[4], 0)) <= _TP:
        return [text]
    name, destination, source = shift.group(1, 2, 3)
    count = -(-distance // _TP)
    return [
        f"{name}i {destination}, {destination if step else source}, {(distance + step) // count}"
        for step in range(count)
    ]
