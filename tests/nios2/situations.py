"""Counts the situations that a random program has really met."""

from collections import Counter, deque

from fantosoc.soc.memory_map import CACHE_BYPASS
from nios2.model import operations
from nios2.model.encoding import decode

_READERS_OF_B = ("store", "branch", "custom", "multicycle")
_KINDS = {
    **dict.fromkeys([*operations.REGISTER_FORMS, *operations.IMMEDIATE_FORMS], "alu"),
    **dict.fromkeys([*operations.SHIFT_FORMS, "sll", "srl", "sra", "rol", "ror"], "shift"),
    **dict.fromkeys(["mul", "muli"], "multiply"),
    **dict.fromkeys(operations.LOADS, "load"),
    **dict.fromkeys(operations.STORES, "store"),
    **dict.fromkeys(operations.BRANCHES, "branch"),
    **dict.fromkeys(["jmp", "callr", "ret"], "jump"),
}


def _kind(instruction):
    if instruction.name == "custom" and instruction.immediate & 0xFF == 128:
        return "multicycle"
    return _KINDS.get(instruction.name, instruction.name)


class Situations(Counter):
    """A hazard's key is (producer, consumer, operand, distance); other keys are words."""

    def __init__(self):
        super().__init__()
        self._earlier = deque(maxlen=4)

    def note(self, cpu, record):
        """Called before the model runs the instruction."""
        instruction = decode(record.instruction)
        if record.trapped:
            kind = "interrupt" if cpu.irq_lines else "exception"
            self.update([kind, f"{kind} at {_kind(instruction)}"])
            self[instruction.name] += kind == "exception"
            self._earlier.clear()
            return
        self[instruction.name] += 1
        self._note_hazards(instruction)
        if record.loads or record.stores:
            self._note_access(cpu, record, instruction.name)
        elif instruction.name in operations.DATA_CACHE_INSTRUCTIONS:
            address = cpu.registers[instruction.a] + operations.signed(instruction.immediate, 16)
            line = cpu.cache.occupant(address)
            if line and line.dirty:
                tag = (
                    "same"
                    if cpu.cache.holds(address & operations.WORD & ~CACHE_BYPASS)
                    else "other"
                )
                self[f"{instruction.name} on a dirty line, {tag} tag"] += 1
        self._earlier.appendleft((instruction, record))

    def _note_hazards(self, instruction):
        kind = _kind(instruction)
        uses_b = instruction.name in operations.REGISTER_FORMS or kind in _READERS_OF_B
        operands = {"a": instruction.a, "b": instruction.b if uses_b else 0}
        for operand, register in operands.items():
            for distance, (producer, record) in enumerate(self._earlier, 1):
                if register and record.written_register == register:
                    self[_kind(producer), kind, operand, distance] += 1
                    break

    def _note_access(self, cpu, record, name):
        address = record.address & ~CACHE_BYPASS
        if not cpu.bus.holds(address):
            return
        line = cpu.cache.occupant(address)
        if name.endswith("io") or record.address & CACHE_BYPASS:
            self["io" if name.endswith("io") else "bit 31"] += 1
            self["bypass of a dirty line"] += cpu.cache.holds(address) and line.dirty
        elif line and not cpu.cache.holds(address):
            self["dirty victim" if line.dirty else "clean victim"] += 1
        self["changed code"] += record.stores and 0 < address - record.pc < 64
        previous = self._earlier[0][1] if self._earlier else record
        if record.loads and previous.stores and previous.address // 4 == record.address // 4:
            self["load straight after a store"] += 1
