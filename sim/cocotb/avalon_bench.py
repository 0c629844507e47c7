"""Holds a memory-mapped unit to Avalon's rules, and to its model. It plays the CPU and the RAM."""

import inspect
import itertools
import random
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from fantosoc.hdl.testbench import CORNERS, Observations
from fantosoc.units.unit import Unit
from harness import Dut, Pins, bench_test, expect, record, settings

UNIT: Unit
WORDS: int
UNIT, WORDS = settings()

TRANSFERS, REPEATED_TRANSFERS = 2000, 200
CYCLE_BUDGET = 30_000  # that Python drives in the longest run
INTERRUPT_DELAY = 2  # the cycles that `irq` may lag behind a transfer
BYTE_ENABLES = (0b1111, 0b1111, 0b0011, 0b1100, 1, 2, 4, 8)
MISUSE = "If no program would do that, raise `busy_time`, or give the model a method `transfers`"
RULES = (  # by their bits in the wrapper's `broken_rules`
    "`readdatavalid` is high with no read pending. It must come once for each read, a cycle or "
    "more after that was accepted",
    f"its master changed or dropped a transfer while `waitrequest` was high. {MISUSE}",
    f"its master reads and writes at once. {MISUSE}",
)


class NoAnswer(AssertionError):
    """Says that a transfer outlasted the unit's `latency`."""


class Transfer(NamedTuple):
    word: int
    value: int | None = None  # None for a read
    byteenable: int = 0b1111

    def __str__(self) -> str:
        if self.value is None:
            return f"the read of word {self.word}"
        lanes = "" if self.byteenable == 0b1111 else f", with byteenable {self.byteenable:04b}"
        return f"the write of {self.value:#010x} to word {self.word}{lanes}"


class Ram(dict[int, int]):
    """Holds the bytes that were written, by address. The others have values of their own."""

    def __missing__(self, address: int) -> int:
        return (address * 0x9E37_79B1 >> 19) % 256


class Bus:
    def __init__(self, dut: Dut, is_noisy: bool) -> None:
        self.pins, self.ram, self.cycles = Pins(dut), Ram(), 0
        self.history: list[Transfer] = []
        self._is_noisy, self._stalls = is_noisy, random.Random(0)

    def expect(self, holds: bool, problem: str) -> None:
        if not holds:
            recent = "; ".join(map(str, self.history[-4:])) or "reset"
            expect(False, f"{problem}.\n    Last came {recent}")

    async def reset(self) -> None:
        quiet = ("read", "write", "address", "writedata", "byteenable", "ram_readdata")
        await self.pins.cycle(reset=1, ram_waitrequest=1, **dict.fromkeys(quiet, 0))
        await self.pins.reset()

    async def _settle(self, **inputs: int) -> bool:
        """Drive a cycle up to its edge, and return whether the unit's master is at work."""
        pins, self.cycles = self.pins, self.cycles + 1
        await pins.drive(**inputs)
        if asks := bool(pins["ram_read"] or pins["ram_write"]):
            address, waits = pins["ram_address"], self._stalls.getrandbits(1)
            word = int.from_bytes([self.ram[address + lane] for lane in range(4)], "little")
            await pins.drive(ram_waitrequest=waits, ram_readdata=word ^ waits * 0xFFFF_FFFF)
            for lane, byte in enumerate(pins["ram_writedata"].to_bytes(4, "little")):
                if pins["ram_write"] and not waits and pins["ram_byteenable"] >> lane & 1:
                    self.ram[address + lane] = byte
        if broken := pins["broken_rules"]:
            self.expect(False, RULES[broken.bit_length() - 1])
        return asks

    async def idle(self, cycles: int) -> None:
        """Let address and data wander, as they do while the CPU talks to something else."""
        while cycles > 0:
            noise = {"address": WORDS, "writedata": 1 << 32, "byteenable": 16}
            noise = {
                name: random.randrange(n) if self._is_noisy else 0 for name, n in noise.items()
            }
            if await self._settle(read=0, write=0, **noise) or cycles <= 4:
                await self.pins.edge()
                cycles -= 1
            else:
                cycles -= await self.pins.skip(cycles, "broken_rules", "ram_read", "ram_write")

    async def perform(self, transfer: Transfer) -> int | None:
        self.history.append(transfer)
        word, value, byteenable = transfer
        stale = random.getrandbits(32) if self._is_noisy else 0
        data = stale if value is None else value
        inputs = {"address": word, "byteenable": byteenable, "writedata": data}
        for _ in range(UNIT.latency + 1):
            await self._settle(read=value is None, write=value is not None, **inputs)
            waits, result = self.pins["waitrequest"], self.pins["readdata"]
            await self.pins.edge()
            if not waits:
                return result if value is None else None
        raise NoAnswer(
            f"{transfer} did not end within {UNIT.latency:,} cycles, for `waitrequest` or for want "
            f"of `readdatavalid`. If it takes longer, raise `latency`. {MISUSE}"
        )


