"""The RTL of users' units, in the form in which an SoC takes it."""

from collections.abc import Sequence
from pathlib import Path

from fantosoc.catalog.entries import Unit
from fantosoc.errors import BadInput
from fantosoc.rtl.design import Design
from fantosoc.rtl.isolation import isolate
from fantosoc.soc.config import SocConfig
from fantosoc.support import files


def refuse_clashes(units: Sequence[Unit]) -> None:
    """Platform Designer takes VHDL as it is, and would keep one of two entities with one name."""
    owners: dict[str, Path] = {}
    for unit in units:
        if not unit.folder or Design(unit.top, unit.rtl).is_vhdl:
            for path, name in ((p, name) for p in unit.rtl for name in Design.declared_in(p)):
                other = owners.setdefault(name, path)
                if unit.folder and files.read_source(other) != files.read_source(path):
                    raise BadInput(f"{path}: the name `{name}` is also used by {other}; rename it.")


def sources(config: SocConfig) -> list[Path]:
    """One Verilog file for each. Only a simulated SoC has a `stream` console."""
    units = [isolate(unit) for unit in config.units if unit.folder]
    return [
        (unit.simulated if config.console == "stream" else unit.synthesized).sources[0]
        for unit in units
    ]
