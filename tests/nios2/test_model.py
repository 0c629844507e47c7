"""The parts of the model that QEMU lacks: the data cache, units and interrupts."""

import pytest

from fantosoc.errors import ProgramFault
from fantosoc.models import units
from fantosoc.soc.memory_map import CACHE_BYPASS, RAM_BASE
from nios2.model.cpu import ESTATUS, EXCEPTION, IENABLE, PIE, STATUS, Cause, Cpu
from nios2.model.encoding import EA, READ_A, READ_B, WRITE_C, encode
from nios2.model.memory import Bus, DataCache

CACHE_BYTES = 512
CELL = RAM_BASE + 0x400
RIVAL = CELL + CACHE_BYTES  # the same index, another tag


def machine(cache_bytes=CACHE_BYTES, units=()):
    return Cpu(DataCache(Bus(RAM_BASE, bytes(0x1000)), cache_bytes), units)


def run(cpu, name, a=0, b=0, **fields):
    """One instruction with its operands in r1 and r2. Gives the value written."""
    cpu.registers[1:3] = a, b
    cpu.bus.write(cpu.pc, encode(name, a=1, b=2, **fields).to_bytes(4, "little"))
    return cpu.step().written_value


def test_a_store_reaches_the_ram_only_when_its_line_is_evicted():
    cpu = machine()
    run(cpu, "stw", CELL, 7)
    run(cpu, "ldw", CELL + CACHE_BYTES // 2)
    assert [run(cpu, "ldwio", CELL), run(cpu, "ldw", CELL | CACHE_BYPASS)] == [0, 0]
    assert run(cpu, "ldw", CELL) == 7
    run(cpu, "ldw", RIVAL)
    assert run(cpu, "ldwio", CELL) == 7


def test_a_bypassed_store_leaves_the_cached_copy_stale():
    cpu = machine()
    run(cpu, "ldw", CELL)
    run(cpu, "stwio", CELL, 7)
    assert run(cpu, "ldw", CELL) == 0
    run(cpu, "flushd", CELL)
    assert run(cpu, "ldw", CELL) == 7


@pytest.mark.parametrize("alias", [0, CACHE_BYPASS])
@pytest.mark.parametrize(
    ("name", "address", "in_ram", "through_cache"),
    [
        ("flushd", RIVAL, 7, 7),
        ("flushda", CELL, 7, 7),
        ("flushda", RIVAL, 0, 7),
        ("initd", RIVAL, 0, 0),
        ("initda", CELL, 0, 0),
        ("initda", RIVAL, 0, 7),
    ],
)
def test_cache_instructions_on_a_dirty_line(name, address, in_ram, through_cache, alias):
    cpu = machine()
    run(cpu, "stw", CELL, 7)
    run(cpu, name, address | alias)
    assert (run(cpu, "ldwio", CELL), run(cpu, "ldw", CELL)) == (in_ram, through_cache)


def test_without_a_cache_nothing_is_stale_or_lost():
    cpu = machine(cache_bytes=0)
    run(cpu, "stw", CELL, 7)
    run(cpu, "initd", CELL)
    assert run(cpu, "ldwio", CELL) == 7


def test_custom_instructions_follow_the_units_models(lab):
    cpu = machine(units=lab.units)
    ports = READ_A | READ_B | WRITE_C
    assert run(cpu, "custom", 5, 9, c=3, immediate=ports | 9) == units.lbox(1, 5, 9) != 0
    run(cpu, "custom", 1, 1, c=3, immediate=READ_A | READ_B | 9)
    assert cpu.registers[3] == units.lbox(1, 5, 9)
    run(cpu, "custom", 5, 9, c=3, immediate=ports | 200)
    assert cpu.registers[3] == 0


def test_an_interrupt_needs_both_enables_and_replaces_the_instruction():
    cpu = machine()
    cpu.irq_lines = 2
    for status, enabled in ((0, 2), (PIE, 1)):
        cpu.control[STATUS], cpu.control[IENABLE] = status, enabled
        assert run(cpu, "addi", immediate=5) == 5
    run(cpu, "wrctl", 2, immediate=IENABLE)
    interrupted = cpu.pc
    run(cpu, "stwio", CELL, 7)
    assert (cpu.pc, cpu.registers[EA]) == (RAM_BASE + 0x20, interrupted + 4)
    assert (cpu.control[STATUS], cpu.control[ESTATUS]) == (0, PIE)
    assert cpu.control[EXCEPTION] == Cause.INTERRUPT << 2
    assert run(cpu, "ldwio", CELL) == 0


@pytest.mark.parametrize(("address", "complaint"), [(CELL + 2, "misaligned"), (0, "mapped")])
def test_undefined_accesses_are_reported(address, complaint):
    with pytest.raises(ProgramFault, match=complaint):
        run(machine(), "ldw", address)