def new_model() -> Any:
    if not UNIT.model:
        return None
    model: Any = UNIT.new_model()
    model.ram = Ram()
    return model


def takes_bytes(model: Any) -> bool:
    return not model or "byteenable" in inspect.signature(model.write).parameters


def transfers_for(model: Any, source: random.Random) -> Iterator[Transfer]:
    """Yield the model's own sequences, or else random transfers that often meet again."""
    while hasattr(model, "transfers"):
        own = [Transfer(*item) for item in itertools.islice(model.transfers(source), TRANSFERS)]
        expect(bool(own), "the model's `transfers` gives none")
        yield from own
    few = [*range(min(WORDS, 48)), *source.choices(range(WORDS), k=WORDS // 64 and 16)]
    lanes = BYTE_ENABLES if takes_bytes(model) else BYTE_ENABLES[:1]
    while True:
        values = (source.choice(CORNERS), source.getrandbits(source.choice((3, 8, 32, 32))))
        write = Transfer(source.choice(few), source.choice(values), source.choice(lanes))
        yield source.choice((write, Transfer(write.word)))


def predict(model: Any, transfer: Transfer) -> int | None:
    assert UNIT.model
    with UNIT.model.blamed():
        if transfer.value is None:
            wanted: int | None = model.read(transfer.word)
            return wanted
        model.write(*transfer[: 3 if takes_bytes(model) else 2])
        return None


async def results_of(bus: Bus, transfers: Iterable[Transfer]) -> list[int | None]:
    results, pauses = [], random.Random(0)
    await bus.reset()
    for transfer in transfers:
        if bus.cycles > CYCLE_BUDGET // 8:
            break
        results.append(await bus.perform(transfer))
        await bus.idle(pauses.randrange(4))
    return results


async def compare_with_model(dut: Dut) -> tuple[int, int]:
    """Return how many results were compared, and how many transfers were left out."""
    bus, model, compared = Bus(dut, is_noisy=True), new_model(), 0
    await bus.reset()
    for transfer in itertools.islice(
        transfers_for(model, random.Random(random.random())), TRANSFERS
    ):
        if bus.cycles > CYCLE_BUDGET:
            break
        got, pause = await bus.perform(transfer), random.choice((0, 0, 1, INTERRUPT_DELAY, 4))
        await bus.idle(UNIT.slave.busy_time + pause)
        if not model:
            continue
        if (wanted := predict(model, transfer)) is not None:
            bus.expect(got == wanted, f"{transfer} gave {got:#010x}; expected {wanted:#010x}")
            compared += 1
        if getattr(model, "irq", None) is not None and pause >= INTERRUPT_DELAY:
            level = bus.pins["irq"]
            bus.expect(level == model.irq, f"the interrupt is {level}; expected {model.irq:d}")
        for address in sorted({address for address, _ in bus.ram.items() ^ model.ram.items()}):
            own, other = bus.ram[address], model.ram[address]
            problem = f"the RAM holds {own:#04x} at {address:#x}; expected {other:#04x}"
            bus.expect(own == other, f"{problem}. If the unit needs longer, raise `busy_time`")
    return compared, TRANSFERS - len(bus.history)


async def compare_with_quiet_bus(dut: Dut) -> list[str]:
    """Run the same transfers with and without noise between them. Return any warning."""
    source = random.Random(random.random())
    transfers = list(itertools.islice(transfers_for(new_model(), source), REPEATED_TRANSFERS))
    # The first run fills any memory that a reset leaves alone.
    runs = [await results_of(Bus(dut, is_noisy=run == 3), transfers) for run in range(4)]
    if runs[1] != runs[2]:
        return ["a reset does not restore it, so it was not compared on a quiet and a busy bus"]
    for transfer, quiet, noisy in zip(transfers, *runs[2:], strict=False):
        expect(
            quiet == noisy,
            f"{transfer} gave {quiet or 0:#010x}, but {noisy or 0:#010x} when the bus carried "
            "other traffic before it. Act only while `write` or `read` is high, and check "
            "`read_wait_time` and `read_latency`",
        )
    return []


@bench_test()
async def transfers(dut: Dut) -> None:
    try:
        compared, left_out = await compare_with_model(dut)
        overdue, warnings = [], await compare_with_quiet_bus(dut)
    except NoAnswer as silence:
        if UNIT.model:  # without one, it may rightly wait, as for data in an empty FIFO
            raise
        compared, left_out, overdue, warnings = 0, 0, [str(silence)], []
    inputs = UNIT.model.dependencies() if UNIT.model else []
    record(Observations(compared, overdue, left_out, warnings, inputs))
