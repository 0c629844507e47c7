"""Follows one call cycle by cycle, to find the window's end and who owns each of its samples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fantosoc.errors import BadInput
from fantosoc.leakage.power import signals
from fantosoc.leakage.power.device import DeviceUnderTest
from fantosoc.leakage.power.scope import Scope
from fantosoc.soc.protocol import SEED_BYTES

MOST_CYCLES = 50_000
UNMARKED_CYCLES = 1_000  # of code that marks no window


@dataclass(frozen=True)
class Window:
    signals: list[signals.Signal]
    owners: NDArray[np.uint32]  # by cycle and signal: the address of the instruction
    counted: NDArray[np.bool_]  # likewise: whether the model has this sample
    instructions: int
    rounds: int  # the marks of a round's end that it reaches

    @property
    def cycles(self) -> int:
        return len(self.owners)


def _counted(
    device: DeviceUnderTest, scope: Scope, owners: NDArray[np.uint32]
) -> NDArray[np.bool_]:
    """A combinational unit sees every instruction's operands, but computes values for its own."""
    counted = np.ones(owners.shape, np.bool_)
    if not scope.setup.model.counts_idle_units:
        for column, signal in enumerate(scope.signals):
            if signal.unit and not signal.unit.latency:
                opcodes = map(device.elf.opcode_at, owners[:, column])
                counted[:, column] = [opcode in signal.unit.opcode_range for opcode in opcodes]
    return counted


def find(device: DeviceUnderTest, rounds: int | None) -> Window:
    """With no `rounds`, it lasts until the code closes it."""
    scope = Scope(device.setup)
    simulator = scope.simulator
    execute = device.variant.cpu.core.execute
    stages = [execute, *(signal.stage for signal in scope.signals)]
    views = [(scope.word(stage.pc), stage.offset) if stage else None for stage in stages]

    mail = np.random.default_rng(0).integers(0, 256, (1, SEED_BYTES + device.input_bytes))
    scope.record(mail.astype(np.uint8), 0)
    simulator.trace()
    rows: list[list[int]] = []
    retired_by: list[int] = [0]
    passed, ended = 0, False
    while not ended and len(rows) < (MOST_CYCLES if device.marked else UNMARKED_CYCLES):
        simulator.run(1)
        pc, retired = simulator.pc, len(simulator.take_trace())
        rows.append([(view[0].value + view[1]) % 2**32 if view else pc for view in views])
        retired_by.append(retired_by[-1] + retired)
        passed += bool(retired) and pc in device.round_ends
        ended = bool(retired) and (pc in device.closes or passed == rounds)
    if device.marked and not ended:
        raise BadInput(
            f"the window of {device.variant} is longer than the limit of {MOST_CYCLES:,} cycles; "
            "give fewer --rounds or --shares, or `--rng fast`."
        )

    table = np.array(rows, np.uint32)
    cycles = len(table)
    if ended:
        # What follows the last mark may unshare, and is in the pipeline before the mark retires.
        executing = table[:, 0] == simulator.pc
        arrivals = np.flatnonzero(executing & ~np.append(False, executing[:-1]))
        cycles = int(arrivals[-1]) if arrivals.size else 0
    if not cycles:
        raise BadInput(f"the window of {device.variant} is empty; move its marks apart.")
    owners = table[:cycles, 1:]
    counted = _counted(device, scope, owners)
    return Window(scope.signals, owners, counted, retired_by[cycles], passed)
