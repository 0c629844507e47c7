"""Reads a Platform Designer component into a manifest's [[unit]]."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fantosoc.commands.new.rtl_project import folders_under
from fantosoc.errors import BadInput
from fantosoc.hdl import named_files, tokens
from fantosoc.hdl.port_names import NIOS_V_EXTRAS, NIOS_V_ROLES
from fantosoc.hdl.ports import NO_CONDUIT, NO_REGISTER_FILE, REGISTER_FILE_ROLES, RESET_WARNING
from fantosoc.soc.memory_map import CLOCK_HZ
from fantosoc.support import files, process, progress, tools
from fantosoc.support.resources import package_file
from fantosoc.units.interfaces import DEFAULT_INTERFACE, INTERFACES

MAX_TCL_SECONDS = 10
RTL_SUFFIXES = (*tokens.VERILOG_SUFFIXES, *tokens.VHDL_SUFFIXES)
_DATA_SUFFIXES = (".hex", ".mem", ".dat", ".txt", ".bin")
_INSTRUCTION, _NIOS_V_INSTRUCTION = "nios_custom_instruction", "niosv_custom_instruction"
_SLAVE, _MASTER = "avalon", "avalon master"
_SLAVE_TIMES = ("read_wait_time", "write_wait_time", "setup_time", "hold_time", "read_latency")
_CYCLE_NS = 10**9 // CLOCK_HZ
_TRUE = ("true", "1", "yes", "on")

Entry = dict[str, Any]  # a table of a manifest
_Properties = defaultdict[str, dict[str, str]]  # by owner, with names in upper case


class DescribedUnit(NamedTuple):
    entry: Entry
    clock_cycles: int = 0  # of a fixed-length instruction, counting the one of `start`
    is_nios_v: bool = False


@dataclass
class _Description:
    """Collects what a component's Tcl commands set."""

    module: dict[str, str] = field(default_factory=dict)
    properties: defaultdict[str, _Properties] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(dict))
    )
    ports: list[tuple[str, str, str]] = field(default_factory=list)  # interface, name and role
    files: list[str] = field(default_factory=list)
    fileset: str = ""  # the one for synthesis
    in_synthesis: bool = True

    def take(self, call: list[str]) -> None:
        match call:
            case ["set_module_property", name, value]:
                self.module[name.upper()] = value
            case ["set_parameter_value", name, value]:
                self.properties["parameter"][name]["VALUE"] = value
            case [command, owner, name, value] if command.endswith("_property"):
                self.properties[command.split("_")[1]][owner][name.upper()] = value
            case ["add_interface", name, kind, *way]:
                kind = kind.lower().replace("avalon_", "avalon ").removesuffix(" slave")
                is_master = kind == _SLAVE and way and way[0].lower() in ("start", "master")
                self.properties["interface"][name]["KIND"] = _MASTER if is_master else kind
            case ["add_interface_port", interface, name, role, *_]:
                self.ports.append((interface, name, role.lower()))
            case ["add_fileset", name, kind]:
                self.in_synthesis = kind.upper() == "QUARTUS_SYNTH"
                self.fileset = name if self.in_synthesis else self.fileset
            case ["add_fileset_file", name, _, origin, place, *_] if self.in_synthesis:
                if origin.upper() != "PATH":
                    raise ValueError(f"it generates {name}. Give --from the generated RTL instead")
                self.files.append(place)
            case ["add_file", place, *uses] if not uses or "SYNTHESIS" in uses[0].upper():
                self.files.append(place)
            case ["failed", problem]:
                raise ValueError(problem)

    def interfaces(self, *kinds: str) -> dict[str, dict[str, str]]:
        return {
            name: settings
            for name, settings in self.properties["interface"].items()
            if settings.get("ENABLED", "1").lower() in _TRUE and settings.get("KIND") in kinds
        }

    def live_ports(self) -> Iterator[tuple[str, str, str, str]]:
        """Yield the interface, its kind, the name and the role of each port that is connected."""
        for interface, name, role in self.ports:
            kind = self.properties["interface"][interface].get("KIND", "")
            terminated = self.properties["port"][name].get("TERMINATION", "").lower() in _TRUE
            if interface in self.interfaces(kind) and not terminated and role != RESET_WARNING:
                yield interface, kind, name, role


