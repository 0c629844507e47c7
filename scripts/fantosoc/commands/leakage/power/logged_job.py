"""Runs the power test's job once: for its reply, its snapshot and its call's instructions."""

import numpy as np

from fantosoc.commands.leakage.power.scope import InstructionLog, Rewindable, Words
from fantosoc.firmware.elf import Elf
from fantosoc.hdl.ports import regions
from fantosoc.soc import memory_map
from fantosoc.targets.simulated import SimulatedConsole
from fantosoc.units.unit import Unit

CALL_END = "power_call_ended"


class ColdCallEnded(Exception):
    """Spares the rest of the job."""


class LoggingConsole(SimulatedConsole):
    """Lists the instructions of the job's call, and those that reach each memory-mapped unit."""

    def __init__(self, simulator: Rewindable, elf: Elf, is_warm: bool) -> None:
        super().__init__(simulator, elf)
        self._recorder, self._is_warm = simulator.recorder, is_warm
        self._regions, self._end = regions(simulator.system.units), elf.symbols[CALL_END]
        self.reaching: dict[Unit, set[int]] = {unit: set() for unit in self._regions}
        self._parts: list[Words] = []
        self._start: int | None = None
        self._has_ended = False
        self.between_slices.append(self._collect)

    def send(self, content: bytes) -> None:
        """Do nothing. Every simulator gets the request at power-up, so their snapshots agree."""

    def _collect(self) -> None:
        if self._start is None and self._recorder.snapshots() > self._is_warm:  # one ends a slice
            self._start = self.simulator.cycles
            self.simulator.trace()
        if self._has_ended or not len(trace := self.simulator.take_trace()):
            return
        if (ends := np.flatnonzero(trace["pc"] == self._end)).size:
            trace, self._has_ended = trace[: ends[0] + 1], True
            self.simulator.trace(False)
        for unit, region in self._regions.items():
            reaches = trace["address"] % memory_map.CACHE_BYPASS - region.base < region.size
            self.reaching[unit].update(trace["pc"][reaches & (trace["flags"] != 0)].tolist())
        fields = [trace[name] for name in ("pc", "written_register", "written_value")]
        self._parts.append(np.array([*fields, trace["cycle"] - self._start], np.uint32))
        if self._has_ended and not self._is_warm:
            raise ColdCallEnded

    def log(self) -> InstructionLog:
        self._collect()
        assert self._has_ended
        return InstructionLog(*np.concatenate(self._parts, axis=1))
