"""Asks the runner firmware for cipher calls, over any console."""

import secrets
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from fantosoc.soc.unit import Unit
from fantosoc.errors import DoesNotFit, ProgramFault
from fantosoc.firmware.programs import Runner
from fantosoc.models.modes import next_iv
from fantosoc.targets import faults
from fantosoc.soc import protocol
from fantosoc.targets.base import Console

# Far above the slowest honest implementation at -O0; beyond it, a call counts as stuck.
_BASE_CYCLES = 20_000_000
_CYCLES_PER_BYTE_AND_SHARE_PAIR = 20_000
_SOFTWARE_RNG_FACTOR = 20
SEED_BYTES = 48


@dataclass(frozen=True)
class Call:
    key: bytes
    iv: bytes
    data: bytes
    tweak: bytes = b""
    warm_ups: int = 0
    seed: bytes = field(default_factory=lambda: secrets.token_bytes(SEED_BYTES))  # of the masks

    def __repr__(self) -> str:
        return f"Call({len(self.data)} bytes)"  # keeps the key out of logs


@dataclass(frozen=True)
class Reply:
    data: bytes
    cycles: int


def request_line(call: Call) -> bytes:
    fields = {
        "warm_ups": bytes([call.warm_ups]),
        "key": call.key,
        "tweak": call.tweak,
        "iv": call.iv,
        "seed": call.seed,
        "data": call.data,
    }
    return protocol.Line("call", {name: value.hex() for name, value in fields.items()}).encode()


class Session:
    def __init__(
        self,
        console: Console,
        runner: Runner,
        known_units: Sequence[Unit],
        heard: list[protocol.Line] | None = None,
    ) -> None:
        """`heard` collects the firmware's lines."""
        self._heard = heard
        self.runner = runner
        self.console = console
        self._known_units = known_units
        self._splitter = protocol.Splitter()
        self._lines: deque[protocol.Line] = deque()
        ready = self._expect("ready")
        self.system_id = int(ready.fields["system_id"], 16)
        self.capacity = int(ready.fields["capacity"])

    def call(self, call: Call, more_bytes: int = 0) -> Reply:
        """`more_bytes` is what the job will process besides the data, and is given time for."""
        variant = self.runner.variant
        if len(call.data) > self.capacity:
            raise DoesNotFit(f"{variant} has room for a message of at most {self.capacity:,} bytes")
        per_byte = _CYCLES_PER_BYTE_AND_SHARE_PAIR * variant.impl.shares**2
        per_byte *= _SOFTWARE_RNG_FACTOR if variant.impl.rng == "drbg" else 1
        work = len(call.data) * (1 + call.warm_ups) + more_bytes
        self.console.allow(_BASE_CYCLES + per_byte * work)
        self.console.send(request_line(call))
        result = self._expect("result").fields
        if any(result.get(name) != str(value) for name, value in variant.firmware_fields().items()):
            raise ProgramFault(f"the firmware that answered is not {variant}")
        return Reply(bytes.fromhex(result["data"]), int(result["cycles"]))

    def crypt(self, key: bytes, iv: bytes, data: bytes, tweak: bytes = b"") -> bytes:
        """A message of any length, in as many calls as the RAM requires."""
        variant = self.runner.variant
        block_bytes = variant.cipher.block_bytes
        step = max(1, self.capacity // block_bytes) * block_bytes
        parts = []
        for start in range(0, max(1, len(data)), step):
            chunk = data[start : start + step]
            parts.append(self.call(Call(key, iv, chunk, tweak)).data)
            iv = next_iv(variant.mode, variant.direction, iv, chunk, parts[-1])
        return b"".join(parts)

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
                raise faults.from_line(line, self.runner.elf, self._known_units)
            if line.kind != kind:
                raise ProgramFault(f"the firmware answered {line.kind!r} in place of {kind!r}")
        except ProgramFault as fault:
            raise ProgramFault(f"{self.runner.variant}: {fault}") from fault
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
