"""The function under test, as every feature sees it. Each kind is a subclass of both classes."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from fantosoc.soc.protocol import Request

if TYPE_CHECKING:
    from fantosoc.catalog.impl import Impl
    from fantosoc.catalog.reference import Reference

Values = Mapping[str, bytes]  # by the names of the arguments


class Argument(NamedTuple):
    name: str
    size: int
    secret: bool
    direction: Literal["in", "out", "in place"] = "in"
    slack: int = 0  # further bytes that the call may use as it likes


class Forgery(NamedTuple):
    description: str
    inputs: Values


def flipped(inputs: Values, name: str, at: int, bit: int = 0) -> Values:
    """With one bit of one byte changed."""
    changed = bytearray(inputs[name])
    changed[at] ^= 1 << bit
    return {**inputs, name: bytes(changed)}


@dataclass(frozen=True)
class Function(ABC):
    name: str
    summary: str
    baseline: str  # the implementation that speed-ups are measured against
    directions: tuple[str, ...]  # the names of its operations

    usual_stack_bytes: ClassVar[int] = 4096

    def source_flags(self) -> list[str]:
        """Macros that its interface promises to an implementation."""
        return []

    @abstractmethod
    def operations(
        self, modes: Sequence[str], names: Sequence[str], ad_lengths: Sequence[int] = (0,)
    ) -> Sequence["Operation"]:
        """Those that the user's choices leave. An empty list chooses all."""


@dataclass(frozen=True)
class Operation(ABC):
    """One call that a function offers, such as CBC encryption. `str` gives its name in tables."""

    function: Function
    mode: str
    name: str

    # In sw/apps/runner/jobs/. A job's file there takes the place of the one of the same name.
    job_folder: ClassVar[str] = ""

    @abstractmethod
    def fields(self) -> dict[str, str]:
        """How rows name it."""

    def serves(self, direction: str) -> bool:
        """Whether it computes what a test vector asks of the operation with this name."""
        return direction == self.name

    def settings(self) -> dict[str, int]:
        """Further fields of its rows, which do not change the firmware."""
        return {}

    @property
    def has_message(self) -> bool:
        """Whether `--bytes` means anything to it."""
        return True

    @property
    def needs(self) -> set[str]:
        """The operations that a reference must offer, to make its inputs and its outputs."""
        return {self.name}

    @abstractmethod
    def usable_length(self, length: int) -> int:
        """The length of message that serves for `--bytes`. Raises BadInput if none does."""

    @abstractmethod
    def short_lengths(self) -> Sequence[int]:
        """Short and odd ones, where mistakes hide."""

    @abstractmethod
    def arguments(self, length: int) -> Sequence[Argument]:
        """For a message of this length."""

    @abstractmethod
    def reference(self, inputs: Values, warm_ups: int = 0) -> Values:
        """The outputs that the runner must give, after so many warm-up calls, from the model.

        Not every function has one: features ask `Lab.reference`.
        """

    @abstractmethod
    def entry_point(self, impl: "Impl") -> str:
        """The C function that does the work."""

    @abstractmethod
    def exports(self, impl: "Impl") -> Mapping[str, str]:
        """Each symbol that the stub needs, and what to tell a user whose code lacks it."""

    @abstractmethod
    def stub_macros(self, impl: "Impl") -> Mapping[str, object]:
        """What fits the runner's call stub to it."""

    @abstractmethod
    def request(self, inputs: Values) -> Request:
        """The inputs, as the stub takes them."""

    @abstractmethod
    def outputs(self, reply: bytes) -> Values:
        """The outputs, from the data that the stub gives back."""

    def in_pieces(self, inputs: Values, room: int, call: Callable[[Values], Values]) -> Values:
        """The outputs, from as many calls as a message buffer of `room` bytes requires."""
        return call(inputs)

    def random_inputs(self, length: int, source: random.Random) -> Values:
        read = (each for each in self.arguments(length) if each.direction != "out")
        return {each.name: source.randbytes(each.size) for each in read}

    def valid_inputs(self, length: int, source: random.Random, reference: "Reference") -> Values:
        """Random ones that the call accepts. `Reference.inputs` is the way to ask."""
        return self.random_inputs(length, source)

    def trial_inputs(self, source: random.Random, reference: "Reference") -> list[Values]:
        """Valid ones of the short lengths, for `check`."""
        return [self.valid_inputs(length, source, reference) for length in self.short_lengths()]

    def forgeries(self, inputs: Values) -> list[Forgery]:
        """Valid inputs as an attacker would change them; none if that means nothing."""
        return []

    def trial_forgeries(self, inputs: Values) -> list[Forgery]:
        """The longer list that `check` tries."""
        return self.forgeries(inputs)

    def accepts(self, outputs: Values) -> bool:
        """Whether these outputs of a forgery are wrong, whatever the reference says."""
        return False

    def check_room(self, sent: bytes, room: int, subject: str) -> None:  # noqa: B027
        """Raises DoesNotFit if a timed call needs more of the runner's buffer than `sent` takes."""

    def trespass(self, sent: bytes, reply: bytes) -> str:
        """What the call wrote that it must not, in words; empty if nothing."""
        return ""
