"""What a design declares. Verilog goes through Verilator, which also reads what Yosys cannot."""

import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from fantosoc.hdl.design import Design
from fantosoc.hdl.step import run_on_copies
from fantosoc.support import files, tools
from fantosoc.support.cache import cached

_OPTIONS = "--xml-only --xml-output design.xml --no-timing --bbox-unsup -Wno-fatal -Wno-lint"
# A comment matches too, with no name.
_VHDL_UNIT = re.compile(r"--[^\n]*|/\*.*?\*/|\b(?:entity|package)\s+(\w+)\s+is\b", re.DOTALL)


class Module(NamedTuple):
    name: str  # or a package's
    file: Path
    ports: dict[str, tuple[str, int]]  # the direction and width of each
    signals: list[str]


def modules_of(design: Design) -> list[Module]:
    """All of them, whether or not the top module holds them."""

    def parse(folder: Path) -> None:
        command = [tools.require("verilator"), *_OPTIONS.split(), *design.copy_into(folder)]
        run_on_copies(design, command, folder, f"Verilator cannot read {design.top}")

    folder = cached("modules", [*design.cache_key, _OPTIONS, tools.banner("verilator")], parse)
    root = ElementTree.parse(folder / "design.xml").getroot()
    names = {it.get("id"): it.get("filename", "") for it in root.iter("file")}
    types = {it.get("id"): it for it in root.iterfind("netlist/typetable/*")}

    def width(kind: ElementTree.Element) -> int:
        own = abs(int(kind.get("left", 0)) - int(kind.get("right", 0))) + 1
        if kind.tag == "packarraydtype":
            left, right = (
                int(it.attrib["name"].rpartition("h")[2], 16) for it in kind.iter("const")
            )
            own = abs(left - right) + 1
        if members := [width(member) for member in kind.iterfind("memberdtype")]:
            return max(members) if kind.tag == "uniondtype" else sum(members)
        return own * (width(types[inner]) if (inner := kind.get("sub_dtype_id")) else 1)

    def described(module: ElementTree.Element) -> Module:
        file = Path(design.with_real_names(names[module.attrib["loc"].partition(",")[0]]))
        pins = [it.attrib for it in module.iterfind("var[@dir]")]
        ports = {it["name"]: (it["dir"], width(types[it["dtype_id"]])) for it in pins}
        variables = (it.attrib for it in module.iter("var") if it.get("vartype") != "integer")
        signals = [it["name"] for it in variables if not {"param", "localparam"} & set(it)]
        return Module(module.attrib["origName"], file, ports, signals)

    return [described(it) for it in root.iterfind("netlist/*") if it.tag in ("module", "package")]


def declared_in(design: Design) -> dict[str, Path]:
    """The file of each module, entity and package; their names in lower case for VHDL."""
    if not design.is_vhdl:
        return {module.name: module.file for module in modules_of(design)}
    texts = {path: files.read_source(path).lower() for path in design.sources}
    return {n: path for path, text in texts.items() for n in _VHDL_UNIT.findall(text) if n}


def top_file(design: Design) -> Path | None:
    return declared_in(design).get(design.top.lower() if design.is_vhdl else design.top)
