"""Finds what each port of a unit's own RTL is for, and refuses ports that no CPU could serve."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from fantosoc.errors import BadInput
from fantosoc.hdl import ghdl, polarity, port_names
from fantosoc.hdl.design import Design
from fantosoc.hdl.modules import VerilogModule, declared_in, modules_of, top_file
from fantosoc.soc import memory_map
from fantosoc.soc.components import check_placement
from fantosoc.units import interfaces
from fantosoc.units.unit import Ports, Unit, c_name

REGISTER_FILE_ROLES = ("readra", "readrb", "writerc", "a", "b", "c")
NO_REGISTER_FILE = (
    "Intel's internal-register-file form, which is not supported. Choose the unit's registers "
    "with `n` or an operand instead"
)
NO_CONDUIT = "an external interface (a conduit), which is not supported"
RESET_WARNING = "reset_req"  # a role that stays low unless a reset is coming
TIED_LOW = "tied to 0; list it under `ports` or `conduits`"
_WORDS = ("dataa", "datab", "result")


@dataclass(frozen=True)
class Binding:
    file: Path  # that holds the top module
    ports: Ports
    names: dict[str, str]  # of the port that has each role
    active_low: frozenset[str]  # the ports that the wrapper inverts
    warnings: list[str]

    @property
    def widths(self) -> dict[str, int]:
        return {role: self.ports[name][1] for role, name in self.names.items()}


def top_module(design: Design) -> tuple[Path, VerilogModule, bool]:
    """Return the top module's file, the module, and whether the design holds any register."""
    file = top_file(design)
    # A syntax error may hide the top module, so Verilog is read in any case.
    modules = modules_of(ghdl.as_verilog(design)) if file or not design.is_vhdl else []
    if not file or not modules:
        fix = "rename yours, or give its name as `top`"
        if likely := interfaces.recognise(declared_in(design)):
            fix = f'set `interface = "{likely.name}"`'
        raise BadInput(
            f"{', '.join(map(str, design.sources))}: there is no module or entity "
            f"`{design.top}`; {fix} in the manifest."
        )
    return file, modules[0], any(module.clocked for module in modules)


def _misfits(unit: Unit, ports: Ports, names: dict[str, str]) -> Iterator[str]:
    for role, name in names.items():
        direction, width = ports[name]
        like = unit.interface.aliases.get(role, role)
        if direction != unit.interface.roles[role]:
            yield f"`{name}` is an {direction}; make it an {unit.interface.roles[role]}"
        elif unit.is_memory_mapped:  # its interface judges the widths
            continue
        elif role == "n" and width < unit.selector_bits:
            fix = f"make it {unit.selector_bits}, or lower `opcodes`"
            yield f"`{name}` has a width of {width}; {fix}"
        elif like != "n" and width != (wanted := 32 if like in _WORDS else 1):
            yield f"`{name}` has a width of {width}; make it {wanted}"


def _foreign_form(unit: Unit, top: VerilogModule, others: list[str]) -> str:
    """Name the other interface that ports without a role belong to, if they do."""
    foreign = port_names.by_name(interfaces.ROLES - set(unit.interface.roles), others)
    if likely := interfaces.recognise([*foreign, *port_names.by_name(["result"], top.ports)]):
        return f'they are {likely.origin}\'s; set `interface = "{likely.name}"`'
    if top.used.intersection(port_names.by_name(REGISTER_FILE_ROLES[:3], others).values()):
        return f"`readra`, `readrb` and `writerc` belong to {NO_REGISTER_FILE}"
    nios_v = port_names.of_nios_v(top.ports)
    unserved = [role for role, name in nios_v.items() if name in others and name in top.used]
    if extras := [nios_v[role] for role in unserved if role in port_names.NIOS_V_EXTRAS]:
        return (
            f"it is a Nios V instruction, and reads `{extras[0]}`, which our CPUs do not drive. "
            "Choose its operation with an input `n` instead, and use only the two operands"
        )
    if unserved:
        pairs = (f'{like} = "{nios_v[role]}"' for role, like in port_names.NIOS_V_ROLES.items())
        return f"it is a Nios V instruction; set `ports = {{ {', '.join(pairs)} }}`"
    return ""


