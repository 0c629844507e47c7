"""Makes a unit of a manifest's [[unit]], and gives it its opcodes and its bit in the system ID."""

import re
from collections.abc import Collection

from fantosoc.catalog import entry_files, slave_entry
from fantosoc.catalog.schema import UnitEntry
from fantosoc.errors import unknown_name
from fantosoc.soc.system_id import REVISION_BITS
from fantosoc.units.interfaces import INTERFACES
from fantosoc.units.unit import FUNCTION_ID_BITS, OPCODE_BITS, UNIT_ID_BITS, Interface, Unit, c_name

# Ours, then users'. They are kept apart so that a new unit of ours never moves a user's.
_OPCODES = {False: range(128), True: range(128, 256)}
_ID_BITS = {False: range(REVISION_BITS.start), True: range(REVISION_BITS.stop, UNIT_ID_BITS)}
_ALL_OPCODES = range(1 << OPCODE_BITS)
_FUNCT3_VALUES = 8
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def _interface(entry: UnitEntry) -> Interface:
    return INTERFACES[entry.check_choice("interface", entry.interface, INTERFACES)]


def _opcode_count(entry: UnitEntry) -> int:
    if _interface(entry).is_memory_mapped:
        return 0
    fixed = _interface(entry).fixed_opcodes
    room = len(fixed or (_OPCODES[True] if entry.first_opcode is None else _ALL_OPCODES))
    room = _FUNCT3_VALUES if entry.immediate else room
    count = (min(room, len(fixed)) or 1) if entry.opcodes is None else entry.opcodes
    if count > room and not fixed and not entry.immediate:
        raise entry.error(f"too many opcodes: `opcodes` is {count}, and all units share {room}")
    if not 1 <= count <= room:
        raise entry.error(f"`opcodes` is {count}; it must be from 1 to {room}")
    return count


def _opcode_room(entry: UnitEntry) -> int:
    """Return how many opcodes a unit takes, which is an aligned power of two."""
    return 1 << (_opcode_count(entry) - 1).bit_length()


def claimed_opcodes(entry: UnitEntry) -> range:
    """Return the opcodes that a user's programs may have built in, where our units give way."""
    if entry.immediate and entry.major_opcode == "custom-0":  # the immediate lies over funct7
        return _ALL_OPCODES
    if (fixed := _interface(entry).fixed_opcodes) or entry.first_opcode is None:
        return fixed
    return range(entry.first_opcode, entry.first_opcode + _opcode_room(entry))


def _first_opcode(entry: UnitEntry, others: Collection[Unit], added: bool) -> int:
    """Return the manifest's first opcode, or else the lowest free one."""
    if not _opcode_count(entry):
        return 0
    size, own = _opcode_room(entry), _interface(entry)
    taken = {opcode for other in others for opcode in other.opcode_range}
    fixed = next((other for other in others if other.interface.fixed_opcodes), None)
    if fixed and fixed.interface == own:
        raise entry.error(f"an SoC holds one {own.title}, and this one has `{fixed.name}` already")
    pool = _ALL_OPCODES if added and entry.first_opcode is not None else _OPCODES[added]
    firsts = own.fixed_opcodes[:1] or pool[::size]
    free = [first for first in firsts if taken.isdisjoint(range(first, first + size))]
    if not free and (fixed or own.fixed_opcodes):
        title = (fixed.interface if fixed else own).title
        raise entry.error(
            f"a {title}'s function IDs start at 0, and run into another unit's opcodes. Set the "
            f"{title}'s `opcodes` to how many IDs it uses, at most {_OPCODES[True][0]}"
        )
    if not free:
        raise entry.error(
            f"too many opcodes: it needs {size} in a row, and earlier units hold "
            f"{len(taken.intersection(pool))} of the {len(pool)}. Lower `opcodes`, which is "
            "rounded up to a power of two"
        )
    if entry.first_opcode not in (None, *free):
        raise entry.error(f"`first_opcode` must be a free multiple of {size}, such as {free[-1]}")
    return free[0] if entry.first_opcode is None else entry.first_opcode


