"""Short random runs of arithmetic and memory instructions, whose outcome is always defined.

Sources favour the registers written last, so that most instructions have a hazard.
"""

import contextlib
from collections import deque

from fantosoc.soc.memory_map import CACHE_BYPASS, RAM_BASE, RAM_BYTES, SYSTEM_ID, TIMER
from nios2.model import operations
from nios2.model.cpu import BSTATUS, ESTATUS, IENABLE, PIE, STATUS
from nios2.model.encoding import GP, RA, READ_A, READ_B, WRITE_C
from nios2.program_builder import Builder

DATA = RAM_BASE + 0x10000
DATA_POINTER, DATA_MIDDLE = GP, DATA + 0x8000
TIMER_POINTER = 23
EDGE_VALUES = (0, 1, -1, 31, 32, 0x7F, 0x80, 0x7FFF, 0x8000, 0xFFFF, -0x8000, 2**31 - 1, 2**31)

ALL_PORTS = READ_A | READ_B | WRITE_C
_ACCESSES = [*operations.LOADS, *operations.STORES]
_CACHED_ACCESSES = [name for name in _ACCESSES if not name.endswith("io")]


class DataBlocks(Builder):
    """`portable` keeps to what QEMU has in common with a default Nios II/f."""

    def __init__(self, random, units, portable):
        super().__init__()
        self.random = random
        self._units = units
        self._portable = portable
        self._free = [*range(1, TIMER_POINTER), RA]
        self._recent = deque([0], maxlen=4)
        # Lines whose addresses differ in one bit, so that caches of every size see conflicts.
        seeds = [random.randrange(DATA, DATA + 0x7000, 32) for _ in range(2)]
        self._lines = [line ^ 1 << bit for line in seeds for bit in random.sample(range(5, 16), 4)]
        self._lines += [*seeds, *(line + 0x10000 for line in seeds)]
        assert max(self._lines) < RAM_BASE + RAM_BYTES
        self._last_address = seeds[0]
        self._weights = {
            self.arithmetic: 30,
            self.constant: 5,
            self.hazard: 20,
            self.access: 24,
            self.computed_access: 4,
            self.pointer_access: 4,
            self.cache_instruction: 5,
        }
        if not portable:
            self._weights |= {self.custom: 8, self.peripheral: 1}

    def chance(self, probability):
        return self.random.random() < probability

    def source(self):
        return self.random.choice(self._recent) if self.chance(0.75) else self.random.randrange(32)

    def destination(self, may_be_zero=True):
        again = [register for register in self._recent if register in self._free]
        register = self.random.choice(again if again and self.chance(0.2) else self._free)
        self._recent.append(0 if may_be_zero and self.chance(0.04) else register)
        return self._recent[-1]

    def value(self):
        return self.random.choice(EDGE_VALUES) if self.chance(0.4) else self.random.getrandbits(32)

    @contextlib.contextmanager
    def keeping(self, register):
        """Nothing that is generated meanwhile overwrites the register."""
        free = self._free
        self._free = [other for other in free if other != register]
        yield register
        self._free = free

    @contextlib.contextmanager
    def without(self, *blocks):
        weights = self._weights
        self._weights = {block: weight for block, weight in weights.items() if block not in blocks}
        yield
        self._weights = weights

    def some(self, count):
        for block in self.random.choices([*self._weights], [*self._weights.values()], k=count):
            block()

    def gap(self, register):
        """Puts 0 to 3 instructions between a register's producer and its consumer."""
        with self.keeping(register):
            for _ in range(self.random.choice((0, 0, 1, 2, 3))):
                self.arithmetic()

    def holding(self, value, register=None):
        """A register that has just got this value, often as a late result."""
        register = register or self.destination(may_be_zero=False)
        self.set(register, value)
        if self.chance(0.7):
            self._pass_on(register)
        self.gap(register)
        return register

    def _pass_on(self, register):
        """Writes a register again with the same value, from another part of the pipeline."""
        way = self.random.choice(["multiply", "shift", "load", *self._units])
        if way == "multiply":
            self.emit("muli", a=register, b=register, immediate=1)
        elif way == "shift":
            self.emit("roli", a=register, c=register)
        elif way == "load":
            io = self.random.choice(("", "", "io"))
            slot = {"a": DATA_POINTER, "immediate": -4 * self.random.randrange(1, 0x2000)}
            self.emit(f"stw{io}", b=register, **slot)
            self.emit(f"ldw{io}", b=register, **slot)
        elif not way.stateful and all(way.new_model()(0, 0, 1 << i) == 1 << i for i in range(32)):
            self.emit("custom", b=register, c=register, immediate=ALL_PORTS | way.first_opcode)

    def hazard(self):
        """Any kind of producer, then any kind of consumer, each kind as likely as the next."""
        kinds = ["add", "sra", "mul", *self._units]
        self._compute(self.random.choice([*kinds, "ldw", "rdctl"]), self.source(), self.source())
        register = self._recent[-1]
        self.gap(register)
        a, b = self.random.sample([register, self.source()], 2)
        self._compute(self.random.choice([*kinds, "stw", "bltu"]), a, b)

    def _compute(self, kind, a, b):
        cell = {"a": DATA_POINTER, "immediate": self._last_address - DATA_MIDDLE & 0x7FFC}
        if kind in self._units:
            opcode = self.random.choice(kind.opcode_range)
            self.emit("custom", a=a, b=b, c=self.destination(), immediate=ALL_PORTS | opcode)
        elif kind in ("ldw", "stw"):
            self.emit(kind, b=b if kind == "stw" else self.destination(), **cell)
        elif kind == "rdctl":
            self.read_control(IENABLE)
        elif kind == "bltu":
            self.emit(kind, a=a, b=b, immediate=4)
            self.arithmetic()
        else:
            self.emit(kind, a=a, b=b, c=self.destination())

    def arithmetic(self):
        a, b = self.source(), self.source()
        name = self.random.choice(
            [*operations.REGISTER_FORMS, *operations.IMMEDIATE_FORMS, *operations.SHIFT_FORMS]
            + ["add", "sub", "xor", "xori", "addi", "mul"] * 3  # these keep the values varied
            + ["nextpc"]
        )
        if name in operations.IMMEDIATE_FORMS:
            self.emit(name, a=a, b=self.destination(), immediate=self.value() & 0xFFFF)
        elif name in operations.SHIFT_FORMS:
            self.emit(name, a=a, c=self.destination(), immediate=self.value() & 31)
        elif name == "nextpc":
            self.emit(name, c=self.destination())
        else:
            self.emit(name, a=a, b=b, c=self.destination())

    def constant(self):
        self.set(self.destination(), self.value())

    def custom(self):
        opcodes = self.random.choice([range(256), *(unit.opcode_range for unit in self._units)])
        # With an operand from inside a unit, only the absence of a write is defined.
        ports = self.random.choice([ALL_PORTS] * 12 + [READ_A | READ_B, 0])
        a, b, immediate = self.source(), self.source(), ports | self.random.choice(opcodes)
        self.emit("custom", a=a, b=b, c=self.destination(), immediate=immediate)

    def _operand(self, width):
        """The base register and offset of a busy address; often the word that was used last."""
        if self.chance(0.6):
            self._last_address = self.random.choice(self._lines) + 4 * self.random.randrange(8)
        address = self._last_address + self.random.randrange(0, 4, width)
        if not self._portable and self.chance(0.15):
            address |= CACHE_BYPASS
        if address - DATA_MIDDLE < 0x8000 and self.chance(0.85):
            return {"a": DATA_POINTER, "immediate": address - DATA_MIDDLE}
        offset = operations.signed(self.value() & 0xFFFF, 16)
        return {"a": self.holding(address - offset), "immediate": offset}

    def _transfer(self, operand_for):
        name = self.random.choice(_ACCESSES if self.chance(0.4) else _CACHED_ACCESSES)
        operand = operand_for({**operations.LOADS, **operations.STORES}[name])
        data = self.source() if name in operations.STORES else self.destination()
        self.emit(name, b=data, **operand)

    def access(self):
        self._transfer(self._operand)

    def computed_access(self):
        source, pointer = self.source(), self.destination(may_be_zero=False)
        self.emit("andi", a=source, b=pointer, immediate=self.random.getrandbits(15) & ~3)
        self.emit("add", a=pointer, b=DATA_POINTER, c=pointer)
        self.gap(pointer)
        self._transfer(lambda width: {"a": pointer, "immediate": -width})

    def pointer_access(self):
        pointer = self.holding(self.random.choice(self._lines))
        self._transfer(lambda width: {"a": pointer, "immediate": width})

    def peripheral(self):
        offset = self.random.choice((0, 4, SYSTEM_ID.base - TIMER.base))
        self.emit("ldwio", a=TIMER_POINTER, b=self.destination(), immediate=offset)

    def cache_instruction(self):
        if self.chance(0.75):
            self.emit(self.random.choice(operations.DATA_CACHE_INSTRUCTIONS), **self._operand(1))
        elif self.chance(0.5):
            self.emit(self.random.choice(("flushp", "sync")))
        else:
            line = self.holding(self.here + 16) if self.chance(0.5) else self.source()
            self.emit(self.random.choice(("flushi", "initi")), a=line)

    def read_control(self, number):
        register = self.destination()
        self.emit("rdctl", c=register, immediate=number)
        if self._portable and number in (STATUS, ESTATUS, BSTATUS):
            self.emit("andi", a=register, b=register, immediate=PIE)
