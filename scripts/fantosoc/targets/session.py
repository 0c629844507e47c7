"""Talks to the runner firmware, over any console."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fantosoc.catalog.function import Values
from fantosoc.catalog.variant import Variant
from fantosoc.errors import CheckFailed, DoesNotFit, ProgramFault
from fantosoc.firmware.elf import Elf
from fantosoc.firmware.runner import Runner
from fantosoc.soc import protocol
from fantosoc.soc.protocol import Request
from fantosoc.soc.unit import Unit
from fantosoc.targets import faults
from fantosoc.targets.base import Console

# Far above the slowest honest implementation at -O0; beyond it, a call counts as stuck.
_BASE_CYCLES = 20_000_000
_CYCLES_PER_BYTE_AND_SHARE_PAIR = 20_000
_SOFTWARE_RNG_FACTOR = 20
_LATENCY_ALLOWED_FOR = 4


class Reply(NamedTuple):
    data: bytes
    cycles: int


class Dialogue:
    """With any runner. `heard` collects the firmware's lines."""

    def __init__(
        self,
        console: Console,
        elf: Elf,
        name: str,
        known_units: Sequence[Unit] = (),
        heard: list[protocol.Line] | None = None,
    ) -> None:
        self.console, self._elf, self._name = console, elf, name
        self._known_units, self._heard = known_units, heard
        self._splitter = protocol.Splitter()
        self._lines: deque[protocol.Line] = deque()
        ready = self._expect("ready")
        self.system_id = int(ready.fields["system_id"], 16)
        self.capacity = int(ready.fields["capacity"])

    def ask(self, request: Request, **echoed: str | int) -> Reply:
        """`echoed` are the fields by which the right firmware names itself."""
        if len(request.data) > self.capacity:
            room = f"a message of at most {self.capacity:,} bytes"
            raise DoesNotFit(f"{self._name} has room for {room}")
        self.console.send(request.encode())
        result = self._expect("result").fields
        if any(result.get(name) != str(value) for name, value in echoed.items()):
            raise ProgramFault(f"the firmware that answered is not {self._name}")
        return Reply(bytes.fromhex(result["data"]), int(result["cycles"]))

    def log_only_the_fastest(self) -> None:
        """Of repeated calls, so that a log holds the same count as the row."""
        if self._heard:
            results = [line for line in self._heard if line.kind == "result"]
            self._heard[:] = [line for line in self._heard if line.kind != "result"]
            self._heard.append(min(results, key=lambda line: int(line.fields["cycles"])))

    def _expect(self, kind: str) -> protocol.Line:
        try:
            line = self._next_line()
            if line.kind == "fault":
                raise faults.from_line(line, self._elf, self._known_units)
            if line.kind != kind:
                raise ProgramFault(f"the firmware answered {line.kind!r} in place of {kind!r}")
        except ProgramFault as fault:
            raise ProgramFault(f"{self._name}: {fault}") from fault
        return line

    def _next_line(self) -> protocol.Line:
        while not self._lines:
            chunk = self.console.receive()
            if not chunk:
                raise ProgramFault("the firmware waits for input and has not answered")
            for item in self._splitter.feed(chunk):
                if isinstance(item, protocol.Line):
                    self._lines.append(item)
                    if self._heard is not None:
                        self._heard.append(item)
                elif item.startswith(protocol.PREFIX):
                    raise ProgramFault("a line from the firmware arrived damaged")
        return self._lines.popleft()


class Session(Dialogue):
    """With the runner of one variant."""

    def __init__(
        self,
        console: Console,
        runner: Runner,
        known_units: Sequence[Unit],
        heard: list[protocol.Line] | None = None,
    ) -> None:
        self.runner, self.variant = runner, runner.variant
        super().__init__(console, runner.elf, str(runner.variant), known_units, heard)

    def exchange(self, request: Request, more_bytes: int = 0) -> Reply:
        """`more_bytes` is what the job will process besides the data, and is given time for."""
        per_byte = _CYCLES_PER_BYTE_AND_SHARE_PAIR * self.variant.impl.shares**2
        per_byte *= _SOFTWARE_RNG_FACTOR if self.variant.impl.rng == "drbg" else 1
        work = len(request.data) * (1 + request.warm_ups) + more_bytes
        slowdown = 1 + self.variant.system.memory.latency // _LATENCY_ALLOWED_FOR
        self.console.allow((_BASE_CYCLES + per_byte * work) * slowdown)
        return self.ask(request, **self.variant.firmware_fields())

    def compute(self, inputs: Values) -> Values:
        """The outputs for a message of any length."""
        operation = self.variant.operation

        def call(piece: Values) -> Values:
            return operation.outputs(self.exchange(operation.request(piece)).data)

        return operation.in_pieces(inputs, self.capacity, call)

    def checked_count(self, inputs: Values, warm_ups: int, seed: bytes) -> int:
        """The cycles of a call whose outputs were right."""
        operation = self.variant.operation
        reply = self.exchange(replace(operation.request(inputs), warm_ups=warm_ups, seed=seed))
        if operation.outputs(reply.data) != operation.reference(inputs, warm_ups):
            raise wrong_output(self.variant)
        if reply.cycles == 0:
            raise CheckFailed(
                f"{self.variant} was counted at zero cycles: the counter did not run."
            )
        self.log_only_the_fastest()
        return reply.cycles


def wrong_output(variant: Variant) -> CheckFailed:
    folder = variant.impl.folder
    advice = f" `fantosoc check` on {folder} shows an example." if folder else ""
    return CheckFailed(f"{variant} gave an output that differs from the Python model's.{advice}")
