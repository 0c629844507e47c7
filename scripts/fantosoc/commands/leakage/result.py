"""Defines what the results of every leakage test have in common."""

from dataclasses import asdict, dataclass, field

from fantosoc.catalog.variant import Variant
from fantosoc.firmware.source_lines import SourceFrame
from fantosoc.report.coverage import Verdict
from fantosoc.report.document import AS_LEAKS, Record, Row


@dataclass(frozen=True)
class Location(Record):
    address: int
    frames: list[SourceFrame]  # its own line, then each call that it was inlined through

    def row(self) -> Row:
        own, *callers = map(asdict, self.frames)
        return {"address": self.address, **own, "inlined_in": callers}


@dataclass(frozen=True)
class LeakResult(Record):
    variant: Variant
    test: str
    seed: int
    cflags: str
    source: str
    verdict: Verdict = field(metadata=AS_LEAKS)
    traces: int

    @property
    def names(self) -> list[str]:
        """Return its implementation, system and operation, as reports give them."""
        impl = self.variant.impl
        function = "" if impl.function.name == "fantomas" else f"{impl.function.name} "
        return [function + impl.label, str(self.variant.system), str(self.variant.operation)]