def _first_function_id(entry: UnitEntry, others: Collection[Unit], first_opcode: int) -> int:
    """Return where a unit's operations start within its RISC-V major opcode."""
    slots = {other.name: other.slot for other in others if other.opcodes and _opcode_count(entry)}
    slots = {name: slot for name, slot in slots.items() if slot.major_opcode == entry.major_opcode}
    advice = "give it another `major_opcode`"
    for name in (name for name, slot in slots.items() if slot.immediate != entry.immediate):
        raise entry.error(f"only one of it and `{name}` has an `immediate`; {advice}")
    if entry.major_opcode == "custom-0" and not entry.immediate:
        return first_opcode
    size, room = _opcode_room(entry), _FUNCT3_VALUES if entry.immediate else 1 << FUNCTION_ID_BITS
    taken = {s.first_function_id + n for s in slots.values() for n in range(len(s.opcodes))}
    is_fixed = entry.first_opcode is not None or _interface(entry).fixed_opcodes
    for first in [first_opcode] if is_fixed else range(0, room, size):
        if first < room and taken.isdisjoint(range(first, first + size)):
            return first
    raise entry.error(f"its function IDs are taken, or not among the {room} there are; {advice}")


def _id_bit(entry: UnitEntry, others: Collection[Unit], added: bool) -> int:
    pool = _ID_BITS[added]
    free = [bit for bit in pool if all(other.id_bit != bit for other in others)]
    if not free and _interface(entry).is_memory_mapped:  # no program asks for it by its bit
        return pool[-1]
    if not free:
        raise entry.error(f"too many units: an SoC holds {len(pool)}; merge some, with `opcodes`")
    if (bit := free[0] if entry.id_bit is None else entry.id_bit) not in pool:
        raise entry.error(f"`id_bit` is {bit}; it must be from {pool[0]} to {pool[-1]}")
    if bit not in free:
        raise entry.error(f"its `id_bit` is another unit's; {free[0]} is free")
    return bit


def _port_names(entry: UnitEntry, interface: Interface) -> tuple[tuple[str, str], ...]:
    endings = ("", "_n") if interface.is_memory_mapped else ("",)
    roles = [role + ending for role in interface.roles for ending in endings]
    for role, port in entry.ports.items():
        if role not in roles:
            raise entry.error(f"`ports`: {unknown_name('key', role, roles)}")
        if not _IDENTIFIER.fullmatch(str(port)):
            raise entry.error(f"`ports`: `{role}` must be the name of a port")
    if len(set(entry.ports.values())) < len(entry.ports):
        raise entry.error("`ports` gives one port two roles")
    return tuple((role, entry.ports[role]) for role in roles if role in entry.ports)


def _latency(entry: UnitEntry, interface: Interface) -> int:
    if interface.latency_bound:  # such a unit always has a clock, even if it answers at once
        return interface.latency_bound if entry.latency is None else max(1, entry.latency)
    if not entry.latency and entry.stateful:
        raise entry.error("a stateful unit needs a clock; give it a `latency` of 1 or more")
    if not entry.latency and entry.variable_latency:
        raise entry.error("with `variable_latency`, give the longest as `latency`")
    return entry.latency or 0


def read_unit(entry: UnitEntry, others: Collection[Unit], added: bool) -> Unit:
    """Build the unit that an entry describes. `added` says that its folder is a user's."""
    interface = _interface(entry)
    for name, value in entry.parameters.items():
        if not _IDENTIFIER.fullmatch(name) or not isinstance(value, int | str):
            raise entry.error(f"`parameters` must give `{name}` a whole number or text")
    first_opcode = _first_opcode(entry, others, added)
    return Unit(
        name=entry.name,
        summary=entry.summary,
        rtl=entry_files.existing(entry, "rtl", entry.rtl),
        top=entry.top or interface.default_top or c_name(entry.name),
        model=None if entry.model is None else entry_files.model(entry, entry.model),
        opcodes=_opcode_count(entry),
        first_opcode=first_opcode,
        function_id_offset=first_opcode - _first_function_id(entry, others, first_opcode),
        major_opcode=entry.major_opcode,
        immediate=entry.immediate,
        latency=_latency(entry, interface),
        id_bit=_id_bit(entry, others, added),
        folder=entry.folder if added else None,
        stateful=entry.stateful or interface.is_memory_mapped,
        mask_generator=entry.mask_generator,
        variable_latency=entry.variable_latency,
        interface=interface,
        port_names=_port_names(entry, interface),
        operands=entry.operands,
        ci_name=entry.ci_name or "",
        parameters=tuple(entry.parameters.items()),
        include_dirs=entry_files.include_dirs(entry, entry.include_dirs),
        defines=tuple(entry.defines),
        data=entry_files.existing(entry, "data", entry.data),
        slave=slave_entry.read_slave(entry, interface, others),
        conduits=tuple(entry.conduits.items()),
    )
