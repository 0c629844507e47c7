"""Any C function, as its manifest describes it argument by argument."""

import inspect
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from fantosoc.catalog.c_function import (
    C_TYPES,
    COINS,
    DRAWS,
    RETURN,
    CallOperation,
    CFunction,
    Parameter,
    model_bytes,
    pointer,
    size_of,
)
from fantosoc.catalog.function import Argument, Values
from fantosoc.errors import BadInput, unknown_name
from fantosoc.support import files
from fantosoc.support.table import Table
from fantosoc.support.user_python import ModelReference

if TYPE_CHECKING:
    from fantosoc.catalog.impl import Impl
    from fantosoc.catalog.reference import Reference

CALL = "call"
RETURN_BYTES = {"void": 0, "int": 4, "bool": 1} | {name: size for size, name in C_TYPES.items()}


class Memory(NamedTuple):
    """An argument that lies in the frame."""

    argument: Argument
    is_message: bool = False  # its size is that of --bytes
    by_value: bool = False  # the function takes it as an integer


class Constant(NamedTuple):
    name: str
    value: int | None  # None for the length of the message
    c_type: str


@dataclass(frozen=True)
class PlainFunction(CFunction):
    symbol: str
    args: tuple[Memory | Constant, ...]
    returns: str
    inputs: Path | ModelReference | None  # a file of cases, or the Python that makes them

    def operation(self, name: str, ad_bytes: int = 0) -> "PlainCall":
        return PlainCall(self, "", name)

    @property
    def memory(self) -> list[Memory]:
        return [each for each in self.args if isinstance(each, Memory)]

    def read(self, case: Table, name: str, key: str = "") -> bytes:
        """An argument's value in a case: hex, or an integer if C takes or returns it as one."""
        if name == COINS:
            return case.hex(COINS)
        if name == RETURN:
            return case.integer_bytes(RETURN, RETURN_BYTES[self.returns])
        (found,) = (each for each in self.memory if each.argument.name == name)
        if found.by_value:
            return case.integer_bytes(name, found.argument.size)
        return case.hex(key or name, None if found.is_message else found.argument.size)

    def read_case(self, case: Table, names: Sequence[str]) -> dict[str, bytes]:
        """Those of these inputs that the case gives."""
        values = {name: self.read(case, name) for name in names if name in case}
        self.check_lengths(case, values)
        return values

    def check_lengths(self, case: Table, values: Values) -> None:
        """Every argument whose size is that of the message must have the same."""
        names = [it.argument.name for it in self.memory if it.is_message]
        given = [name for name in names if name in values]
        for name in given[1:]:
            case.hex(name, len(values[given[0]]))

    @cached_property
    def cases(self) -> list[dict[str, bytes]]:
        """Of the file that `inputs` names."""
        if not isinstance(self.inputs, Path):
            return []
        names = [it.name for it in self.operation(CALL).arguments(0) if it.direction != "out"]
        listed = Table.cases_of_json(files.read_text(self.inputs), str(self.inputs))
        return [
            self.read_case(Table(values, f"{self.inputs}, case {number}", names), names)
            for number, values in enumerate(listed, 1)
        ]


def _as_bytes(model: ModelReference, argument: Argument, value: object) -> bytes:
    if isinstance(value, int) and argument.size in C_TYPES:
        return (value % (1 << 8 * argument.size)).to_bytes(argument.size, "little")
    return model_bytes(model, f"`{argument.name}`", value, argument.size)


def _call_by_signature(function: Any, given: Mapping[str, object]) -> object:
    """By name if it names only arguments, so that it may leave some out; otherwise in order."""
    names = list(inspect.signature(function).parameters)
    if set(names) <= set(given):
        return function(*(given[name] for name in names))
    return function(*given.values())