def _unserved(unit: Unit, top: VerilogModule, names: dict[str, str]) -> Iterator[str]:
    """Describe roles that need a port, and inputs that the logic reads but no CPU would drive."""
    others = [name for name in top.ports if name not in names.values()]
    if form := _foreign_form(unit, top, others):
        yield form
        return
    live = [name for name in others if top.ports[name][0] != "output" and name in top.used]
    live = [name for name in live if not name.lower().endswith(RESET_WARNING)]
    outputs = [name for name in others if top.ports[name][0] == "output"]
    guesses = port_names.guessed(top.ports)
    for role, direction in unit.interface.roles.items():
        if role in names:
            continue
        needed = role in unit.interface.required_roles(unit)
        like = unit.interface.aliases.get(role, role)
        candidates = live if direction == "input" else outputs if needed else []
        alike = [name for name in candidates if name == guesses.get(like)]
        if not alike and like not in ("dataa", "datab"):  # whose order no likeness shows
            unclaimed = [name for name in candidates if name not in guesses.values()]
            alike = difflib.get_close_matches(role, unclaimed, n=1, cutoff=0.5)
        if alike:
            live = [name for name in live if name not in alike]
            yield (
                f"there is no {direction} `{role}`; rename `{alike[0]}`, or set "
                f'`ports = {{ {role} = "{alike[0]}" }}`'
            )
        elif needed:
            yield f"there is no {direction} `{role}`; add it, or name yours under `ports`"
    for name in live:
        yield (
            f"the logic uses `{name}`, which has no role; give it one under `ports`. Otherwise it "
            f"is {NO_CONDUIT}"
        )


def bind(unit: Unit) -> Binding:
    """Find the port that has each role. Raises BadInput if the ports do not fit the manifest."""
    design = Design.of(unit)
    file, top, has_registers = top_module(design)
    spelled = str.lower if design.is_vhdl else str
    given = {role.removesuffix("_n"): spelled(name) for role, name in unit.port_names}
    conduits = [spelled(name) for name, _ in unit.conduits]
    problems = [
        f"`{key}` names `{name}`, which it lacks"
        for key, listed in (("ports", given.values()), ("conduits", conduits))
        for name in listed
        if name not in top.ports
    ]
    if not problems:
        free = {n: shape for n, shape in top.ports.items() if n not in (*given.values(), *conduits)}
        names = port_names.of_interface(unit.interface, free) | given
        widths = {role: top.ports[name][1] for role, name in names.items()}
        problems = [*_misfits(unit, top.ports, names), *unit.interface.misfits(unit, widths)]
        problems += [] if unit.is_memory_mapped else _unserved(unit, top, names)
        if unit.is_memory_mapped and has_registers and "clk" not in names:
            problems.append("there is no input `clk`; name yours under `ports`")
        if has_registers and not unit.latency and names.get("clk") in top.used:
            problems.append(f"its registers use `{names['clk']}`; remove them, or set `latency`")
    if problems:
        heading = f"{file}: the ports of `{unit.top}` do not fit a {unit.interface.describe(unit)}:"
        raise BadInput("\n  ".join([heading, *problems]))
    warnings = [
        f"{file}: the {way} `{name}` has no role, and is "
        + (TIED_LOW if way == "input" else "left open")
        for name, (way, _) in top.ports.items()
        if name not in (*names.values(), *conduits)
        if way == "output" or (unit.is_memory_mapped and name in top.used)
    ]
    if unit.opcodes == 1 and names.get("n") in top.used:
        warnings.append(f"{file}: `{names['n']}` is always 0, unless you raise `opcodes`")
    active_low = polarity.active_low_ports(ghdl.as_verilog(design), names, has_registers)
    active_low |= {spelled(name) for role, name in unit.port_names if role.endswith("_n")}
    warnings += [
        f"{file}: `{name}` is active low, so it is inverted" for name in sorted(active_low)
    ]
    return Binding(file, top.ports, names, active_low, warnings)


def role_widths(unit: Unit) -> dict[str, int]:
    """Return the width of the unit's own port for each role that has one."""
    if not unit.folder:
        return {role: width for role, (_, width) in unit.ports.items()}
    return bind(unit).widths


def has_master(unit: Unit) -> bool:
    return any(role.startswith("master") for role in role_widths(unit))


def regions(units: Iterable[Unit]) -> dict[Unit, memory_map.Region]:
    """Return where each memory-mapped unit lies. Raises BadInput if one is in another's way."""
    placed: dict[Unit, memory_map.Region] = {}
    for unit in (unit for unit in units if unit.is_memory_mapped):
        widths, base = role_widths(unit), unit.slave.base
        size, irq = unit.interface.span(unit, widths), unit.slave.irq if "irq" in widths else None
        placed[unit] = memory_map.Region(c_name(unit.name), base, size, irq)
    check_placement([*placed.values()])
    return placed
