"""Describes the parts of a user's own system, other than its units, under Intel's names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fantosoc.soc.memory import CACHE_SIZES
from fantosoc.soc.memory_map import COUNTER_SECTIONS, Region

Value = int | str


class Parameter(NamedTuple):
    default: Value
    valid: Sequence[Value] = (False, True)
    macro: str = ""  # what follows the component's name in `system.h`
    rtl_name: str = ""  # if it is not Intel's name with a capital


class Kind(NamedTuple):
    module: str = ""  # of its RTL, if the simulator gains hardware for it
    span: int = 32
    parameters: Mapping[str, Parameter] = {}


_CPU = {
    "icache_size": Parameter(4096, CACHE_SIZES),
    "dcache_size": Parameter(2048, (0, *CACHE_SIZES)),
}
_PIO = {
    "width": Parameter(8, range(1, 33), "DATA_WIDTH"),
    "direction": Parameter("Output", ("Output", "Input", "InOut", "Bidir")),
    "resetValue": Parameter(0, range(1 << 32), "RESET_VALUE"),
    "bitModifyingOutReg": Parameter(False, macro="BIT_MODIFYING_OUTPUT_REGISTER"),
    "captureEdge": Parameter(False, macro="CAPTURE"),
    "edgeType": Parameter("RISING", ("RISING", "FALLING", "ANY"), "EDGE_TYPE"),
    "bitClearingEdgeCapReg": Parameter(False, macro="BIT_CLEARING_EDGE_REGISTER"),
    "generateIRQ": Parameter(False),
    "irqType": Parameter("LEVEL", ("LEVEL", "EDGE"), "IRQ_TYPE"),
}
_TIMER = {
    "counterSize": Parameter(32, (32, 64), "COUNTER_SIZE"),
    "loadValue": Parameter(49_999, range(1 << 62), "LOAD_VALUE"),
    "alwaysRun": Parameter(False, macro="ALWAYS_RUN"),
    "fixedPeriod": Parameter(False, macro="FIXED_PERIOD"),
}
_SECTIONS = Parameter(COUNTER_SECTIONS, range(1, 8), "HOW_MANY_SECTIONS", "Sections")
KINDS = {
    "cpu": Kind(parameters=_CPU),
    "ram": Kind(parameters={"sdram": Parameter(False)}),
    "memory": Kind(),
    "console": Kind(),
    "pio": Kind("pio", 16, _PIO),
    "timer": Kind("interval_timer", 32, _TIMER),
    "counter": Kind("performance_counter", 128, {"numberOfSections": _SECTIONS}),
    "sysid": Kind("system_id", 8, {"id": Parameter(0, range(1 << 32), "ID")}),
    "left-out": Kind(),
    "left-out-instruction": Kind(span=1),  # its region is one of opcodes
}


class Component(NamedTuple):
    kind: str
    region: Region  # a memory and the console lie where the system puts them
    parameters: tuple[tuple[str, Value], ...]  # all of its kind's
    summary: str

    def setting(self, name: str) -> Value:
        return dict(self.parameters)[name]

    def port(self, direction: str) -> str:
        """Name the SoC's signal that holds a PIO's inputs or outputs."""
        return f"pio_{direction}_{self.region.base:x}"


def of_kind(components: Sequence[Component], *kinds: str) -> list[Component]:
    return [component for component in components if component.kind in kinds]