@dataclass(frozen=True)
class PlainCall(CallOperation):
    function: PlainFunction

    @property
    def returns(self) -> tuple[str, int]:
        return self.function.returns, RETURN_BYTES[self.function.returns]

    @property
    def _messages(self) -> list[Argument]:
        return [each.argument for each in self.function.memory if each.is_message]

    def own_arguments(self, length: int) -> list[Argument]:
        return [
            each.argument._replace(size=length) if each.is_message else each.argument
            for each in self.function.memory
        ]

    def message_expression(self) -> Parameter | None:
        return size_of(self._messages[0].name) if self._messages else None

    def message_length(self, inputs: Values) -> int:
        return next((len(inputs[it.name]) for it in self._messages if it.name in inputs), 0)

    def _parameter(self, each: Memory | Constant) -> Parameter:
        if isinstance(each, Constant):
            if each.value is None:
                return size_of(self._messages[0].name, each.c_type)
            return Parameter(each.c_type, f"({each.c_type}){each.value % 2**64:#x}ull")
        if each.by_value:
            c_type = C_TYPES[each.argument.size]
            return Parameter(c_type, f"ARGUMENT_VALUE({{}},{c_type})", each.argument.name)
        return pointer(each.argument.name)

    def parameters(self) -> list[Parameter]:
        return list(map(self._parameter, self.function.args))

    def entry_point(self, impl: "Impl") -> str:
        return impl.prefix + self.function.symbol

    def exports(self, impl: "Impl") -> dict[str, str]:
        advice = (
            "correct `symbol` or `sources` in the manifest, and make sure that it is not static"
        )
        return {self.entry_point(impl): advice}

    def trespass(self, sent: bytes, reply: bytes) -> str:
        found = super().trespass(sent, reply)
        advice = "mark it `in_place = true`" if "its input" in found else "correct its size"
        return found and f"{found}; if that is meant, {advice} in the manifest"

    def _made(self, maker: ModelReference, length: int, source: random.Random) -> Values:
        with maker.blamed():
            made = _call_by_signature(maker.loaded, {"random": source, "length": length})
        if not isinstance(made, Mapping):
            raise BadInput(f"{maker}: `{maker.attribute}` must return a dictionary of inputs.")
        read = {each.name: each for each in self.arguments(length) if each.direction != "out"}
        for name in made.keys() - read.keys():
            raise BadInput(f"{maker}: {unknown_name('input', str(name), read)}")
        return {name: _as_bytes(maker, read[name], value) for name, value in made.items()}

    def random_inputs(self, length: int, source: random.Random) -> Values:
        """What `inputs` gives, and random bytes for the rest."""
        given: Values = {}
        if isinstance(self.function.inputs, ModelReference):
            given = self._made(self.function.inputs, length, source)
        elif cases := self._cases_of(length):
            given = source.choice(cases)
        return {**super().random_inputs(length, source), **given}

    def _length_of(self, case: Values) -> int | None:
        return self.message_length(case) if any(it.name in case for it in self._messages) else None

    def _cases_of(self, length: int) -> list[dict[str, bytes]]:
        return [case for case in self.function.cases if self._length_of(case) in (None, length)]

    def usable_length(self, length: int) -> int:
        """If its cases fix the message, the longest that is no longer; or else the shortest."""
        if not self.function.cases or self._cases_of(length):
            return super().usable_length(length)
        lengths = self.short_lengths()
        return max((each for each in lengths if each <= length), default=min(lengths))

    def short_lengths(self) -> list[int]:
        lengths = [self._length_of(case) for case in self.function.cases]
        return [length for length in lengths if length is not None] or super().short_lengths()

    def trial_inputs(self, source: random.Random, reference: "Reference") -> list[Values]:
        found = super().trial_inputs(source, reference)
        for case in self.function.cases:
            length = self._length_of(case)
            rest = super().random_inputs(
                self.short_lengths()[0] if length is None else length, source
            )
            found.append({**rest, **case})
        return found

    def modelled(self, model: ModelReference, inputs: Values) -> Values:
        length = self.message_length(inputs)
        given: dict[str, object] = {}
        for each in self.function.args:
            if isinstance(each, Constant):
                given[each.name] = length if each.value is None else each.value
            elif (value := inputs.get(each.argument.name)) is not None:
                given[each.argument.name] = (
                    int.from_bytes(value, "little") if each.by_value else value
                )
        given |= {COINS: inputs[COINS]} if self.takes_coins else {}
        function = model.loaded if model.attribute else model.function(self.function.symbol)
        with model.blamed():
            result = _call_by_signature(function, given)
        wanted = [it for it in self.arguments(length) if it.direction != "in" and it.name != DRAWS]
        names = [each.name for each in wanted]
        if not isinstance(result, Mapping):
            values = result if isinstance(result, tuple) else (result,)
            result = dict(zip(names, values, strict=True)) if len(values) == len(names) else {}
        if set(result) != set(names):
            raise BadInput(f"{model}: the model must return {', '.join(names)}, in that order.")
        return {each.name: _as_bytes(model, each, result[each.name]) for each in wanted}
