"""Issues instructions to a unit as a CPU does, and holds each result to the unit's model."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from fantosoc.soc.unit import Unit
from harness import Dut, Pins, expect

CONTROL_PORTS = ("clk", "clk_en", "reset", "start", "done")


class Call(NamedTuple):
    n: int
    dataa: int = 0
    datab: int = 0

    def __str__(self) -> str:
        return f"n={self.n}, dataa={self.dataa:#010x}, datab={self.datab:#010x}"


def random_call(n: int) -> Call:
    return Call(n, random.getrandbits(32), random.getrandbits(32))


def random_calls(unit: Unit, count: int) -> Iterator[Call]:
    """Every `n` equally often, in no fixed order."""
    selectors = [index % unit.opcodes for index in range(count)]
    random.shuffle(selectors)
    return map(random_call, selectors)


class Cpu:
    def __init__(self, dut: Dut, unit: Unit) -> None:
        self.pins = Pins(dut)
        self.patience = 2 * unit.latency + 64  # in clock edges
        self._unit = unit
        widths = {"dataa": 32, "datab": 32, "result": 32, "n": unit.selector_bits}
        widths |= dict.fromkeys(CONTROL_PORTS if unit.latency else (), 1)
        entry = f"opcodes = {unit.opcodes} and latency = {unit.latency}"
        for port, width in widths.items():
            if width:
                expect(hasattr(dut, port), f"there is no port `{port}`; {entry} call for one")
                found = len(getattr(dut, port))
                expect(found == width, f"`{port}` has {found} bits; {entry} call for {width}")
        if not unit.latency:
            expect(not hasattr(dut, "clk"), "the unit has a `clk`, but its latency is 0")

    @classmethod
    async def after_reset(cls, dut: Dut, unit: Unit) -> "Cpu":
        cpu = cls(dut, unit)
        await cpu.reset()
        return cpu

    async def reset(self) -> None:
        self._model = self._unit.new_model()
        if self._unit.latency:
            await self.pins.reset(clk_en=1, start=0, **self.inputs(Call(0)))

    def inputs(self, call: Call) -> dict[str, int]:
        operands = {"dataa": call.dataa, "datab": call.datab}
        return {"n": call.n, **operands} if self._unit.selector_bits else operands

    async def execute(self, call: Call, *, freezing: bool = False) -> int:
        """Returns the result, and leaves the number of clock edges before `done` in `edges`."""
        clocked = self._unit.latency > 0
        await self.pins.drive(**self.inputs(call), **({"start": 1, "clk_en": 1} if clocked else {}))
        self.edges = await self._wait_for_done(call, freezing) if clocked else 0
        got, expected = self.pins["result"], self._model(*call)
        if expected is not None:
            expect(got == expected, f"{call}: got {got:#010x}, expected {expected:#010x}")
        if clocked:
            await self.pins.edge()
        return got

    async def idle(self, cycles: int, clk_en: int = 1) -> None:
        """Other instructions' operands pass by meanwhile. A Nios II also lowers `clk_en`."""
        for call in random_calls(self._unit, cycles):
            await self.pins.drive(start=0, clk_en=clk_en, **self.inputs(call))
            expect(not self.pins["done"], "`done` is high with no instruction under way")
            await self.pins.edge()

    async def _wait_for_done(self, call: Call, freezing: bool) -> int:
        edges, latency = 0, self._unit.latency
        while not self.pins["done"]:
            expect(edges < self.patience, f"{call}: no `done` within {edges} edges of `start`")
            await self.pins.edge()
            edges += 1
            while freezing and random.getrandbits(1):
                await self.pins.cycle(clk_en=0, start=0)
            await self.pins.drive(clk_en=1, start=0)
        expect(
            edges <= latency if self._unit.stateful else edges == latency,
            f"{call}: `done` came {edges} edges after `start`; the manifest's latency is {latency}",
        )
        return edges
