"""Which signals of the RTL the power models watch."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from fantosoc.cpus.cpu import Rtl, Stage, Variable
from fantosoc.hdl.design import Design
from fantosoc.hdl.isolation import isolate, module_name
from fantosoc.hdl.modules import modules_of
from fantosoc.leakage.power.model import LeakageModel
from fantosoc.soc.unit import Unit

_UNIT_PORTS = ("dataa", "datab", "result")


@dataclass(frozen=True)
class Signal:
    label: str
    variable: Variable | None = None
    stage: Stage | None = None  # None: the last instruction to retire
    unit: Unit | None = None

    def word(self, index: int) -> "Signal":
        return replace(self, label=f"{self.label}, word {index}")


def _of_cpu(core: Rtl) -> list[Signal]:
    return [Signal(*it, stage) for stage, group in core.power_signals for it in group.items()]


def _unit_variables(unit: Unit) -> Iterator[tuple[str, str]]:
    """Its ports and registers, if it names those `*_q`; otherwise all its signals."""
    top = module_name(unit)
    yield from ((top, port) for port in _UNIT_PORTS)
    if unit.folder and not (isolated := isolate(unit)).unreadable:
        found = [(top, name) for name in isolated.signals]
    else:
        design = isolated.simulated if unit.folder else Design(unit.top, unit.rtl)
        found = [(it.name, name) for it in modules_of(design) for name in it.signals]
    registers = [each for each in found if re.search(r"_q(\[\d+])*$", each[1])]
    # Verilator matches names in its own encoding, which a wildcard spares us.
    yield from ((module, re.sub(r"\W+|__+", "*", name)) for module, name in registers or found)


def verilator_config(core: Rtl, units: Iterable[Unit]) -> str:
    """Keeps the watched variables through Verilator's optimiser, and makes them visible."""
    variables = [signal.variable for signal in _of_cpu(core) if signal.variable]
    variables += [signal.stage.pc for signal in _of_cpu(core) if signal.stage]
    patterns = {(variable.module, variable.name) for variable in variables}
    patterns.update(pattern for unit in units for pattern in _unit_variables(unit))
    lines = [
        f'public_flat_rd -module "{module}" -var "{name}"' for module, name in sorted(patterns)
    ]
    return "\n".join([*lines, ""])


def watched(
    core: Rtl, model: LeakageModel, units: Sequence[Unit], visible: Iterable[tuple[str, str]]
) -> list[Signal]:
    """`visible` is the scope and name of each variable that the simulator shows."""
    signals = _of_cpu(core) if model.watches_pipeline else []
    for scope, name in visible:
        parts = scope.split(".")
        for unit in units:
            if unit.instance in parts and name.rpartition(".")[2] != "clk":
                label = ".".join([unit.name, *parts[parts.index(unit.instance) + 1 :], name])
                # A combinational unit works on what the execute stage holds.
                stage = None if unit.latency else core.execute
                signals.append(Signal(label, Variable(unit.top, scope, name), stage, unit))
    return signals
