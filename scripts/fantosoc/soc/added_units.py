"""The RTL of users' units, in the form in which the open SoC takes it."""

import re
from collections.abc import Sequence
from pathlib import Path

from fantosoc.catalog.entries import Unit
from fantosoc.errors import BadInput
from fantosoc.rtl.design import HEADER_SUFFIXES, Design
from fantosoc.support import files
from fantosoc.support.cache import cached

JOINED_NAME = "added_units.sv"
_NETLIST_MODULE = re.compile(r"^module (\S+).*?^endmodule\n", re.MULTILINE | re.DOTALL)


def refuse_clashes(units: Sequence[Unit], others: Sequence[Path] = ()) -> None:
    """Tools would keep one of two modules with the same name, and say little."""
    owners: dict[str, Path] = {}
    designs = [Design(unit.top, unit.rtl) for unit in units if unit.folder]
    added = [path for design in designs for path in (*design.sources, *design.headers)]
    ours = [path for unit in units if not unit.folder for path in unit.rtl]
    for path in (*others, *ours, *added):
        for name in [path.name] if path.suffix in HEADER_SUFFIXES else Design.declared_in(path):
            other = owners.setdefault(name, path)
            if path in added and files.read_source(other) != files.read_source(path):
                raise BadInput(f"{path}: the name `{name}` is also used by {other}; rename it.")


def _pieces(design: Design) -> dict[str, str]:
    """Its Verilog, under keys that are equal for what two units share."""
    from fantosoc.rtl.ghdl import as_verilog  # it brings in cocotb, which is slow to import

    texts = [files.read_source(path) for path in as_verilog(design).sources]
    if design.is_vhdl:
        return {module[1]: module[0] for module in _NETLIST_MODULE.finditer(texts[0])}
    return {text: text for text in texts}


def sources(units: Sequence[Unit], ours: Sequence[Path]) -> list[Path]:
    """One Verilog file, which keeps the manifests' order whatever the names, and its headers."""
    designs = [Design(unit.top, unit.rtl) for unit in units if unit.folder]
    if not designs:
        return []
    refuse_clashes(units, ours)
    present = {files.read_source(path) for path in ours}
    pieces = {key: text for design in designs for key, text in _pieces(design).items()}
    contents = {
        JOINED_NAME: "".join(
            f"{text}\n`default_nettype wire\n" for text in pieces.values() if text not in present
        ),
        **{path.name: files.read_source(path) for design in designs for path in design.headers},
    }

    def write(folder: Path) -> None:
        for name, text in contents.items():
            (folder / name).write_bytes(files.encode_text(text))

    folder = cached("added-units", [*contents, *contents.values()], write)
    return [folder / name for name in contents]
