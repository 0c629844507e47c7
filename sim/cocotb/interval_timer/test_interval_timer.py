"""Tests the interval timer, with its default period."""

from harness import Dut, bench_test
from register_bus import RegisterBus

STATUS, CONTROL, PERIOD_LOW, PERIOD_HIGH, SNAPSHOT_LOW, SNAPSHOT_HIGH = range(6)
TO, RUN = 1, 2
ITO, CONT, START, STOP = 1, 2, 4, 8


async def timer_with_period(dut: Dut, period: int) -> RegisterBus:
    bus = await RegisterBus.after_reset(dut)
    await bus.write(PERIOD_LOW, period & 0xFFFF)
    await bus.write(PERIOD_HIGH, period >> 16)
    await bus.idle(2)
    await bus.write(STATUS)
    return bus


async def snapshot(bus: RegisterBus, trigger: int = SNAPSHOT_LOW) -> int:
    await bus.write(trigger)
    return await bus.read(SNAPSHOT_HIGH) << 16 | await bus.read(SNAPSHOT_LOW)


async def cycles_until_irq(bus: RegisterBus) -> int:
    cycles = 0
    while not bus.pins["irq"]:
        assert cycles < 1000, "no interrupt"
        await bus.idle()
        cycles += 1
    return cycles


@bench_test()
async def is_stopped_at_one_millisecond_after_reset(dut: Dut) -> None:
    bus = await RegisterBus.after_reset(dut)
    await bus.idle(5)
    assert [await bus.read(address) for address in range(8)] == [0, 0, 49_999, 0, 0, 0, 0, 0]
    assert await snapshot(bus) == 49_999
    assert not bus.pins["irq"]


@bench_test()
async def one_shot_times_out_after_period_plus_one_and_stops(dut: Dut) -> None:
    for period in (1, 20):
        bus = await timer_with_period(dut, period)
        await bus.write(CONTROL, START | ITO)
        assert await cycles_until_irq(bus) == period + 1
        await bus.idle(3)
        assert await bus.read(STATUS) == TO
        assert await snapshot(bus) == period


@bench_test()
async def loading_zero_times_out_once_even_while_stopped(dut: Dut) -> None:
    bus = await RegisterBus.after_reset(dut)
    await bus.write(PERIOD_LOW, 0)
    await bus.idle(2)
    assert await bus.read(STATUS) == TO
    await bus.write(STATUS)
    await bus.idle(2)
    assert await bus.read(STATUS) == 0
    await bus.write(CONTROL, START | ITO)
    assert await cycles_until_irq(bus) == 1


@bench_test()
async def continuous_mode_repeats_without_drift(dut: Dut) -> None:
    bus = await timer_with_period(dut, 12)
    await bus.write(CONTROL, START | CONT | ITO)
    assert await cycles_until_irq(bus) == 13
    for any_value in (0, TO, 0xFFFF):
        assert await bus.read(STATUS) == TO | RUN
        await bus.write(STATUS, any_value)
        assert 2 + await cycles_until_irq(bus) == 13


@bench_test()
async def interrupt_needs_its_enable(dut: Dut) -> None:
    bus = await timer_with_period(dut, 3)
    await bus.write(CONTROL, START)
    await bus.idle(10)
    assert await bus.read(STATUS) == TO
    assert not bus.pins["irq"]
    await bus.write(CONTROL, ITO)
    assert bus.pins["irq"]


@bench_test()
async def control_reads_back_and_start_wins_over_stop(dut: Dut) -> None:
    for running in (False, True):
        for control in range(16):
            bus = await RegisterBus.after_reset(dut)
            await bus.write(CONTROL, START if running else 0)
            await bus.write(CONTROL, 0xFFFF_FFF0 | control)
            runs = control & START or (running and not control & STOP)
            assert await bus.read(CONTROL) == control
            assert await bus.read(STATUS) == (RUN if runs else 0)


@bench_test()
async def stop_keeps_a_count_that_borrows_across_halves(dut: Dut) -> None:
    bus = await timer_with_period(dut, 0x8003_0002)
    for expected, trigger in ((0x8002_FFF8, SNAPSHOT_LOW), (0x8002_FFEE, SNAPSHOT_HIGH)):
        await bus.write(CONTROL, START)
        await bus.idle(9)
        await bus.write(CONTROL, STOP)
        await bus.idle(4)
        assert await snapshot(bus, trigger) == expected


@bench_test()
async def writing_the_period_reloads_and_stops(dut: Dut) -> None:
    bus = await timer_with_period(dut, 500)
    for register, period in ((PERIOD_LOW, 0x0000_1234), (PERIOD_HIGH, 0x1234_1234)):
        await bus.write(CONTROL, START | CONT)
        await bus.idle(7)
        await bus.write(register, 0xFFFF_1234)
        assert await bus.read(STATUS) == 0
        assert await bus.read(register) == 0x1234
        assert await snapshot(bus) == period
