"""Turns a memory-mapped unit into plain gates, through which the taint tracker follows secrets."""

from pathlib import Path

from fantosoc.errors import BadInput
from fantosoc.hdl.formal import cells, miter
from fantosoc.support import tools
from fantosoc.support.cache import cached_value
from fantosoc.units.unit import Unit

_SECONDS = 120
_CIRCUIT = "unit.aag"
_SCRIPT = (
    f"read_json {cells.FILE}; hierarchy -auto-top; opt_expr; opt_merge; opt_clean; memory_map; "
    "async2sync; dffunmap; techmap; setundef -undriven -zero -init; aigmap; "
    f"write_aiger -zinit -ascii -symbols {_CIRCUIT}"
)


def aiger(unit: Unit) -> bytes:
    """Return ASCII AIGER; nothing if it is too large, has a loop or has more than one clock."""
    design = cells.design_of(unit)

    def convert(folder: Path) -> bytes:
        try:
            if not cells.has_one_clock(cells.read(design, folder)):
                return b""
        except BadInput:
            return b""
        yosys = [tools.require("yosys"), "-qq", "-p", _SCRIPT]
        failed = miter.run_limited(yosys, folder, _SECONDS, f"Reading {unit.name}").returncode
        return b"" if failed else (folder / _CIRCUIT).read_bytes()

    return cached_value("unit-gates", [_SCRIPT, *design.cache_key, tools.banner("yosys")], convert)
