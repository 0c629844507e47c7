"""Talks to the runner firmware, over any console."""

import contextlib
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fantosoc.catalog.variant import Variant
from fantosoc.errors import CheckFailed, DoesNotFit, ProgramFault, ToolFailed
from fantosoc.firmware.elf import Elf
from fantosoc.firmware.runner import BATCH_JOB, MESSAGE_SYMBOL, Runner
from fantosoc.functions.call import Values
from fantosoc.functions.cases import Forgery
from fantosoc.functions.frame import Frame
from fantosoc.functions.reference import Reference
from fantosoc.soc import protocol
from fantosoc.soc.protocol import Request
from fantosoc.targets import faults
from fantosoc.targets.base import Console, OpenRam
from fantosoc.units.unit import Unit

# Far above the slowest honest implementation at -O0; beyond it, a call counts as stuck.
_BASE_CYCLES = 20_000_000
_ANY_CALL_CYCLES = 400_000_000  # of one with no message, such as making a key pair
_CYCLES_PER_BYTE_AND_SHARE_PAIR = 20_000
_SOFTWARE_RNG_FACTOR = 20
_LATENCY_ALLOWED_FOR = 4
_MAX_BATCH_BYTES = 16_384  # of frames at once, so that progress shows


class Reply(NamedTuple):
    data: bytes
    cycles: int
    stack_bytes: int | None = None  # that the call used, if the job looked


class Dialogue:
    """Exchanges lines with any runner. `heard` collects the firmware's lines."""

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
        """Send one request. `echoed` are the fields by which the right firmware names itself."""
        if len(request.data) > self.capacity:
            room = f"a message of at most {self.capacity:,} bytes"
            raise DoesNotFit(f"{self._name} has room for {room}; raise --ram.")
        # Hex over a simulated console would take about as many cycles as the calls.
        ram = self.console if isinstance(self.console, OpenRam) else None
        if ram:
            ram.write_ram(self._elf.symbols[MESSAGE_SYMBOL], request.data)
        self.console.send(request.encode(in_ram=ram is not None))
        result = self._expect("result").fields
        if any(result.get(name) != str(value) for name, value in echoed.items()):
            raise ToolFailed(f"the firmware that answered is not {self._name}")
        if ram:
            data = ram.read_ram(self._elf.symbols[MESSAGE_SYMBOL], int(result["in_ram"]))
        else:
            data = bytes.fromhex(result["data"])
        stack_bytes = int(result["stack_bytes"]) if "stack_bytes" in result else None
        return Reply(data, int(result["cycles"]), stack_bytes)

    @contextlib.contextmanager
    def unlogged(self) -> Iterator[None]:
        """Keep out of the log the calls that are no measurement, which `compare` must not find."""
        start = len(self._heard or ())
        try:
            yield
        finally:
            self.forget_results(start)

    def forget_results(self, start: int = 0) -> None:
        if self._heard:
            self._heard[start:] = [line for line in self._heard[start:] if line.kind != "result"]

    def log_only_the_fastest(self) -> None:
        """Keep one of several repeated calls, so that a log holds the same count as the row."""
        if self._heard:
            results = [line for line in self._heard if line.kind == "result"]
            self.forget_results()
            self._heard.append(min(results, key=lambda line: int(line.fields["cycles"])))

    def _expect(self, kind: str) -> protocol.Line:
        try:
            line = self._next_line()
            if line.kind == "fault":
                raise faults.from_line(line, self._elf, self._known_units)
            if line.kind != kind:
                problem = ToolFailed if line.kind == "damaged" else ProgramFault
                raise problem(f"the firmware answered {line.kind!r} in place of {kind!r}")
        except (ProgramFault, ToolFailed) as fault:
            raise type(fault)(f"{self._name}: {fault}") from fault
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
                    raise ToolFailed("a line from the firmware arrived damaged")
        return self._lines.popleft()


