"""Makes each user's unit one file, whose macros, module names and data reach no other unit."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from fantosoc.hdl import ghdl, netlist
from fantosoc.hdl.design import Design
from fantosoc.hdl.modules import declared_in, top_file
from fantosoc.hdl.step import run_on_copies
from fantosoc.soc.unit import Unit
from fantosoc.support import files, tools
from fantosoc.support.cache import KeyPart, cached

_FACTS = "facts.json"
_PREPROCESS = ("-E", "-P", "--pp-comments", "-DSYNTHESIS", "-Wno-REDEFMACRO")


@dataclass(frozen=True)
class Isolated:
    simulated: Design  # Yosys' netlist, unless `unreadable` says why there is none
    synthesized: Design  # the user's text, with its attributes, unless it reads data files
    signals: list[str]  # of the netlist
    data_files: list[str]
    unreadable: str


def module_name(unit: Unit) -> str:
    """What an SoC calls the unit's top module."""
    return f"{unit.instance}_{unit.top}" if unit.folder else unit.top


def isolate(unit: Unit) -> Isolated:
    design, name = ghdl.as_verilog(Design(unit.top, unit.rtl)), module_name(unit)
    places = [*(path.parent for path in unit.rtl), *([unit.folder] if unit.folder else [])]
    data_folders = list(dict.fromkeys(place.absolute() for place in places))

    def build(folder: Path) -> list[str]:
        joined = folder / "joined.sv"
        with tempfile.TemporaryDirectory(dir=folder) as copies:
            command = [tools.require("verilator"), *_PREPROCESS, *design.copy_into(Path(copies))]
            text = run_on_copies(design, command, Path(copies), f"Verilator cannot read {unit.top}")
        joined.write_bytes(files.encode_text(text))
        own = "|".join({unit.top, *declared_in(design)} - set(unit.ports))
        renamed = re.sub(rf"(?<![\w$`'])(?:{own})(?![\w$])", rf"{unit.instance}_\g<0>", text)
        (folder / f"{name}.sv").write_bytes(
            files.encode_text(f"{renamed}\n`default_nettype wire\n")
        )
        try:
            found = *netlist.flatten(joined, unit.top, data_folders, folder / f"{name}.v"), ""
        except netlist.Unreadable as error:
            if "$readmem" in re.sub(r"//.*", "", text):
                problem = f"Yosys cannot read {unit.top}, so its data files cannot be built in"
                raise netlist.Unreadable(f"{top_file(design)}: {problem}: {error}") from None
            found = [], [], str(error)
        (folder / _FACTS).write_bytes(json.dumps(found).encode())
        return found[1]

    key: list[KeyPart] = [name, *design.cache_key, *map(str, data_folders), Path(__file__)]
    key += [Path(netlist.__file__), tools.banner("verilator"), tools.banner("yosys")]
    folder = cached("isolated-unit", key, build)
    signals, data_files, unreadable = json.loads((folder / _FACTS).read_bytes())
    text, flat = (folder / f"{name}{suffix}" for suffix in (".sv", ".v"))
    return Isolated(
        Design(name, (text if unreadable else flat,)),
        Design(name, (flat if data_files else text,)),
        *(signals, data_files, unreadable),
    )


def for_area(unit: Unit) -> Design:
    """The unit's own files, unless they need data files."""
    if unit.folder and (isolated := isolate(unit)).data_files:
        return isolated.synthesized
    return Design(unit.top, unit.rtl)
