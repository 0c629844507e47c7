"""What every `[[function]]` shares: a C call whose arguments lie in one frame.

Its stub is sw/apps/runner/function_call.h.
"""

import functools
import random
import struct
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from fantosoc.catalog.frame import Frame
from fantosoc.catalog.function import Argument, Function, Operation, Values
from fantosoc.errors import BadInput, DoesNotFit
from fantosoc.soc.protocol import Request
from fantosoc.support.user_python import ModelReference

if TYPE_CHECKING:
    from fantosoc.catalog.impl import Impl
    from fantosoc.catalog.reference import Reference

RETURN, COINS, DRAWS = "return", "coins", "draws"
DRAWS_NOTED = 15  # runs of equal requests to `randombytes` that the stub notes, after the total
_DRAWS = struct.Struct(f"<{1 + 2 * DRAWS_NOTED}I")
C_TYPES = {1: "uint8_t", 2: "uint16_t", 4: "uint32_t", 8: "uint64_t"}


class Parameter(NamedTuple):
    """One parameter of the C function, and the stub's expression for it."""

    c_type: str
    expression: str  # in which `{}` stands for the number of the argument
    argument: str = ""


def pointer(argument: str) -> Parameter:
    return Parameter("void *", "ARGUMENT({})", argument)


def size_of(argument: str, c_type: str = "unsigned long long") -> Parameter:
    return Parameter(c_type, "ARGUMENT_BYTES({})", argument)


NULL = Parameter("void *", "NULL")


class Draws(NamedTuple):
    """What one call asked of `randombytes`."""

    total: int
    sizes: list[int]  # of its first requests


@dataclass(frozen=True)
class CFunction(Function):
    model: ModelReference | None
    reference_impl: str  # the name of the implementation that the others must match, if any
    vectors: tuple[Path, ...]
    random_bytes: int  # the size of `coins`, which `randombytes` hands out before any mask

    usual_stack_bytes: ClassVar = 8192

    @abstractmethod
    def operation(self, name: str, ad_bytes: int = 0) -> "CallOperation": ...

    def operations(
        self, modes: Sequence[str], names: Sequence[str], ad_lengths: Sequence[int] = (0,)
    ) -> list["CallOperation"]:
        chosen = [name for name in names or self.directions if name in self.directions]
        found = (self.operation(name, length) for name in chosen for length in ad_lengths)
        return [] if modes else list(dict.fromkeys(found))


