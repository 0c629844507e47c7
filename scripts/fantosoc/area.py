"""`area`: what each unit and CPU takes of an FPGA."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from fantosoc.cpus import CPUS, OPEN_CPUS
from fantosoc.hdl.design import Design
from fantosoc.hdl.isolation import for_area
from fantosoc.hdl.lint import lint_added
from fantosoc.lab import Lab
from fantosoc.report.document import Record, Row, as_rows
from fantosoc.soc.unit import Unit
from fantosoc.support.parallel import parallel_map
from fantosoc.synth.backend import Area
from fantosoc.synth.yosys import Yosys


@dataclass(frozen=True)
class BlockArea(Record):
    unit: str  # or a CPU, or the whole system
    area: Area
    source: str

    def row(self) -> Row:
        counts = {name: count for name, count in asdict(self.area).items() if count is not None}
        return {"unit": self.unit, **counts, "source": self.source}

    @property
    def cells(self) -> list[str]:
        area = self.area
        counts = (area.aluts, area.registers, area.memory_blocks, area.multipliers)
        return [f"{count:,}" for count in counts if count is not None]


def estimate(units: Iterable[Unit], cpus: Iterable[str] = ()) -> list[BlockArea]:
    designs = {unit.name: for_area(unit) for unit in units}
    designs |= {n: Design(CPUS[n].core.module, tuple(CPUS[n].core.sources())) for n in cpus}
    reports = parallel_map(Yosys().synthesize, list(designs.values()), "Synthesizing")
    return [BlockArea(n, it.area, it.source) for n, it in zip(designs, reports, strict=True)]


def areas(*, lab: Lab | None = None) -> list[BlockArea]:
    """The rows of `fantosoc area`: Yosys' Cyclone V estimate for each unit and CPU."""
    units = (lab or Lab()).units
    lint_added(units)
    return estimate(units, OPEN_CPUS)


area = as_rows(areas)
