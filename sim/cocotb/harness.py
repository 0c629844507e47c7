"""What every bench shares: declaring tests, settings from the runner, and stepping a clock."""

import functools
import json
import pickle
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import cocotb
from cocotb.triggers import Timer

from fantosoc.hdl.testbench import FAILURES_FILE, FINDINGS_FILE, SETTINGS_FILE

Dut = Any  # cocotb finds a design's signals at run time
Test = Callable[[Dut], Awaitable[None]]


def settings() -> Any:
    """The object given to `run_testbench`."""
    return pickle.loads(Path(SETTINGS_FILE).read_bytes())


def record(findings: object) -> None:
    """What `run_testbench` returns as its report's `findings`."""
    Path(FINDINGS_FILE).write_bytes(json.dumps(findings).encode())


def bench_test(*, skip: bool = False) -> Callable[[Test], object]:
    """Like `cocotb.test`, but keeps the reason for a failure, which cocotb's record leaves out."""

    def declare(test: Test) -> object:
        @functools.wraps(test)
        async def recorded(dut: Dut) -> None:
            try:
                await test(dut)
            except Exception as error:
                reason = str(error) if isinstance(error, AssertionError) else repr(error)
                with open(FAILURES_FILE, "a") as failures:
                    print(f"{test.__name__}: {reason}", file=failures)
                raise

        return cocotb.test(skip=skip)(recorded)

    return declare


def expect(holds: bool, problem: str) -> None:
    """An assertion whose message reaches the user as written, even under `python -O`."""
    if not holds:
        raise AssertionError(problem)


class Pins:
    """Drives a design one cycle at a time: `drive`, look at the outputs, then `edge`."""

    def __init__(self, dut: Dut) -> None:
        self._dut = dut

    def __getitem__(self, name: str) -> int:
        value = getattr(self._dut, name).value
        expect(value.is_resolvable, f"`{name}` is {value}: some of its bits are undefined")
        return int(value)

    async def drive(self, **inputs: int) -> None:
        """Sets inputs, which then keep their values, and lets the logic settle."""
        for name, value in inputs.items():
            getattr(self._dut, name).value = value
        await Timer(1, "ns")

    async def edge(self) -> None:
        await self.drive(clk=1)
        self._dut.clk.value = 0  # takes effect with the next `drive`

    async def cycle(self, **inputs: int) -> None:
        await self.drive(**inputs)
        await self.edge()

    async def reset(self, **idle_inputs: int) -> None:
        await self.cycle(clk=0, reset=1, **idle_inputs)
        await self.drive(reset=0)
