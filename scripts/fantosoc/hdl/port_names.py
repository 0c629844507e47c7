"""Tells from its name what a port of a unit is for."""

import itertools
import re
from collections.abc import Collection, Iterable

from fantosoc.hdl.polarity import CONTROL_ROLES
from fantosoc.units.interfaces import DEFAULT_INTERFACE
from fantosoc.units.unit import Interface, Ports

# The ports of a Nios V/g instruction (Intel's AN 977) that differ from a Nios II's.
NIOS_V_ROLES = {"data0": "dataa", "data1": "datab", "enable": "start"}
NIOS_V_EXTRAS = ("ctrl", "alu_result")

_OTHER_NAMES = {
    "clk": "clock",
    "reset": "n?_?(a?rst|aclr|areset)(_?n|_b)?",
    "clk_en": "clken|clock_en|clock_enable|clk_enable|ce",
    "start": "go",
    "done": "finished",
    "n": "op|opcode|sel|select|mode|func",
    "dataa": "data_a|a",
    "datab": "data_b|b",
}


def by_name(roles: Iterable[str], ports: Collection[str]) -> dict[str, str]:
    """Return the ports named after a role: in any case, as in `ncs_dataa`, `clk_i` or `resetn`."""
    names, prefixes = {}, {""}
    for role in sorted(roles, key=len, reverse=True):
        spellings = [role, rf"n{role}|{role}_?n[io]?"] if role in CONTROL_ROLES else [role]
        for spelling in spellings:
            pattern = re.compile(rf"(\w*_)?(?:{spelling})(_i|_o|_in|_out)?", re.IGNORECASE)
            if matches := [match for match in map(pattern.fullmatch, ports) if match]:
                break
        if len(role) == 1:  # `reset_n` is no `n`
            matches = [match for match in matches if (match[1] or "") in prefixes]
        matches = [match for match in matches if match[0].lower() == role] or matches
        if len(matches) == 1:
            names[role] = matches[0][0]
            prefixes.add(matches[0][1] or "")
    return names


def of_interface(interface: Interface, ports: Ports) -> dict[str, str]:
    """Return the port that has each role. A master's have a slave's names, and the other way."""
    if not interface.spellings:
        return by_name(interface.roles, ports)
    names: dict[str, str] = {}
    for role, spellings in interface.spellings.items():
        free = [port for port in ports if ports[port][0] == interface.roles[role]]
        free = [port for port in free if port not in names.values()]
        for spelling, prefix in itertools.product(spellings, ("", r"(\w*_|[io])?n?")):
            pattern = re.compile(f"{prefix}{spelling}(_?[io]|_in|_out)?", re.IGNORECASE)
            if matches := list(filter(pattern.fullmatch, free)):
                names |= {role: matches[0]} if len(matches) == 1 else {}
                break
    is_master = "master_waitrequest" in names  # which every master has, unlike a conduit
    return {role: port for role, port in names.items() if is_master or "master" not in role}


def of_nios_v(ports: Ports) -> dict[str, str]:
    """Return the port that has each of a Nios V's own roles; nothing for another kind of unit."""
    names = by_name([*NIOS_V_ROLES, *NIOS_V_EXTRAS], ports)
    has_start = "start" in by_name(["start"], ports)
    return names if names.keys() >= NIOS_V_ROLES.keys() and not has_start else {}


def guessed(ports: Ports) -> dict[str, str]:
    """Give roles by their names, then by other common names, then to 32-bit ports in order."""
    names, nios_v = by_name(DEFAULT_INTERFACE.roles, ports), of_nios_v(ports)
    names |= {like: nios_v[role] for role, like in NIOS_V_ROLES.items() if nios_v}
    for role, pattern in _OTHER_NAMES.items():
        alike = [port for port in ports if re.fullmatch(f"(?i)(i_)?({pattern})(_?i)?", port)]
        if alike and (ports[alike[0]][1] == 32) == role.startswith("data"):
            names.setdefault(role, alike[0])
    for direction, roles in (("input", ("dataa", "datab")), ("output", ("result",))):
        taken = names.values()
        words = [port for port in ports if ports[port] == (direction, 32) and port not in taken]
        if len({re.sub(r"\d", "", port) for port in words}) == 1:  # as in `in1, in0`
            words.sort()
        if len(words) <= len(free := [role for role in roles if role not in names]):
            names |= zip(free, words, strict=False)
    return names
