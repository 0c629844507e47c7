"""Gives each unit its opcodes and its bit in the system ID."""

from collections.abc import Collection

from fantosoc.soc.unit import UNIT_ID_BITS, Unit
from fantosoc.support.table import Table

# Ours, then users'. They are kept apart so that a new unit of ours never moves a user's.
_OPCODES = {False: range(128), True: range(128, 256)}
_ID_BITS = {False: range(8), True: range(8, UNIT_ID_BITS)}


def opcode_count(table: Table, added: bool) -> int:
    count, room = table.get("opcodes", int, 1), len(_OPCODES[added])
    if count > room:
        raise table.error(f"too many opcodes: `opcodes` is {count}, and all units share {room}")
    return table.number("opcodes", 1, room, 1)


def first_opcode(table: Table, others: Collection[Unit], added: bool) -> int:
    """The manifest's, or else the lowest free one. A unit takes an aligned power of two."""
    pool, size = _OPCODES[added], 1 << (opcode_count(table, added) - 1).bit_length()
    taken = {opcode for other in others for opcode in other.opcode_range if opcode in pool}
    free = [first for first in pool[::size] if taken.isdisjoint(range(first, first + size))]
    if not free:
        raise table.error(
            f"too many opcodes: it needs {size} in a row, and earlier units hold {len(taken)} of "
            f"the {len(pool)}. Lower `opcodes`, which is rounded up to a power of two"
        )
    first = table.number("first_opcode", pool[0], pool[-1], free[0])
    if first not in free:
        raise table.error(f"`first_opcode` must be a free multiple of {size}, such as {free[0]}")
    return first


def id_bit(table: Table, others: Collection[Unit], added: bool) -> int:
    pool = _ID_BITS[added]
    free = [bit for bit in pool if all(other.id_bit != bit for other in others)]
    if not free:
        raise table.error(f"too many units: an SoC holds {len(pool)}; merge some, with `opcodes`")
    bit = table.number("id_bit", pool[0], pool[-1], free[0])
    if bit not in free:
        raise table.error(f"its `id_bit` is another unit's; {free[0]} is free")
    return bit
