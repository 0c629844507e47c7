"""Builds what `sim/power/` needs: a simulator with probes, its SoC's logic, and the replay."""

import pickle
from pathlib import Path
from typing import NamedTuple

from fantosoc.commands.leakage.power import logic, moments, operators, signals, soc_netlist, terms
from fantosoc.gateware import litex_soc
from fantosoc.soc.system import System
from fantosoc.support import tools
from fantosoc.support.cache import cached_value
from fantosoc.support.resources import resource
from fantosoc.targets.verilate import Probes, simulator_library


class ProbedSimulator(NamedTuple):
    """Holds contents and no paths, because it travels to machines that lack our cache."""

    library: bytes
    pickled_logic: bytes
    units: list[signals.UnitVariables]


def _pickled_logic(system: System, watched: set[str]) -> bytes:
    def translate(scratch: Path) -> bytes:
        try:
            return pickle.dumps(logic.translate(soc_netlist.elaborate(system, scratch), watched))
        except soc_netlist.UnreadableSoc as error:
            return pickle.dumps(logic.Logic(refusal=f"Yosys cannot read its RTL ({error})"))

    code = (Path(str(module.__file__)) for module in (soc_netlist, logic, operators, terms))
    key = [*litex_soc.inputs(system), soc_netlist.probe_source(system), *code, *sorted(watched)]
    key += [litex_soc.SIGNAL_NAMING, tools.banner("yosys")]
    return cached_value("soc-logic", key, translate)


def probed_simulator(system: System) -> ProbedSimulator:
    units = [signals.unit_variables(unit) for unit in system.units]
    watched = signals.cpu_variables(system.cpu.open_rtl).union(*(unit.watched for unit in units))
    pickled = _pickled_logic(system, {pattern for _, pattern in watched})
    state = {("*", pattern) for pattern in pickle.loads(pickled).state_patterns}
    # This keeps the variables through Verilator's optimiser, and lists them by name at run time.
    visible = "".join(
        f'public_flat_rd -module "{module}" -var "{pattern}"\n'
        for module, pattern in sorted(watched | state)
    )
    probes = Probes(visible, resource("sim/power/recorder.cpp"))
    library = simulator_library(system, probes=probes).read_bytes()
    return ProbedSimulator(library, pickled, units)


def replay_library() -> bytes:
    return moments.library_path().read_bytes()
