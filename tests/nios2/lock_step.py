"""Runs a program on the RTL, then makes the model follow its trace.

The model cannot know when the timer runs out, so the trace tells it the level of the interrupt
line, and what peripherals answered. All else it works out, including whether to take the interrupt.
"""

import contextlib
from collections import Counter

from fantosoc.soc import memory_map
from fantosoc.soc.memory_map import RAM_BASE
from fantosoc.targets import trace
from fantosoc.targets.simulator import Simulator, Stop
from nios2.model.cpu import IPENDING, STATUS, Cause, Cpu, Retired
from nios2.model.encoding import decode
from nios2.model.memory import Bus, DataCache
from nios2.situations import Situations

_SLICE_CYCLES = 2000
_MOST_CYCLES = 3_000_000
_TIMER_LINE = 1 << memory_map.TIMER.irq
_CAUSE_READ, _PENDING_READ = 2, 5  # where the handler reads `exception` and `ipending`


class Divergence(AssertionError):
    pass


def _retired(record):
    _, pc, instruction, value, address, data, register, flags = record
    kinds = (bool(flags & flag) for flag in (trace.LOAD, trace.STORE, trace.TRAPPED))
    return Retired(pc, instruction, register, value, address, data, *kinds)


def run_rtl(library, config, program):
    """What retired, and the RAM afterwards. A core that goes astray is stopped after a while."""
    records = []
    with contextlib.closing(Simulator(library, config)) as simulator:
        simulator.write_ram(RAM_BASE, program.image)
        simulator.watch(0, memory_map.PERIPHERALS)
        simulator.trace()
        stop = Stop.BUDGET
        while stop is Stop.BUDGET and simulator.cycles < _MOST_CYCLES:
            finished = simulator.pc == program.end  # one more slice lets the last write land
            stop = simulator.run(_SLICE_CYCLES)
            records += map(_retired, simulator.take_trace().tolist())
            if finished:
                break
        return records, simulator.read_ram(RAM_BASE, len(program.image)), stop


class _TracedBus(Bus):
    answer = 0

    def read(self, address, count):
        if self.holds(address):
            return super().read(address, count)
        return self.answer.to_bytes(4, "little")[:count]

    def write(self, address, content):
        if self.holds(address):
            super().write(address, content)


def _irq_lines(records, index):
    """The timer's line is high if the core enters the handler and reads that it was interrupted."""
    if not records[index].trapped or index + _CAUSE_READ >= len(records):
        return 0
    return _TIMER_LINE if records[index + _CAUSE_READ].written_value == Cause.INTERRUPT << 2 else 0


def _step(cpu, record):
    """`ipending` may show the timer a moment before the core takes its interrupt."""
    instruction = decode(record.instruction)
    if (instruction.name, instruction.immediate) != ("rdctl", IPENDING) or record.trapped:
        return cpu.step()
    cpu.irq_lines = record.written_value & _TIMER_LINE
    status, cpu.control[STATUS] = cpu.control[STATUS], 0
    retired = cpu.step()
    cpu.control[STATUS] = status
    return retired


def _is_spurious(records, index):
    """Whether the handler of this interrupt found nothing pending."""
    return index + _PENDING_READ < len(records) and not records[index + _PENDING_READ].written_value


def check(library, config, program, model=Cpu, cache=DataCache):
    """Raises `Divergence` at the first difference. Gives the counts of what the program met."""
    records, ram, stop = run_rtl(library, config, program)
    cpu = model(cache(_TracedBus(RAM_BASE, program.image), config.dcache_bytes), config.units)
    situations = Situations()
    for index, record in enumerate(records):
        cpu.irq_lines = _irq_lines(records, index)
        cpu.bus.answer = record.written_value
        situations.note(cpu, record)
        expected = _step(cpu, record)
        if record != expected:
            recent = "\n".join(map(_describe, records[max(0, index - 8) : index + 1]))
            raise Divergence(f"record {index}\n{recent}\nbut the model has\n{_describe(expected)}")
        if record.trapped and cpu.irq_lines and _is_spurious(records, index):
            raise Divergence(f"record {index} is an interrupt that nothing asked for")
        if record.pc == program.end:
            break
    else:
        raise Divergence(f"the core stopped ({stop.name}) after {len(records)} instructions")
    if ram != cpu.bus.ram:
        offset = next(offset for offset, byte in enumerate(ram) if byte != cpu.bus.ram[offset])
        raise Divergence(f"the final RAM differs at {RAM_BASE + offset:#x}")
    situations["instructions"] = index + 1
    return Counter(situations)


def _describe(record):
    return (
        f"{record.pc:08x} {decode(record.instruction)} "
        f"r{record.written_register}={record.written_value:08x} address={record.address:08x} "
        f"data={record.store_data:08x} loads={record.loads} stores={record.stores} "
        f"trapped={record.trapped}"
    )
