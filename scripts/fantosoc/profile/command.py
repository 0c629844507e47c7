"""Profiles the call that `bench` times, and holds the total to the on-chip counter."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from fantosoc.catalog.variant import Variant
from fantosoc.bench.measure import bench
from fantosoc.bench.measure import workload
from fantosoc.errors import BadInput, CheckFailed
from fantosoc.firmware.elf import Elf
from fantosoc.firmware.source_lines import SourceLines
from fantosoc.lab import Lab
from fantosoc.targets.trace import timed_calls
from fantosoc.profile.stalls import Replay
from fantosoc.report.document import Row
from fantosoc.profile.profile_table import CAUSES
from fantosoc.profile.profile_table import EXECUTE
from fantosoc.profile.profile_table import STORE_BUFFER
from fantosoc.cpus import OPEN_CPUS
from fantosoc.targets.simulated import SimulatedConsole

# These bound the trace in memory.
MAX_BYTES = 16_384
MAX_CYCLES = 8_000_000
CALIBRATION = "(empty call, subtracted)"
# VexRiscv retires a store before the bus takes it, so the counter may start or stop a fill later.
_BUFFERED_STORE_CYCLES = {"vexriscv": 16}


def _namer(elf: Elf, inlined: bool) -> Callable[[int], str]:
    lines = SourceLines(elf) if inlined else None

    @functools.cache
    def name(pc: int) -> str:
        innermost = lines.frames(pc)[0].function if lines else None
        return innermost or elf.function_at(pc) or "(no symbol)"

    return name


def _summary(costs: Counter[str]) -> Row:
    causes = {cause: costs[cause] for cause in CAUSES}
    return {"cycles": costs.total(), "instructions": costs[EXECUTE], "causes": causes}


def explain(lab: Lab, variant: Variant, measured: Row, inlined: bool = False) -> Row:
    """Runs a row of `bench` again with the trace on, and adds where its cycles went."""
    if measured["cycles"] > MAX_CYCLES:
        raise BadInput(
            f"{variant} takes {measured['cycles']:,} cycles, and a profile holds "
            f"{MAX_CYCLES:,}; lower --bytes."
        )
    with lab.session(variant) as session:
        assert isinstance(session.console, SimulatedConsole)
        session.console.simulator.trace()
        session.call(workload(variant.cipher, measured["bytes"], measured["seed"]))
        calls = timed_calls(session.console.simulator.take_trace())
    replay = Replay(lab.soc(variant.cpu, variant.cache))
    _, empty, _warm_up, timed = (replay.costs(call) for call in calls)

    name = _namer(session.runner.elf, inlined)
    functions: dict[str, Counter[str]] = defaultdict(Counter)
    for (pc, cause), cycles in timed.items():
        functions[name(pc)][cause] += cycles
    for (_, cause), cycles in empty.items():
        functions[CALIBRATION][cause] -= cycles
    skew = measured["cycles"] - (timed.total() - empty.total())
    if abs(skew) > _BUFFERED_STORE_CYCLES.get(variant.cpu, 0):
        raise CheckFailed(f"{variant}: the trace and the counter differ by {abs(skew):,} cycles.")
    functions[CALIBRATION][STORE_BUFFER] += skew

    whole: Counter[str] = Counter()
    for costs in functions.values():
        whole.update(costs)
    largest_first = sorted(functions.items(), key=lambda item: -item[1].total())
    return {
        **measured,
        **_summary(whole),
        "counter_skew": skew,
        "functions": [{"name": name, **_summary(costs)} for name, costs in largest_first],
    }


def profile(
    lab: Lab, variants: Sequence[Variant], length: int, seed: int = 0, inlined: bool = False
) -> list[Row]:
    if others := sorted({variant.cpu for variant in variants} - set(OPEN_CPUS)):
        raise BadInput(
            f"{others[0]} gives no trace to profile; use --cpu {' or '.join(OPEN_CPUS)}."
        )
    if length > MAX_BYTES:
        raise BadInput(f"--bytes {length} is too long to trace; give at most {MAX_BYTES}.")
    rows = dict(zip(variants, bench(lab, variants, length, seed), strict=True))
    return lab.each(lambda one: explain(lab, one, rows[one], inlined), variants, "Profiling")
