"""Short random runs that branch, jump and trap, and always fall out at their end."""

from fantosoc.soc.memory_map import TIMER
from nios2.model import encoding, operations
from nios2.model.cpu import BSTATUS, ESTATUS, IENABLE, PIE, STATUS
from nios2.model.encoding import BA, EA, FP, RA, encode
from nios2.program_builder import Label
from nios2.random_data import ALL_PORTS, DATA, DATA_MIDDLE, DATA_POINTER, DataBlocks

LOOP_COUNTER = FP
# Control registers of the MMU, the MPU and address faults. QEMU keeps what some are given.
_OF_OPTIONS_THAT_WE_LACK = range(8, 16)
_RESERVED = 31
_CONDITIONAL = [name for name in operations.BRANCHES if name != "br"]
_UNASSIGNED = [
    *(code for code in range(64) if code not in (*encoding.OP.values(), encoding.R_TYPE)),
    *(code << 11 | encoding.R_TYPE for code in range(64) if code not in encoding.OPX.values()),
]


class Blocks(DataBlocks):
    def __init__(self, random, units, portable):
        super().__init__(random, units, portable)
        self.subroutines = [Label() for _ in range(8)]
        self._weights |= {
            self.branch: 10,
            self.jump: 3,
            self.call: 2,
            self.loop: 2,
            self.exception: 2,
            self.control_register: 2,
            self.direct_return: 0.5,
            self.breakpoint: 0.5,
            self.changed_code: 1.5,
        }

    def branch(self):
        target = Label()
        self.go(self.random.choice(_CONDITIONAL), target, a=self.source(), b=self.source())
        self.some(self.random.randrange(4))
        self.place(target)

    def never_run(self):
        """Instructions that a pipeline fetches after a jump, and that would leave a mark."""
        for _ in range(self.random.randrange(4)):
            offset = self._last_address - DATA_MIDDLE & 0xFFFC
            marks = (
                encode("stw", a=DATA_POINTER, b=self.source(), immediate=offset),
                encode("stwio", a=DATA_POINTER, b=self.source(), immediate=offset),
                encode("initd", a=DATA_POINTER, immediate=offset),
                encode("ldw", b=DATA_POINTER, immediate=1),
                encode("custom", c=DATA_POINTER, immediate=ALL_PORTS | 128),
                encode("wrctl", immediate=IENABLE),
                encode("trap"),
                self.random.getrandbits(32),
            )
            self.word(self.random.choice(marks))

    def jump(self):
        name, target = self.random.choice(("br", "jmpi", "jmp")), Label()
        if name == "jmp":
            pointer = self.holding(target)
            self.emit("ret" if pointer == RA else "jmp", a=pointer)
        else:
            self.go(name, target)
        self.never_run()
        self.place(target)

    def call(self):
        target = self.random.choice(self.subroutines)
        if self.chance(0.5):
            self.go("call", target)
        else:
            self.emit("callr", a=self.holding(target, RA if self.chance(0.2) else None))

    def subroutine(self, label):
        self.place(label)
        self._recent.append(RA)
        with self.keeping(RA), self.without(self.call, self.loop):
            self.some(self.random.randrange(6))
        self.emit("ret")
        self.never_run()

    def loop(self):
        self.emit("addi", b=LOOP_COUNTER, immediate=self.random.randrange(2, 12))
        top = self.place()
        with self.without(self.loop):
            self.some(self.random.randrange(6))
        self.emit("addi", a=LOOP_COUNTER, b=LOOP_COUNTER, immediate=-1)
        self.go("bne", top, a=LOOP_COUNTER)

    def exception(self):
        names = ["trap", "rdprs", "wrprs", *([] if self._portable else operations.UNIMPLEMENTED)]
        name = self.random.choice(names)
        if self.chance(0.3):
            self.word(self.random.choice(_UNASSIGNED) | self.random.getrandbits(15) << 17)
        elif name == "trap":
            self.emit(name, immediate=self.random.randrange(32))
        else:
            self.emit(name, a=self.source(), b=self.source(), c=self.destination())

    def breakpoint(self):
        if not self._portable:
            self.emit("break", immediate=self.random.randrange(32))
            return
        # QEMU sends it to the exception handler, whose `eret` is here led to a `bret`.
        leave, done = Label(), Label()
        self.set(EA, leave)
        self.emit("break")
        self.go("br", done)
        self.place(leave)
        self.emit("bret")
        self.place(done)

    def write_control(self, number):
        narrow = self._portable and number in (STATUS, ESTATUS, BSTATUS)
        source = self.holding(self.random.randrange(2)) if narrow else self.source()
        self.emit("wrctl", a=source, immediate=number)

    def allow_interrupts(self):
        self.emit("wrctl", a=self.holding(self.value() | 1 << TIMER.irq), immediate=IENABLE)
        self.emit("wrctl", a=self.holding(PIE), immediate=STATUS)

    def control_register(self):
        number = self.random.choice([STATUS, IENABLE, *range(8), self.random.randrange(32)])
        if self._portable and number in _OF_OPTIONS_THAT_WE_LACK:
            number = _RESERVED
        if self.chance(0.6):
            self.write_control(number)
        self.read_control(number)
        if number in (STATUS, IENABLE):
            self.some(self.random.randrange(4))
            self.allow_interrupts()

    def direct_return(self):
        name, saved, register = self.random.choice((("eret", ESTATUS, EA), ("bret", BSTATUS, BA)))
        target = Label()
        self.emit("wrctl", immediate=STATUS)
        self.write_control(saved)
        self.holding(target, register)
        self.emit(name)
        self.never_run()
        self.place(target)
        self.read_control(STATUS)
        self.allow_interrupts()

    def changed_code(self):
        """Flips bits of an instruction that the pipeline or the cache has probably fetched."""
        target = Label()
        with self.keeping(self.holding(target)) as pointer:
            word = self.destination(may_be_zero=False)
        self.emit("ldwio", a=pointer, b=word)
        self.emit("xori", a=word, b=word, immediate=self.random.randrange(1, 1024) << 6)
        if self.chance(0.6):
            self.emit("stw", a=pointer, b=word)
            if self.chance(0.5):  # the new word is then on its way out when `flushd` looks for it
                self.emit("orhi", a=pointer, b=word, immediate=DATA >> 16)
                self.emit("ldw", a=word)
            self.emit(self.random.choice(("flushd", "flushda")), a=pointer)
        else:
            self.emit("stwio", a=pointer, b=word)
        self.emit("flushi", a=pointer)
        self.emit("flushp")
        self.gap(pointer)
        self.place(target)
        self.emit("addi", a=self.source(), b=self.destination(may_be_zero=False))
