"""Times a few instructions on the RTL, from the cycles at which they and their neighbours retire.

They sit between two `nop`s in an endless loop, whose first pass fills the instruction cache.
"""

import contextlib
import functools
import itertools

from fantosoc.soc import memory_map
from fantosoc.soc.memory_map import RAM_BASE
from fantosoc.targets.simulator import Simulator, Stop
from fantosoc.targets.verilate import simulator_library
from nios2.model.encoding import encode
from nios2.program_builder import Builder, Label

NOP = encode("add")
BODY_ADDRESS = RAM_BASE + 0x200
DATA_ADDRESS = RAM_BASE + 0x8C00  # its line of the instruction cache holds none of the loop

# Registers. Each pass starts with these set, and with DATA's line out of the data cache.
BODY, DATA, BYPASSED_DATA, PASS = 16, 17, 18, 19

_library = functools.cache(simulator_library)


def constant(register, value):
    return [
        encode("orhi", b=register, immediate=value >> 16),
        encode("ori", a=register, b=register, immediate=value & 0xFFFF),
    ]


def _program(before, body):
    program, start = Builder(), Label()
    program.go("jmpi", start)
    program.pad_to(memory_map.NIOS2_BREAK_ADDRESS)
    program.emit("bret")
    program.pad_to(memory_map.NIOS2_EXCEPTION_ADDRESS)
    program.emit("eret")
    program.place(start)
    program.set(BODY, BODY_ADDRESS)
    program.set(DATA, DATA_ADDRESS)
    program.set(BYPASSED_DATA, DATA_ADDRESS | memory_map.CACHE_BYPASS)
    program.emit("flushd", a=DATA)
    settling = (BODY_ADDRESS - program.here) // 4 - len(before)
    assert settling > 32
    for word in (*before, *[NOP] * settling, *body, *[NOP] * 8):
        program.word(word)
    program.emit("addi", a=PASS, b=PASS, immediate=1)
    program.go("jmpi", start)
    return program.code()


def passes(config, body, before=()):
    """For each pass, the cycles from one retirement to the next, up to the closing `nop`'s."""
    end = BODY_ADDRESS + 4 * len(body)
    with contextlib.closing(Simulator(_library(config), config)) as simulator:
        simulator.write_ram(RAM_BASE, _program(before, body))
        simulator.watch(0, memory_map.PERIPHERALS)
        simulator.trace()
        retired = []
        for _ in range(100):
            assert simulator.run(1000) is Stop.BUDGET
            for cycle, pc in simulator.take_trace()[["cycle", "pc"]].tolist():
                if pc == BODY_ADDRESS - 4:
                    retired = []
                retired.append(cycle)
                if pc == end:
                    yield [later - earlier for earlier, later in itertools.pairwise(retired)]
    raise AssertionError("the loop stopped coming round")


def gaps(config, body, before=(), warm_up=1):
    return next(itertools.islice(passes(config, body, before), warm_up, None))


def cycles(config, body, before=(), warm_up=1):
    """What `body` adds to the loop. `before` runs earlier in each pass, untimed."""
    return sum(gaps(config, body, before, warm_up)) - 1