def _run(path: Path, values: Mapping[str, str]) -> _Description:
    files.read_bytes(path)  # for the standard message if it is missing or too large
    command: list[str | Path] = [
        tools.require("tclsh"),
        package_file("commands/new/run_component.tcl"),
    ]
    command += [path.absolute(), str(MAX_TCL_SECONDS), *itertools.chain(*values.items())]
    output = process.run_or_raise(command, None, BadInput, f"tclsh cannot run {path}")
    description = _Description()
    for line in output.splitlines():
        description.take([files.decode_text(bytes.fromhex(word[1:])) for word in line.split()])
    return description


def _instruction_ports(description: _Description) -> dict[str, str]:
    ports = {}
    for interface, kind, name, role in description.live_ports():
        if kind == _NIOS_V_INSTRUCTION:
            if role in NIOS_V_EXTRAS:  # `bind` refuses logic that reads them
                continue
            role = NIOS_V_ROLES.get(role, role)
        elif kind not in (_INSTRUCTION, "clock", "reset"):
            raise ValueError(f"`{interface}` ({kind}) is {NO_CONDUIT}")
        role = role.removesuffix("_n")  # the RTL shows which ports are active low
        if role in REGISTER_FILE_ROLES:
            raise ValueError(f"its port `{name}` belongs to {NO_REGISTER_FILE}")
        if role not in DEFAULT_INTERFACE.roles:
            raise ValueError(f"its port `{name}` has the role `{role}`, which is not supported")
        if kind not in ("clock", "reset") or role not in ports:
            ports[role] = name
    return ports


