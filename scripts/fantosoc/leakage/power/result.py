"""The result of the power test."""

from dataclasses import dataclass, field

from fantosoc.leakage.result import LeakResult, Location
from fantosoc.report.document import MERGED, Record, Row


@dataclass(frozen=True)
class Sample(Record):
    cycle: int
    signal: str
    instruction: str
    location: Location = field(metadata=MERGED)


@dataclass(frozen=True)
class Peak(Record):
    t: float
    samples: list[Sample]  # two at second order

    def row(self) -> Row:
        first, *second = (sample.row() for sample in self.samples)
        return first | {"t": self.t} | ({"with": second[0]} if second else {})


@dataclass(frozen=True)
class Coverage(Record):
    marked: bool
    rounds: int
    cycles: int
    instructions: int
    samples: int
    samples_tested: int


@dataclass(frozen=True)
class PowerResult(LeakResult):
    model: str
    order: int
    masks: bool
    bytes: int
    caveat: str
    max_t: float
    second_set: bool
    fixed_values: int
    window: Coverage
    findings: list[Peak]
    t_by_cycle: list[float]
    t_by_traces: list[list[float]]
