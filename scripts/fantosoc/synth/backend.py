"""Defines the one kind of report that every synthesis tool gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Area:
    """A count is None if the tool does not give it."""

    aluts: int  # or the look-up tables of another family, or gate equivalents
    registers: int
    memory_blocks: int | None = None
    mlab_cells: int | None = None
    multipliers: int | None = None


@dataclass(frozen=True)
class Synthesis:
    source: str  # the tool, as results name it
    area: Area
    fmax_mhz: float | None = None  # only after routing
    instances: Mapping[str, Area] = field(default_factory=dict)
