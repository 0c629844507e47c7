"""Whole random programs: start-up, handlers, a body that runs a few times, and a last flush."""

from dataclasses import dataclass
from random import Random

from fantosoc.soc.memory_map import CACHE_LINE_BYTES, RAM_BASE, RAM_BYTES, TIMER
from nios2.model.cpu import (
    BREAK_OFFSET,
    BSTATUS,
    EXCEPTION,
    EXCEPTION_OFFSET,
    IPENDING,
    STATUS,
    Cause,
)
from nios2.model.encoding import BA, BT, EA, ET, SP
from nios2.program_builder import Label
from nios2.random_data import DATA, DATA_MIDDLE, DATA_POINTER, TIMER_POINTER
from nios2.random_flow import Blocks

LARGEST_CACHE = 8192
_PASSES = 3
_PASS_COUNTER = SP
_TIMER_STATUS, _TIMER_CONTROL, _TIMER_PERIOD = 0, 4, 8
_TIMER_START_WITH_INTERRUPT = 5


@dataclass(frozen=True)
class Program:
    image: bytes  # the whole RAM
    end: int  # the address at which it has finished


def _sweep(code, name):
    code.emit("addi", b=ET, immediate=LARGEST_CACHE)
    top = code.place()
    code.emit(name, a=ET)
    code.emit("addi", a=ET, b=ET, immediate=-CACHE_LINE_BYTES)
    code.go("bne", top, a=ET)


def _start_timer(code):
    """One time-out, 1 to 512 cycles from now. `bt` is the state of the generator."""
    code.emit("muli", a=BT, b=BT, immediate=0x6255)
    code.emit("addi", a=BT, b=BT, immediate=0x3619)
    code.emit("srli", a=BT, c=ET, immediate=23)
    code.emit("stwio", a=TIMER_POINTER, b=ET, immediate=_TIMER_PERIOD)
    code.emit("addi", b=ET, immediate=_TIMER_START_WITH_INTERRUPT)
    code.emit("stwio", a=TIMER_POINTER, b=ET, immediate=_TIMER_CONTROL)


def _look_at_operand(code, load):
    """Shows a store that was interrupted and yet took effect, before its repeat hides that."""
    code.emit("ldwio", a=EA, b=ET, immediate=-4)
    code.emit("slli", a=ET, c=ET, immediate=10)
    code.emit("srai", a=ET, c=ET, immediate=16)
    code.emit("add", a=ET, b=DATA_POINTER, c=ET)
    code.emit(load, a=ET, b=ET)


def _exception_handler(code):
    """Lock-step relies on the two `rdctl`s, which show why the core came here."""
    leave = Label()
    code.emit("add", a=EA, c=ET)
    code.emit("rdctl", c=ET, immediate=EXCEPTION)
    code.emit("cmpeqi", a=ET, b=ET, immediate=Cause.INTERRUPT << 2)
    code.go("beq", leave, a=ET)
    code.emit("rdctl", c=ET, immediate=IPENDING)
    code.emit("stwio", a=TIMER_POINTER, immediate=_TIMER_STATUS)
    _look_at_operand(code, "ldbuio")
    _look_at_operand(code, "ldbu")
    _start_timer(code)
    code.emit("addi", a=EA, b=EA, immediate=-4)
    code.place(leave)
    code.emit("eret")


def _break_handler(code):
    code.emit("add", a=BA, c=ET)
    code.emit("rdctl", c=ET, immediate=STATUS)
    code.emit("rdctl", c=ET, immediate=BSTATUS)
    code.emit("bret")


def _vectors(code):
    start, on_break = Label(), Label()
    _sweep(code, "initi")
    code.go("br", start)
    code.pad_to(RAM_BASE + BREAK_OFFSET)
    code.go("br", on_break)
    code.pad_to(RAM_BASE + EXCEPTION_OFFSET)
    _exception_handler(code)
    code.place(on_break)
    _break_handler(code)
    code.place(start)


def random_program(seed, units=(), portable=False, blocks=600):
    """A portable program has no interrupts, and ends with QEMU's semihosting exit."""
    code = Blocks(Random(seed), units, portable)
    _vectors(code)
    _sweep(code, "initd")
    fixed = {DATA_POINTER: DATA_MIDDLE, TIMER_POINTER: TIMER.base, _PASS_COUNTER: _PASSES}
    for register in range(1, 32):
        code.set(register, fixed.get(register, code.value()))
    if not portable:
        _start_timer(code)
    code.allow_interrupts()

    top, done = code.place(), Label()
    code.some(blocks)
    code.emit("addi", a=_PASS_COUNTER, b=_PASS_COUNTER, immediate=-1)
    code.go("beq", done, a=_PASS_COUNTER)
    code.go("jmpi", top)
    code.place(done)
    code.emit("wrctl", immediate=STATUS)
    _sweep(code, "flushd")
    code.set(4, 0)
    code.set(5, 0)
    end = code.place()
    if portable:
        code.emit("break", immediate=1)
    code.go("br", end)

    for label in code.subroutines:
        code.subroutine(label)
    code.pad_to(DATA)
    return Program(code.code() + code.random.randbytes(RAM_BASE + RAM_BYTES - DATA), end.address)
