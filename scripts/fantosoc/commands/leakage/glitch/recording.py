"""Records what a simulated SoC puts on a unit's ports, in every cycle of a call."""

import contextlib
from collections.abc import Sequence

import numpy as np

from fantosoc.commands.leakage.glitch import kernel
from fantosoc.commands.leakage.glitch.kernel import BLOCK_TRACES, BLOCK_WORDS, Words
from fantosoc.commands.leakage.power.scope import Bytes, Rewindable, Scope
from fantosoc.errors import BadInput, ProgramFault
from fantosoc.support import bindings, process
from fantosoc.targets.simulator import Simulator, Stop
from fantosoc.units.unit import Unit

WORD_BITS = 32


def _record(simulator: Simulator, ports: Sequence[tuple[int, int]], values: Words) -> None:
    """Fill `values`, by cycle and port. Each port is an address and a count of bytes."""
    addresses, sizes = np.array(ports, np.uintp).T.copy()
    stepping = {"run": simulator.run_function, "simulation": simulator.handle}
    call = bindings.structure(
        **stepping, ports=addresses, port_bytes=sizes, port_count=len(ports), cycles=len(values)
    )
    if kernel.library().glitch_record(call, values) > Stop.STARVED:
        raise ProgramFault("for some input the firmware faults; `fantosoc verify` may show why")


class PortRecorder:
    """It records some of a unit's ports, which are given by their canonical names."""

    def __init__(self, scope: Scope, unit: Unit, ports: Sequence[str]) -> None:
        self._scope, self._snapshot_cycle = scope, scope.simulator.cycles
        own = f".{unit.instance}"
        visible = {name: path for path, name in scope.variables if path.endswith(own)}
        if hidden := [port for port in ports if port not in visible]:
            raise BadInput(
                f"this CPU does not drive {hidden[0]} of {unit.name}; try another --cpu."
            )
        self._variables = [(visible[port], port) for port in ports]
        self._ports = [scope.variables[variable] for variable in self._variables]

    def history(self) -> Words:
        """Return values by cycle and port, from power-up to the snapshot where calls start."""
        setup = self._scope.setup
        values = np.empty((self._snapshot_cycle, len(self._ports)), np.uint32)
        simulator = Rewindable(setup.probed, setup.system, setup.segments)
        with contextlib.closing(simulator):
            simulator.send(setup.request.encode(in_ram=True))
            ports = [
                (simulator.variable(path.partition(".soc.")[2], port), size)
                for (path, port), (_, size) in zip(self._variables, self._ports, strict=True)
            ]
            _record(simulator, ports, values)
        return values

    def calls(self, trace_inputs: Bytes, cycles: int) -> tuple[Words, set[int]]:
        """Run up to a block of calls. Returns bits by cycle, port, bit and word, and final PCs."""
        values, ends = np.zeros((BLOCK_TRACES, cycles, len(self._ports)), np.uint32), set()
        for inputs, trace in zip(trace_inputs, values, strict=False):
            self._scope.restore(inputs)
            _record(self._scope.simulator, self._ports, trace)
            ends.add(self._scope.simulator.pc)
        process.check_cancelled()
        bits = kernel.aligned_zeros(cycles, len(self._ports), WORD_BITS, BLOCK_WORDS)
        kernel.library().glitch_slice(values, values[0].size, bits)
        return bits, ends
