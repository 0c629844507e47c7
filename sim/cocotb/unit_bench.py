"""Any custom-instruction unit against its catalog entry: ports, results and latency."""

import itertools
import random

from fantosoc.soc.unit import Unit
from harness import Dut, bench_test, expect, settings
from unit_driver import Call, Cpu, random_call, random_calls

UNIT: Unit = settings()
CLOCKED = UNIT.latency > 0

ONES = 0xFFFF_FFFF
CORNERS = (0, 1, ONES, 0x8000_0000, 0x7FFF_FFFF, 0x0000_FFFF, 0xFFFF_0000, 0x5555_5555, 0xAAAA_AAAA)

# Slow units get fewer random operands, to keep a run short.
RANDOM_CALLS = max(4 * UNIT.opcodes, 4000 // (1 if UNIT.stateful else 1 + 2 * UNIT.latency))


@bench_test()
async def corner_operands(dut: Dut) -> None:
    cpu = await Cpu.after_reset(dut, UNIT)
    for call in itertools.product(range(UNIT.opcodes), CORNERS, CORNERS):
        await cpu.execute(Call(*call))


@bench_test()
async def single_bits(dut: Dut) -> None:
    cpu = await Cpu.after_reset(dut, UNIT)
    for n, bit, other in itertools.product(range(UNIT.opcodes), range(32), (0, ONES)):
        await cpu.execute(Call(n, 1 << bit, other))
        await cpu.execute(Call(n, other, 1 << bit))


@bench_test()
async def random_operands(dut: Dut) -> None:
    cpu = await Cpu.after_reset(dut, UNIT)
    for call in random_calls(UNIT, RANDOM_CALLS):
        await cpu.execute(call)


@bench_test(skip=not CLOCKED)
async def quiet_between_instructions(dut: Dut) -> None:
    cpu = await Cpu.after_reset(dut, UNIT)
    await cpu.idle(cpu.patience)
    for call in random_calls(UNIT, RANDOM_CALLS // 8):
        await cpu.execute(call)
        await cpu.idle(random.randint(1, 3), clk_en=random.getrandbits(1) if UNIT.stateful else 1)
    await cpu.idle(cpu.patience)


# A unit that works between instructions may ignore clk_en.
@bench_test(skip=not CLOCKED or UNIT.stateful)
async def frozen_while_clk_en_is_low(dut: Dut) -> None:
    cpu = await Cpu.after_reset(dut, UNIT)
    for call in random_calls(UNIT, max(16, RANDOM_CALLS // 4)):
        await cpu.execute(call, freezing=True)


@bench_test(skip=not UNIT.stateful)
async def latency_ignores_operands(dut: Dut) -> None:
    cpu = Cpu(dut, UNIT)
    selectors = [call.n for call in random_calls(UNIT, RANDOM_CALLS // 4)]
    first_edges: dict[int, int] = {}
    for operands in (Call, lambda n: Call(n, ONES, ONES), random_call):
        await cpu.reset()
        for index, call in enumerate(map(operands, selectors)):
            await cpu.execute(call)
            edges = first_edges.setdefault(index, cpu.edges)
            expect(cpu.edges == edges, f"{call}: took {cpu.edges} edges, and {edges} with zeros")


@bench_test(skip=not CLOCKED)
async def reset_abandons_an_instruction(dut: Dut) -> None:
    cpu = await Cpu.after_reset(dut, UNIT)
    abandoned, following = random_calls(UNIT, 2)
    await cpu.pins.cycle(start=1, **cpu.inputs(abandoned))
    await cpu.reset()
    await cpu.idle(cpu.patience)
    await cpu.execute(following)
