"""Traces a description: it runs once on `Word`s, and each operator adds a gate to a circuit."""

import ast
import contextlib
import contextvars
import functools
import itertools
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import CodeType, FrameType
from typing import NoReturn, ParamSpec, TypeVar

from fantosoc.errors import BadInput
from fantosoc.masking.circuit import Box, Builder, Op, Place
from fantosoc.support import files

Item = TypeVar("Item")
Arguments = ParamSpec("Arguments")


def _read_lines(file: str) -> list[bytes]:
    """Read a description as UTF-8, in which Python counts columns. It may have no file."""
    try:
        return files.read_text(file).encode().split(b"\n")
    except BadInput:
        return []


def _current_expression(frame: FrameType, source: list[bytes]) -> Place:
    """Find the expression in a description that is making a gate."""
    code = frame.f_code
    first, last, start, end = next(itertools.islice(code.co_positions(), frame.f_lasti // 2, None))
    lines = source[(first or 1) - 1 : last]
    if lines:
        lines[-1] = lines[-1][:end]
        lines[0] = lines[0][start:]
    text = " ".join(files.decode_text(b" ".join(lines)).split())
    place = Place(code.co_filename, frame.f_lineno, text)
    with contextlib.suppress(SyntaxError):
        match ast.parse(text).body:
            case [ast.Expr(ast.BinOp(left, _, right)) | ast.AugAssign(left, _, right)]:
                return place._replace(operands=(ast.unparse(left), ast.unparse(right)))
    return place


class Tracer(Builder):
    def __init__(self, name: str, width: int) -> None:
        super().__init__(name, width)
        self.in_rounds = False
        self._source_lines = functools.cache(_read_lines)
        self._places: dict[tuple[int, int], tuple[Place, CodeType]] = {}

    def here(self) -> Place:
        """Locate the innermost caller outside this file."""
        frame = sys._getframe(1)
        while frame.f_globals is globals() and frame.f_back:
            frame = frame.f_back
        # A code object is slow to hash. The entry holds it, so its identity is not reused.
        code = frame.f_code
        if (key := (id(code), frame.f_lasti)) not in self._places:
            source = self._source_lines(code.co_filename)
            self._places[key] = (_current_expression(frame, source), code)
        return self._places[key][0]

    def values(self, words: Iterable[object], what: str) -> list[int]:
        values = []
        for word in words:
            if not isinstance(word, Word) or word.tracer is not self:
                raise TypeError(f"{what} must hold only words, and has a {type(word).__name__}")
            values.append(word.value)
        return values


TRACER: contextvars.ContextVar[Tracer] = contextvars.ContextVar("tracer")


class Word:
    """A word is secret. Python's integers are public: as constants they are never shared."""

    __slots__ = ("tracer", "value")

    def __init__(self, tracer: Tracer, value: int) -> None:
        self.tracer, self.value = tracer, value

    def _logic(self, operator: str, other: "Word | int") -> "Word":
        tracer = self.tracer
        if isinstance(other, int):
            return Word(tracer, tracer.with_constant(operator, self.value, other, tracer.here()))
        if not isinstance(other, Word) or other.tracer is not tracer:
            raise TypeError(f"{operator} takes an integer, or a word of the same description")
        return Word(tracer, tracer.combine(operator, self.value, other.value, tracer.here()))

    def _shift(self, operator: str, distance: int) -> "Word":
        if not isinstance(distance, int):
            raise TypeError("the amount of a shift or rotation must be a public integer")
        tracer = self.tracer
        distance = distance % tracer.circuit.width if operator in ("<<<", ">>>") else distance
        return Word(tracer, tracer.shift(operator, self.value, distance, tracer.here()))

    def __xor__(self, other: "Word | int") -> "Word":
        return self._logic("^", other)

    def __and__(self, other: "Word | int") -> "Word":
        return self._logic("&", other)

    def __or__(self, other: "Word | int") -> "Word":
        return self._logic("|", other)

    __rxor__, __rand__, __ror__ = __xor__, __and__, __or__

    def __invert__(self) -> "Word":
        return self._logic("^", -1)

    def __lshift__(self, distance: int) -> "Word":
        return self._shift("<<", distance)

    def __rshift__(self, distance: int) -> "Word":
        return self._shift(">>", distance)

    def rotl(self, distance: int) -> "Word":
        """Rotate toward the most significant bit."""
        return self._shift("<<<", distance)

    def rotr(self, distance: int) -> "Word":
        return self._shift(">>>", distance)

    def permute(self, targets: Sequence[int]) -> "Word":
        """Move bit i to bit `targets[i]`. It costs a shift and a mask for each distance."""
        width = self.tracer.circuit.width
        if sorted(targets) != list(range(width)):
            raise ValueError(f"`permute` takes each of 0 to {width - 1} once")
        masks: dict[int, int] = defaultdict(int)
        for source, target in enumerate(targets):
            masks[target - source] |= 1 << target
        parts = ((self << by if by > 0 else self >> -by) & mask for by, mask in masks.items())
        return functools.reduce(Word.__xor__, parts)

    def refresh(self) -> "Word":
        """Return the same value under a new sharing."""
        return Word(self.tracer, self.tracer.add(Op.REFRESH, (self.value,), self.tracer.here()))

    def _raise_is_secret(self, _: object = None) -> NoReturn:
        raise TypeError("a word is secret, so it cannot be tested, compared or used as an index")

    __bool__ = __index__ = __eq__ = _raise_is_secret


def rounds(items: Iterable[Item], *state: list[Word]) -> Iterator[Item]:
    """Loop over `items`, and keep the loop in C. Each round updates the `state` lists in place."""
    tracer = TRACER.get()
    if tracer.in_rounds or tracer.box:
        yield from items
        return

    def carried() -> list[int]:
        return [value for words in state for value in tracer.values(words, "the state")]

    start = carried()
    tracer.end_segment(None, start)
    tracer.in_rounds = True
    try:
        count = 0
        for count, item in enumerate(items, 1):
            yield item
            tracer.end_segment(count - 1, carried())
    finally:
        tracer.in_rounds = False
    if count and carried() == start:
        raise ValueError(
            "the rounds left their state as it was; write `rounds(items, state)`, "
            "and update it in place, as in `state[:] = ...`"
        )


def box(function: Callable[Arguments, Item]) -> Callable[Arguments, Item]:
    """Mark a helper, such as an S-box, whose C is kept once however often it is called."""

    @functools.wraps(function)
    def marked(*arguments: Arguments.args, **named: Arguments.kwargs) -> Item:
        tracer = TRACER.get()
        outer = tracer.box
        tracer.box = outer or Box(function.__name__, len(tracer.circuit.gates))
        try:
            return function(*arguments, **named)
        finally:
            tracer.box = outer

    return marked