def _avalon_keys(description: _Description) -> Entry:
    (slave,), masters = description.interfaces(_SLAVE).values(), description.interfaces(_MASTER)
    prefixes = dict(zip(masters, ("master_", "master2_"), strict=False))
    if len(masters) > len(prefixes):
        raise ValueError(f"it has {len(masters)} Avalon masters, and a unit may have two")
    ports: dict[str, str] = {}
    conduits: dict[str, int | str] = {}
    for interface, kind, name, role in description.live_ports():
        role = prefixes.get(interface, "") + role
        plain = role.removesuffix("_n")
        if kind.startswith(("avalon streaming", "axi")):
            raise ValueError(f"`{interface}` ({kind}) is {NO_CONDUIT}")
        if kind.startswith("conduit"):
            conduits[name] = 0
        elif plain in ("clk", "reset") and ports.keys() & {plain, f"{plain}_n"}:
            conduits[name] = role
        elif plain not in INTERFACES[_SLAVE].roles or role in ports:
            raise ValueError(f"its port `{name}` has the role `{role}`, which is not supported")
        else:
            ports[role] = name
    entry: Entry = {"interface": _SLAVE, "ports": ports, "conduits": conduits}
    for key in (*_SLAVE_TIMES, "address_units", "address_alignment"):
        if text := slave.get(key.replace("_", "").upper()):
            entry[key] = int(text) if key in _SLAVE_TIMES else text.lower()
    if slave.get("TIMINGUNITS", "").lower() == "nanoseconds":
        entry |= {key: -(-entry[key] // _CYCLE_NS) for key in _SLAVE_TIMES[:-1] if key in entry}
    units = {master.get("ADDRESSUNITS", "symbols").lower() for master in masters.values()}
    if len(units) > 1:
        raise ValueError("one of its masters counts words, and the other bytes")
    return entry | {"master_address_units": "words" if "words" in units else None}


def _parameter(name: str, properties: Mapping[str, str], is_vhdl: bool) -> int | str:
    kind, text = properties.get("TYPE", "").upper(), properties.get("VALUE", "")
    if kind == "STRING":
        return text
    if kind == "BOOLEAN":
        return text.lower() in _TRUE
    try:
        value = int(text) if text.isdecimal() else int(text, 0)
    except ValueError:
        raise ValueError(f"its parameter `{name}` is {text!r}, not a whole number") from None
    if kind == "STD_LOGIC" and is_vhdl:
        return f"'{value}'"
    if kind == "STD_LOGIC_VECTOR" and (width := properties.get("WIDTH", "")).isdecimal():
        return f"{value:0{width}b}" if is_vhdl else f"{width}'h{value:x}"
    return value


def _file(name: str, folder: Path) -> Path:
    """Find a listed file. Projects get rearranged, so one of that name nearby serves too."""
    if path := named_files.find_moved(name, [folder]):
        return path
    versions: dict[str, Path] = {}
    for root in (folder, folder.parent):
        nearby = [named_files.find_moved(name, [other]) for other in folders_under(root)]
        versions = versions or {files.read_source(path): path for path in nearby[::-1] if path}
    if len(versions) != 1:
        raise ValueError(f"it lists {name}, which does not exist")
    (path,) = versions.values()
    progress.notice(f"Taking {path} for {name}, which does not exist.")
    return path


def _unit(path: Path, values: Mapping[str, str]) -> DescribedUnit:
    description = _run(path, values)
    module = description.module
    name = module.get("NAME") or kind_of(path)
    paths = list(dict.fromkeys(_file(listed, path.parent) for listed in description.files))

    def with_suffix(suffixes: tuple[str, ...]) -> list[Path]:
        return [path for path in paths if path.suffix.lower() in suffixes]

    top = description.properties["fileset"][description.fileset].get("TOP_LEVEL")
    entry: Entry = {
        "name": name,
        "summary": module.get("DESCRIPTION", ""),
        "rtl": with_suffix(RTL_SUFFIXES),
        "top": top or module.get("TOP_LEVEL_HDL_MODULE") or name,
        "include_dirs": [*dict.fromkeys(h.parent for h in with_suffix(tokens.HEADER_SUFFIXES))],
        "data": with_suffix(_DATA_SUFFIXES),
        "parameters": {
            name: _parameter(name, settings, any(map(tokens.is_vhdl, paths)))
            for name, settings in description.properties["parameter"].items()
            if settings.get("HDL_PARAMETER", settings.get("IS_HDL_PARAMETER", "")).lower() in _TRUE
        },
    }
    instructions = list(description.interfaces(_INSTRUCTION, _NIOS_V_INSTRUCTION).values())
    if len(slaves := description.interfaces(_SLAVE)) == 1 and not instructions:
        return DescribedUnit(entry | _avalon_keys(description))
    if len(instructions) != 1:
        raise ValueError(
            f"it has {len(instructions)} custom-instruction interfaces and {len(slaves)} Avalon "
            "slaves, and needs one of either"
        )
    ports, settings = _instruction_ports(description), instructions[0]
    operands = int(settings.get("OPERANDS", ("dataa" in ports) + ("datab" in ports)))
    cycles, is_nios_v = int(settings.get("CLOCKCYCLE", 0)), settings["KIND"] == _NIOS_V_INSTRUCTION
    return DescribedUnit(entry | {"ports": ports, "operands": operands}, cycles, is_nios_v)


def kind_of(path: Path) -> str:
    """Return the name by which systems know the component, without running its description."""
    named = re.search(r'(?m)^\s*set_module_property\s+NAME\s+["{]?([\w.-]+)', files.read_text(path))
    return named[1] if named else path.stem.removesuffix("_hw")


def read_component(path: Path, values: Mapping[str, str]) -> DescribedUnit:
    """Describe the component, with these values for its parameters."""
    try:
        return _unit(path, values)
    except ValueError as problem:
        raise BadInput(f"{path}: {problem}.") from problem
