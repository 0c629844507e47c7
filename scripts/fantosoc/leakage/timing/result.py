"""The result of the timing test, with the evidence of an exact target or of a noisy one."""

from dataclasses import dataclass, field

from fantosoc.leakage.result import LeakResult, Location
from fantosoc.report.document import MERGED, Record


@dataclass(frozen=True)
class Dependence(Record):
    kind: str
    leak: bool
    location: Location = field(metadata=MERGED)


@dataclass(frozen=True)
class CycleCounts(Record):
    """Of the calls on one message, from one starting state."""

    bytes: int
    aligned: bool
    state: str
    traces: int
    histogram: list[tuple[int, int]]  # cycles, and calls


@dataclass(frozen=True)
class Traced(Record):
    distinct_cycle_counts: int
    findings: list[Dependence]
    instructions: int
    instructions_reached: int
    experiments: list[CycleCounts]


@dataclass(frozen=True)
class Classes(Record):
    """Of a fixed secret against random ones, on one message."""

    bytes: int
    traces: int
    max_t: float | None
    leaks: bool | None
    histogram: dict[str, list[int]]


@dataclass(frozen=True)
class Sampled(Record):
    max_t: float | None
    experiments: list[Classes]


@dataclass(frozen=True)
class TimingResult(LeakResult):
    constant_time: str  # the manifest's claim
    evidence: Traced | Sampled = field(metadata=MERGED)