@dataclass(frozen=True)
class CallOperation(Operation):
    function: CFunction

    job_folder: ClassVar = "function"

    @abstractmethod
    def own_arguments(self, length: int) -> list[Argument]:
        """Those that the parameters refer to."""

    @abstractmethod
    def parameters(self) -> Sequence[Parameter]: ...

    @abstractmethod
    def modelled(self, model: ModelReference, inputs: Values) -> Values:
        """The outputs, from a Python model."""

    @property
    def returns(self) -> tuple[str, int]:
        """The C type, and its size."""
        return "int", 4

    @property
    def takes_coins(self) -> bool:
        return self.function.random_bytes > 0

    def message_expression(self) -> Parameter | None:
        """The length of the message, for the stub; None if there is no message."""
        return None

    @property
    def has_message(self) -> bool:
        return self.message_expression() is not None

    def __str__(self) -> str:
        return self.name

    def fields(self) -> dict[str, str]:
        return {"function": self.function.name, "operation": self.name}

    def usable_length(self, length: int) -> int:
        return length if self.has_message else 0

    def short_lengths(self) -> list[int]:
        return [1, 0, 7, 8, 15, 16, 17, 33, 64, 137] if self.has_message else [0] * 3

    def arguments(self, length: int) -> list[Argument]:
        found = self.own_arguments(length)
        if self.takes_coins:
            found.append(Argument(COINS, self.function.random_bytes, secret=True))
            found.append(Argument(DRAWS, _DRAWS.size, secret=False, direction="out"))
        if size := self.returns[1]:
            found.append(Argument(RETURN, size, secret=False, direction="out"))
        return found

    def message_length(self, inputs: Values) -> int:
        return 0

    def frame(self, inputs: Values) -> Frame:
        """Where each argument lies for a call with these inputs, and its true size."""
        return Frame(
            [
                each if each.direction == "out" else each._replace(size=len(inputs[each.name]))
                for each in self.arguments(self.message_length(inputs))
            ]
        )

    def frame_of(self, content: bytes) -> Frame:
        """The same, from a packed frame."""
        usual = self.arguments(0)
        sizes = Frame.sizes_in(content, len(usual))
        return Frame([each._replace(size=size) for each, size in zip(usual, sizes, strict=True)])

    def request(self, inputs: Values) -> Request:
        return Request(data=self.frame(inputs).pack(inputs))

    def outputs(self, reply: bytes) -> Values:
        written = self.frame_of(reply).written(reply)
        written.pop(DRAWS, None)
        return self.meaningful(written)

    def meaningful(self, written: dict[str, bytes]) -> Values:
        """Leaves out what the interface does not define, such as the output of a failed call."""
        return written

    def draws(self, reply: bytes) -> Draws:
        total, *runs = _DRAWS.unpack(self.frame_of(reply).written(reply)[DRAWS])
        pairs = zip(runs[::2], runs[1::2], strict=True)
        return Draws(total, [size for size, count in pairs for _ in range(count)])

    def check_room(self, sent: bytes, room: int, subject: str) -> None:
        """The runner also keeps a copy of each in-place argument."""
        copied = (it.size for it in self.frame_of(sent).arguments if it.direction == "in place")
        if (needed := len(sent) + sum(copied)) > room:
            advice = "--bytes or `stack_bytes`" if self.has_message else "`stack_bytes`"
            raise DoesNotFit(
                f"{subject} needs {needed:,} bytes for its arguments, and has room for {room:,}. "
                f"Lower {advice}."
            )

    def trespass(self, sent: bytes, reply: bytes) -> str:
        return self.frame_of(sent).trespass(sent, reply)

    def reference(self, inputs: Values, warm_ups: int = 0) -> Values:
        """Every call starts from the same frame, so warm-ups change nothing."""
        return _modelled(self, tuple(inputs.items()))

    def valid_inputs(self, length: int, source: random.Random, reference: "Reference") -> Values:
        return reference.with_enough_coins(self, self.random_inputs(length, source), source)

    def sibling(self, name: str) -> "CallOperation":
        return replace(self, name=name)

    def _in_c(self, parameter: Parameter) -> str:
        names = [each.name for each in self.arguments(0)]
        return parameter.expression.format(parameter.argument and names.index(parameter.argument))

    def stub_macros(self, impl: "Impl") -> Mapping[str, object]:
        arguments, parameters = self.arguments(0), self.parameters()
        numbers = {each.name: number for number, each in enumerate(arguments)}
        in_place = (f"X({numbers[it.name]})" for it in arguments if it.direction == "in place")
        message = self.message_expression()
        return {
            "FUNCTION_SYMBOL": f'"{self.entry_point(impl)}"',
            "FUNCTION_RETURNS": self.returns[0],
            "FUNCTION_PARAMETERS": ",".join(each.c_type for each in parameters) or "void",
            "FUNCTION_PASSES": ",".join(map(self._in_c, parameters)),
            "FUNCTION_ARGUMENTS": len(arguments),
            "FUNCTION_IN_PLACE(X)": " ".join(in_place),
            "FUNCTION_MESSAGE_BYTES": self._in_c(message) if message else 0,
            **{
                f"FUNCTION_{name.upper()}": numbers[name]
                for name in (RETURN, COINS, DRAWS, "ad")
                if name in numbers and (name != "ad" or "ad_bytes" in self.settings())
            },
            **({"FUNCTION_DRAWS_NOTED": DRAWS_NOTED} if self.takes_coins else {}),
        }


@functools.lru_cache(maxsize=32)  # every implementation gets the same inputs
def _modelled(operation: CallOperation, inputs: tuple[tuple[str, bytes], ...]) -> Values:
    assert operation.function.model, "Lab.reference knows the other kinds of reference"
    return operation.modelled(operation.function.model, dict(inputs))


def model_bytes(model: ModelReference, what: str, value: object, size: int | None = None) -> bytes:
    """A result of a model, checked."""
    if not isinstance(value, bytes | bytearray) or size not in (None, len(value)):
        amount = "bytes" if size is None else f"{size:,} bytes"
        raise BadInput(f"{model}: the model must give {what} as {amount}.")
    return bytes(value)
