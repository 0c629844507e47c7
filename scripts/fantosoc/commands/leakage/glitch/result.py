"""Holds what `leak glitch` finds."""

from dataclasses import dataclass, field

from fantosoc.catalog.variant import Variant
from fantosoc.report.coverage import Obligation, Verdict
from fantosoc.report.document import AS_LEAKS, MERGED, Record


@dataclass(frozen=True)
class GlitchFinding(Record):
    wire: str
    file: str
    line: int | None
    cycle: int
    public: list[str]  # the values of the free public inputs, unless they were random
    registers: list[str]  # and inputs, that leak together
    registers_before: list[str]  # whose values of the cycle before belong to that set too
    minus_log10_p: float | None  # None if exact counting found it


@dataclass(frozen=True)
class ConeCounts(Record):
    """Counts the cones of the registers' inputs and of the outputs, which contain all others."""

    total: int
    proved: int
    too_wide: int  # tested only in part, in some cycle
    most_bits: int  # that a full test took
    widest: int  # the most independent bits among those too wide
    xor_terms: int  # all XORs of up to this many bits were tested in those


@dataclass(frozen=True)
class GlitchResult(Record):
    variant: Variant | None = field(metadata=MERGED)  # None for RTL by itself
    test: str
    top: str
    model: str
    order: int
    seed: int
    source: str
    verdict: Verdict = field(metadata=AS_LEAKS)
    coverage: list[Obligation]
    narrowed_by: list[str]  # the flags that make the claim smaller
    doubts: list[str]  # the details of the open obligations
    varied: list[str]
    traces: int  # of both classes, for each fixed value
    fixed_values: int
    cycles: int
    gates: int
    registers: int
    idle_registers: list[str]  # that shares can reach, but that never varied
    cones: ConeCounts
    resolution: float  # the difference in a bit's probability that is found half of the time
    false_alarm_bound: float
    control_leaks: bool | None  # with the masks off; None if a leak made it needless
    findings: list[GlitchFinding]
