"""One known answer, as the calls that it asks for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from fantosoc.catalog.function import Function, Operation, Values
from fantosoc.catalog.reference import Reference

LazyReference = Callable[[], Reference]  # most checks need none


@dataclass(frozen=True, repr=False)  # no repr, which keeps keys out of logs
class Check:
    direction: str  # the name of an operation
    inputs: Callable[[LazyReference], Values]  # a KEM's depend on how it draws its coins
    is_right: Callable[[Values], bool]  # of the outputs
    is_invalid: bool = False  # the call must refuse its input


def expecting(direction: str, inputs: Values, wanted: Values, is_invalid: bool = False) -> Check:
    return Check(direction, lambda reference: inputs, holding(wanted), is_invalid)


def holding(wanted: Values) -> Callable[[Values], bool]:
    """A file need not give every output."""
    return lambda outputs: all(outputs.get(name) == value for name, value in wanted.items())


class Unfit(Exception):
    """A sound case that is not for this function, such as one with another size of key."""


@dataclass(frozen=True, eq=False)
class Case:
    number: int  # from 1; Wycheproof's own
    function: Function
    mode: str = ""
    checks: Sequence[Check] = field(default=(), repr=False)
    line: int | None = None
    unfit: str = ""  # why it has no checks

    def __str__(self) -> str:
        return f"case {self.number}" + (f" (line {self.line})" if self.line else "")

    def checks_of(self, operation: Operation) -> list[Check]:
        if (self.function, self.mode) != (operation.function, operation.mode):
            return []
        return [check for check in self.checks if operation.serves(check.direction)]
