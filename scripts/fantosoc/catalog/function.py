"""The function under test, as every feature sees it. Each kind is a subclass of both classes."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fantosoc.soc.protocol import Request

Values = Mapping[str, bytes]  # by the names of the arguments


class Argument(NamedTuple):
    name: str
    size: int
    secret: bool
    direction: Literal["in", "out", "in place"] = "in"


@dataclass(frozen=True)
class Function(ABC):
    name: str
    summary: str
    baseline: str  # the implementation that speed-ups are measured against

    @abstractmethod
    def operations(self, modes: Sequence[str], names: Sequence[str]) -> Sequence["Operation"]:
        """Those that the user's choices leave. An empty list chooses all."""


@dataclass(frozen=True)
class Operation(ABC):
    """One call that a function offers, such as CBC encryption. `str` gives its name in tables."""

    function: Function
    mode: str
    name: str

    @abstractmethod
    def fields(self) -> dict[str, str]:
        """How rows name it."""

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
        """The outputs that the runner must give, after so many warm-up calls."""

    @abstractmethod
    def entry_point(self, prefix: str) -> str:
        """The C function that does the work, in the implementation with this prefix."""

    @abstractmethod
    def exports(self, prefix: str) -> Mapping[str, str]:
        """Each symbol that the stub needs, and what to tell a user whose code lacks it."""

    @abstractmethod
    def stub_macros(self, prefix: str) -> Mapping[str, object]:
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
