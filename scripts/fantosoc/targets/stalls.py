"""Gives every cycle between two retirements a cause.

The gap's length is measured. Decoding and a replay of the caches' tags say which causes were
present. Each takes its minimum cost, and the rest goes to the one whose cost has no bound.
"""

from fantosoc.cores.core import InstructionTiming
from fantosoc.soc.memory_map import CACHE_BYPASS, CACHE_LINE_BYTES
from fantosoc.soc.system import System
from fantosoc.targets import causes as cause
from fantosoc.targets.causes import Costs
from fantosoc.targets.trace import LOAD, STORE, Trace, records

_FIELDS = ("cycle", "pc", "instruction", "address", "written_register", "flags")
_STORE_IN_FLIGHT = 3  # for so many instructions, a load may collide with a store, and be replayed
_MULTICYCLE_LATE = 2


class _CacheTags:
    def __init__(self, size: int) -> None:
        self._lines = [-1] * (size // CACHE_LINE_BYTES)

    def misses(self, address: int) -> bool:
        line = address // CACHE_LINE_BYTES
        index = line % len(self._lines)
        held, self._lines[index] = self._lines[index], line
        return held != line


class StallAnalyzer:
    """Starts with empty caches, and keeps their tags from one stretch of trace to the next."""

    def __init__(self, system: System) -> None:
        self._pipeline = system.cpu.open_rtl.pipeline
        self._min_miss_cycles = self._pipeline.fill // 2 + system.memory.latency
        self._code = _CacheTags(system.icache_bytes)
        self._data = _CacheTags(system.dcache_bytes) if system.dcache_bytes else None

    def _access(
        self, timing: InstructionTiming, address: int, flags: int
    ) -> tuple[str | None, int]:
        """Return why a load or store may wait, and its minimum stall."""
        pipeline = self._pipeline
        if timing.bypasses or address & CACHE_BYPASS or self._data is None:
            min_stall = pipeline.uncached_load if flags & LOAD else pipeline.uncached_store
            return cause.UNCACHED, min_stall
        if flags & STORE and not pipeline.write_back:
            return cause.STORE_BUFFER, 0
        return (cause.DATA_MISS, pipeline.fill) if self._data.misses(address) else (None, 0)

    def costs(self, trace: Trace) -> Costs:
        """Give a cause to each cycle from the first retirement to the last."""
        pipeline, costs = self._pipeline, Costs()
        # A slot is a step of the pipeline. A wait for the bus stops every stage, so it takes none.
        slot, ready_at, last_store = 0, [0] * 32, -_STORE_IN_FLIGHT - 1
        last_cycle, last_pc = int(trace["cycle"][0]), int(trace["pc"][0])
        previous = InstructionTiming()
        for cycle, pc, word, address, rd, flags in records(trace[1:], _FIELDS):
            timing = pipeline.timing(word)
            slot += 1
            new_line = pc // CACHE_LINE_BYTES != last_pc // CACHE_LINE_BYTES
            code_missed = new_line and self._code.misses(pc)
            own_cause, min_stall = cause.CUSTOM if timing.custom else None, 0
            if flags & (LOAD | STORE):
                own_cause, min_stall = self._access(timing, address, flags)
                follows_store = slot - last_store <= _STORE_IN_FLIGHT
                if flags & STORE:
                    last_store = slot
                elif follows_store and not (own_cause or pipeline.write_back):
                    own_cause = cause.STORE_BUFFER
            costs[pc, cause.EXECUTE] += 1
            late = timing.late
            if stall := cycle - last_cycle - 1:
                branch = min(stall, previous.jump if pc != last_pc + 4 else previous.fall_through)
                waited = min(stall - branch, min_stall)
                stall -= branch + waited
                if not code_missed and branch < previous.mispredicted <= branch + stall:
                    branch, stall = previous.mispredicted, branch + stall - previous.mispredicted
                needed = max((ready_at[register] for register in timing.reads), default=0)
                operand = 0 if code_missed else max(0, min(stall, needed - slot - branch))
                stall -= operand
                # A fetch down a wrong path fills and evicts lines, and leaves no record.
                unseen_miss = (new_line or previous.jump) and stall > self._min_miss_cycles
                if code_missed or (unseen_miss and own_cause in (None, cause.STORE_BUFFER)):
                    main_cause = cause.INSTRUCTION_MISS
                else:
                    main_cause = own_cause or cause.OTHER
                if main_cause == cause.CUSTOM and stall and pipeline.custom_stops_all:
                    late = _MULTICYCLE_LATE
                elif main_cause in (cause.CUSTOM, cause.INSTRUCTION_MISS):
                    slot += stall
                slot += branch + operand
                costs[last_pc, cause.BRANCH] += branch
                costs[pc, cause.OPERAND] += operand
                costs[pc, own_cause or cause.OTHER] += waited
                costs[pc, main_cause] += stall
            if rd:
                ready_at[rd] = slot + 1 + late
            last_cycle, last_pc, previous = cycle, pc, timing
        return +costs