class Session(Dialogue):
    """Exchanges requests and replies with the runner of one variant."""

    def __init__(
        self,
        console: Console,
        runner: Runner,
        known_units: Sequence[Unit],
        heard: list[protocol.Line] | None = None,
    ) -> None:
        self.runner, self.variant = runner, runner.variant
        super().__init__(console, runner.elf, str(runner.variant), known_units, heard)

    def exchange(self, request: Request, calls: int = 1) -> Reply:
        """Send one request, and allow its job the time for so many calls."""
        per_byte = _CYCLES_PER_BYTE_AND_SHARE_PAIR * self.variant.impl.shares**2
        per_byte *= _SOFTWARE_RNG_FACTOR if self.variant.impl.rng == "drbg" else 1
        work = len(request.data) * (1 + request.warm_ups)
        base = _BASE_CYCLES if self.variant.operation.has_message else _ANY_CALL_CYCLES
        base = self.variant.operation.max_cycles or base
        slowdown = 1 + self.variant.system.memory.latency // _LATENCY_ALLOWED_FOR
        self.console.allow((base * calls + per_byte * work) * slowdown)
        try:
            return self.ask(request, **self.variant.firmware_fields())
        except ProgramFault as fault:
            if self.variant.impl.folder and "stack overflow" in str(fault):
                room = self.variant.stack_bytes
                fault.args = (f"{fault}\nOr raise `stack_bytes` in the [[impl]], now {room:,}.",)
            raise

    def call(
        self, inputs: Values, warm_ups: int = 0, seed: bytes | None = None
    ) -> tuple[Values, Reply]:
        """Make one call, and return all that it wrote."""
        frame = self.variant.operation.frame(inputs)
        sent = frame.pack(inputs)
        # Through its warm-ups, the runner keeps a copy of each in-place argument.
        kept = sum(arg.size for arg in frame.arguments if arg.direction == "in place" and warm_ups)
        if warm_ups and frame.size + kept > self.capacity:
            flag = "--bytes or " if self.variant.operation.has_message else ""
            raise DoesNotFit(
                f"{self.variant} needs {frame.size + kept:,} bytes for its arguments, and has "
                f"room for {self.capacity:,}. Raise --ram, or lower {flag}`stack_bytes`."
            )
        request = Request(sent, warm_ups, settings=(frame.size,))
        reply = self.exchange(request if seed is None else replace(request, seed=seed))
        after = sent[: len(sent) - len(reply.data)] + reply.data  # a pinned call answers in part
        return checked_writes(self.variant, frame, sent, after), reply

    def compute(self, inputs: Values) -> Values:
        """Return the outputs, for a message of any length if the function can take it in pieces."""
        operation = self.variant.operation
        return operation.in_pieces(
            inputs, self.capacity, lambda piece: operation.outputs(self.call(piece)[0])
        )

    def compute_all(self, calls: Sequence[Values]) -> Iterator[Values | None]:
        """Yield the outputs of each call, unlogged; None for one that is too large for the RAM."""
        for batch in self._batches(calls):
            outputs: list[Values | None] = [None]
            with self.unlogged(), contextlib.suppress(DoesNotFit):
                outputs = self._compute_batch(batch) if batch[1:] else [self.compute(batch[0][0])]
            yield from outputs

    def _batches(self, calls: Sequence[Values]) -> Iterator[list[tuple[Values, Frame]]]:
        room = min(self.capacity, _MAX_BATCH_BYTES) if self.runner.job == BATCH_JOB else 0
        batch: list[tuple[Values, Frame]] = []
        step = 0
        for inputs in calls:
            frame = self.variant.operation.frame(inputs)
            if batch and max(step, frame.size) * (len(batch) + 1) > room:
                yield batch
                batch, step = [], 0
            batch.append((inputs, frame))
            step = max(step, frame.size)
        if batch:
            yield batch

    def _compute_batch(self, batch: Sequence[tuple[Values, Frame]]) -> list[Values | None]:
        step, sent = max(frame.size for _, frame in batch), [f.pack(i) for i, f in batch]
        request = Request(b"".join(frame.ljust(step, b"\0") for frame in sent), settings=(step,))
        reply = self.exchange(request, len(batch)).data
        return [
            self.variant.operation.outputs(
                checked_writes(self.variant, frame, sent[n], reply[n * step : (n + 1) * step])
            )
            for n, (_, frame) in enumerate(batch)
        ]

    def checked_call(
        self, reference: Reference, inputs: Values, warm_ups: int, seed: bytes
    ) -> Reply:
        """Make a timed call, and return it only if its outputs were right."""
        written, reply = self.call(inputs, warm_ups, seed)
        if self.variant.operation.outputs(written) != reference.outputs(inputs, warm_ups):
            raise wrong_output(self.variant, reference)
        if reply.cycles == 0:
            raise CheckFailed(
                f"{self.variant} was counted at zero cycles: the counter did not run."
            )
        self.log_only_the_fastest()
        return reply

    def check_forgeries(self, reference: Reference, forgeries: Sequence[Forgery]) -> None:
        with self.unlogged():
            for forgery in forgeries:
                if self.variant.operation.accepts(outputs := self.compute(forgery.inputs)):
                    raise CheckFailed(f"{self.variant} accepted {forgery.description}.")
                if outputs != reference.outputs(forgery.inputs):
                    raise CheckFailed(
                        f"{self.variant} and {reference.description} give different outputs for "
                        f"{forgery.description}."
                    )


def checked_writes(variant: Variant, frame: Frame, before: bytes, after: bytes) -> Values:
    """Return what a call wrote into its frame. Raise if it wrote out of bounds."""
    if write := frame.out_of_bounds_write(before, after):
        raise CheckFailed(f"{variant} {variant.operation.describe(write)}.")
    return frame.written(after)


def wrong_output(variant: Variant, reference: Reference | None = None) -> CheckFailed:
    folder, source = variant.impl.folder, (reference or Reference).description
    advice = f" `fantosoc check` on {folder} shows an example." if folder else ""
    return CheckFailed(f"{variant} gave an output that differs from {source}'s.{advice}")
