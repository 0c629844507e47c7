"""Runs fixed against random traces, in sets of bounded size, and tests each cycle's probes.

The method is that of PROLEAD (Müller and Moradi, TCHES 2022(4)). The allowed chance of a false
alarm is divided evenly among the fixed values, the sets and the cycles.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.glitch.circuit import GateNetlist
from fantosoc.commands.leakage.glitch.cones import ProbePlan, plan
from fantosoc.commands.leakage.glitch.kernel import (
    BLOCK_TRACES,
    ConeLimits,
    GateSimulation,
    ProbeAlarm,
    Prober,
)
from fantosoc.support.progress import Progress

FALSE_ALARMS = 1e-5  # an upper bound on the chance of one, in a whole run
CONTROL_TRACES = 2048

_SET_TRACES = 1 << 17
_SET_BYTES = 192 << 20
_MAX_ALARMS = 2000  # those with the fewest leaves are kept


class Stimulus(Protocol):
    """A stimulus drives a circuit's inputs."""

    @property
    def cycles(self) -> int:
        """The number of cycles that are probed."""

    @property
    def fixed_values(self) -> int: ...

    @property
    def stored_bits(self) -> int:
        """The bits of memory that it needs for each trace of a set."""

    def drive(
        self,
        simulation: GateSimulation,
        value: int,
        source: np.random.Generator,
        progress: Progress,
    ) -> Iterator[int]:
        """Run a set of traces for this fixed value, and yield in each cycle to probe."""


class ProbeSampling(NamedTuple):
    transitions: bool
    traces: int  # of both classes, for each fixed value
    seed: int
    false_alarms: float = FALSE_ALARMS
    allows_unshared_ports: bool = False  # an input that is a secret by itself is no finding
    last_value_only: bool = False


@dataclass(frozen=True)
class ProbingOutcome:
    alarms: list[ProbeAlarm]
    traces: int  # of both classes, for the last fixed value
    fixed_values: range  # those that ran
    cycles: list[int]  # the numbers of those that were probed
    wide: list[int]  # roots that were tested only in part, in any cycle
    widest: int
    max_bits: int
    xor_terms: int
    resolution: float
    unshared_cycles: list[int]  # in which an input was a secret by itself, if that is allowed


def cone_limits(tests: int) -> ConeLimits:
    """Limit the work on one cone. A small design has time for wider cones."""
    size = math.ceil(math.log2(max(1, tests)))
    return ConeLimits(bits=min(max(28 - size, 14), 22), parities=1 << min(max(27 - size, 15), 21))


def _set_sizes(circuit: GateNetlist, stimulus: Stimulus, traces: int) -> list[int]:
    """Divide the traces of each class into sets of nearly one size."""
    bits = 2 * circuit.leaves + stimulus.stored_bits
    blocks = max(1, min(_SET_TRACES, 8 * _SET_BYTES // bits) // (2 * BLOCK_TRACES))
    per_class = -(-traces // 2)
    count = -(-per_class // (blocks * BLOCK_TRACES))
    return [(per_class + n) // count for n in range(count)]


def _smallest(alarms: list[ProbeAlarm]) -> list[ProbeAlarm]:
    alarms.sort(
        key=lambda alarm: (len(alarm.now) + len(alarm.before), alarm.cycle, -alarm.evidence)
    )
    return alarms[:_MAX_ALARMS]


def _probed_cycles(simulation: GateSimulation, cycles: Iterator[int]) -> Iterator[int]:
    """Keep the cycles that are not probed out of sight of a pair of probes."""
    circuit, previous = simulation.circuit, None
    for cycle in cycles:
        if previous != cycle - 1:
            for leaves in (simulation.now, simulation.before):
                leaves[circuit.leaves - circuit.history :] = 0
        yield (previous := cycle)


def run(
    circuit: GateNetlist,
    probes: ProbePlan,
    stimulus: Stimulus,
    sampling: ProbeSampling,
    proved: NDArray[np.bool_],
) -> ProbingOutcome:
    """Probe what is not `proved`, by cycle and root, and stop after the first set that leaks."""
    traces, limits = sampling.traces, cone_limits(int((~proved).sum()))
    prober = Prober(circuit, probes, limits, sampling.transitions)
    source = np.random.default_rng(abs(sampling.seed))
    sets, values = _set_sizes(circuit, stimulus, traces), stimulus.fixed_values
    first = values - 1 if sampling.last_value_only else 0
    false_alarms = sampling.false_alarms / (values * len(sets) * stimulus.cycles)
    alarms: list[ProbeAlarm] = []
    resolutions, unshared_cycles = [0.0] * values, set()
    numbers = [0] * stimulus.cycles

    with Progress(f"Probing {circuit.top}") as progress:
        for value, number in itertools.product(range(first, values), range(len(sets))):
            prober.begin_set(new_value=not number)
            simulation, done = GateSimulation(circuit, sets[number]), 2 * sum(sets[: number + 1])
            cycles = _probed_cycles(simulation, stimulus.drive(simulation, value, source, progress))
            for count, cycle in enumerate(cycles):
                numbers[count], pools = cycle, number + 1 < len(sets)
                for alarm in prober.examine(simulation, cycle, false_alarms, pools, proved[count]):
                    leaf, *others = *alarm.now, *alarm.before
                    is_one_input = not others and leaf < circuit.registers.start
                    if sampling.allows_unshared_ports and is_one_input:
                        unshared_cycles.add(cycle if alarm.now else cycle - 1)
                    else:
                        alarms.append(alarm)
                alarms = _smallest(alarms)
                progress.show(
                    f"fixed value {value + 1} of {values}, {done:,} of {traces:,} traces, "
                    f"cycle {count + 1:,} of {stimulus.cycles:,}"
                )
            del simulation, cycles  # before the next takes as much memory
            resolutions[value] = prober.tally.resolution
            if alarms:
                break

    wide, tally = np.flatnonzero(prober.was_wide).tolist(), prober.tally
    return ProbingOutcome(
        alarms=alarms,
        traces=done,
        fixed_values=range(first, value + 1),
        cycles=numbers,
        wide=wide,
        widest=tally.widest,
        max_bits=limits.bits,
        xor_terms=tally.fewest_terms if wide else 0,
        resolution=max(resolutions),
        unshared_cycles=sorted(unshared_cycles),
    )


def finds_a_leak(circuit: GateNetlist, unmasked: Stimulus, seed: int) -> bool:
    """Run the control: with its masks off, a design that handles its secrets must leak."""
    probes = plan(circuit)
    prober = Prober(circuit, probes, cone_limits(1 << 20), transitions=False)
    source, none = np.random.default_rng(abs(seed)), np.zeros(probes.roots, np.bool_)
    false_alarms = FALSE_ALARMS / unmasked.cycles
    with Progress(f"The control of {circuit.top}") as progress:
        for value in range(unmasked.fixed_values):
            prober.begin_set(new_value=True)
            simulation = GateSimulation(circuit, CONTROL_TRACES // 2)
            for cycle in unmasked.drive(simulation, value, source, progress):
                if any(prober.examine(simulation, cycle, false_alarms, False, none)):
                    return True
    return False
