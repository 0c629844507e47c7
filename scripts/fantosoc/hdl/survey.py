"""Learns by simulation what a clocked unit's RTL does not declare. It needs no model."""

import enum
import itertools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fantosoc.hdl.isolation import isolate
from fantosoc.hdl.testbench import CORNERS, ONES, run_testbench
from fantosoc.support.cache import cached_value
from fantosoc.support.resources import resource
from fantosoc.units.unit import Unit

_Calls = Sequence[tuple[int, int, int]]
_PACING_EDGES = 2000
_MAX_WATCHED_EDGES = 20_000


class Drive(enum.Enum):
    PACED = enum.auto()  # as by a Nios II, which pauses between instructions with clk_en low
    EAGER = enum.auto()  # as by the CFU adapter, which need not pause and never lowers clk_en
    WATCHED = enum.auto()  # for `latency` edges, to see `result` at each


class Behaviour(NamedTuple):
    longest: int  # latency of the calls that finished
    variable: bool
    stateful: bool


def _observe(unit: Unit, *runs: tuple[Drive, _Calls]) -> list[list[Any]]:
    """Return each call's result and latency, or None if it did not finish, for each run from reset.

    The runs of a slow unit end early.
    """
    design = isolate(unit).simulated
    seen: list[list[Any]] = run_testbench(design, "survey_bench", settings=(unit, runs)).findings
    return seen


def _random_calls(unit: Unit, count: int, bits: int = 32) -> list[tuple[int, int, int]]:
    source = random.Random(0)
    selectors = [index % unit.opcodes for index in range(count)]
    source.shuffle(selectors)
    return [(n, source.getrandbits(bits), source.getrandbits(bits)) for n in selectors]


def needs_pacing(unit: Unit) -> bool:
    """Tell whether it works only with the pauses of a Nios II, as Intel's own CRC example does."""
    has_clk_en = "clk_en" in unit.ports and not unit.interface.handshake
    if not unit.folder or not has_clk_en:
        return False

    def simulate(_scratch: Path) -> bool:
        calls = _random_calls(unit, max(4 * unit.opcodes, _PACING_EDGES // (unit.latency + 2)))
        if unit.variable_latency:  # a loop on an operand may finish only for small ones
            calls = _random_calls(unit, 16, bits=3) + calls
        # The first run fills any memory that a reset leaves alone.
        _, paced, eager = _observe(unit, *[(Drive.PACED, calls)] * 2, (Drive.EAGER, calls))
        compared = 1 if unit.stateful else 2  # a pause may let a stateful unit work ahead
        return any(
            one and (not other or one[:compared] != other[:compared])
            for one, other in zip(paced, eager, strict=False)
        )

    entry = repr((unit.opcodes, unit.latency, unit.stateful, unit.variable_latency))
    key = [entry, *isolate(unit).simulated.cache_key, Path(__file__)]
    key += [resource(f"sim/cocotb/{module}.py") for module in ("survey_bench", "unit_driver")]
    return cached_value("pacing", key, simulate)


def behaviour(unit: Unit) -> Behaviour | None:
    """Simulate the unit. Return None if it never finishes; `unit.latency` sets how long to wait."""
    calls = _random_calls(unit, max(unit.opcodes, 200))
    operands = [*itertools.product(CORNERS, CORNERS)]
    for bit, other in itertools.product(range(32), (0, ONES)):
        operands += [(1 << bit, other), (other, 1 << bit)]
    # The same instructions with other operands, so that only operands can change a latency.
    lowest = range(min(unit.opcodes, 16))
    corners = [(n, *pair) for pair in operands for n in lowest]
    plain = [(n, *calls[0][1:]) for n, _, _ in corners]
    runs = _observe(unit, *((Drive.PACED, run) for run in (corners, plain, calls, calls[::-1])))
    latencies = [[seen[1] if seen else -1 for seen in run] for run in runs]
    if (longest := max(map(max, latencies))) < 0:
        return None
    forward = dict(zip(calls, runs[2], strict=False))
    backward = zip(calls[::-1], runs[3], strict=False)
    return Behaviour(
        longest=longest,
        variable=any(a != b for a, b in zip(latencies[0], latencies[1], strict=False)),
        stateful=any(seen and forward.get(call) not in (None, seen) for call, seen in backward),
    )


def settling_time(unit: Unit) -> int:
    """Return the edges after which `result` stops changing, or `unit.latency` if it goes on."""
    count = min(max(unit.opcodes, 16), 64, 1 + _MAX_WATCHED_EDGES // unit.latency)
    (traces,) = _observe(unit, (Drive.WATCHED, _random_calls(unit, count)))
    changes = (
        edge for trace in traces for edge in range(1, len(trace)) if trace[edge] != trace[edge - 1]
    )
    return max(changes, default=0)
