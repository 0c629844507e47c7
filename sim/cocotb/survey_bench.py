"""Records what a clocked unit does with given instructions. `hdl/survey.py` judges it."""

from fantosoc.hdl.survey import Drive
from fantosoc.hdl.testbench import Habits
from harness import Dut, bench_test, record, settings
from unit_driver import Call, Cpu

UNIT, RUNS = settings()
EDGES_PER_RUN = 20_000


async def _results_at_each_edge(cpu: Cpu, call: Call) -> list[int]:
    results = []
    for edge in range(UNIT.latency + 1):
        await cpu.pins.drive(**cpu.inputs(call), start=edge == 0, clk_en=1)
        results.append(cpu.pins["result"])
        await cpu.pins.edge()
    await cpu.idle(1)
    return results


async def _run(dut: Dut, drive: Drive, calls: list[Call]) -> list[object]:
    cpu = await Cpu.after_reset(dut, UNIT, Habits(paced=drive is not Drive.EAGER))
    seen: list[object] = []
    edges = 0
    for index, call in enumerate(calls):
        if drive is Drive.WATCHED:
            seen.append(await _results_at_each_edge(cpu, call))
            continue
        result = await cpu.issue(call)
        seen.append(None if result is None else (result, cpu.edges))
        if (edges := edges + cpu.edges) > EDGES_PER_RUN:
            break
        if result is None:
            await cpu.reset()
        elif drive is Drive.EAGER and index % 4 == 0:
            await cpu.idle(1 + index % 3)
    return seen


@bench_test()
async def survey(dut: Dut) -> None:
    record([await _run(dut, drive, [Call(*it) for it in calls]) for drive, calls in RUNS])
