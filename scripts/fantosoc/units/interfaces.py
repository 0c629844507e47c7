"""Lists the interfaces. No other module imports theirs, or asks which one a unit has."""

from collections.abc import Collection

from fantosoc.units import avalon, cfu, nios2
from fantosoc.units.unit import Interface

DEFAULT_INTERFACE: Interface = nios2.Nios2Interface()
INTERFACES = {
    interface.name: interface
    for interface in (
        DEFAULT_INTERFACE,
        cfu.CfuInterface(),
        avalon.AvalonInterface(),
    )
}
ROLES = {role for interface in INTERFACES.values() for role in interface.roles}
HANDSHAKE_ROLES = {role for interface in INTERFACES.values() for role in interface.handshake_ports}


def recognise(names: Collection[str]) -> Interface | None:
    """Find the interface that these roles or module names give away, if there is one."""
    for interface in INTERFACES.values():
        if interface.is_memory_mapped and "result" in names:
            continue  # it is an instruction with a conduit
        if interface.marker_role in names or interface.default_top in names:
            return interface
    return None
