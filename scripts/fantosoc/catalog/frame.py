"""The frame: one block of memory that holds every argument of a call to a C function.

It starts with an offset and a size for each argument. sw/apps/runner/function_call.h reads those.
"""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from fantosoc.catalog.function import Argument, Values

ALIGNMENT = 8
_ENTRY = struct.Struct("<II")
_GUARD_BYTES = 4  # at least so many follow whatever the call may write
_FILL = b"\xa5"  # of guards, and of outputs before the call


def _aligned(offset: int) -> int:
    return offset + -offset % ALIGNMENT


@dataclass(frozen=True)
class Frame:
    arguments: Sequence[Argument]

    @staticmethod
    def sizes_in(content: bytes, count: int) -> list[int]:
        """Of the `count` arguments of a packed frame."""
        return [size for _, size in _ENTRY.iter_unpack(content[: count * _ENTRY.size])]

    @cached_property
    def _starts(self) -> list[int]:
        starts = [_ENTRY.size * len(self.arguments)]
        for each in self.arguments:
            room = each.size + each.slack + _GUARD_BYTES * (each.direction != "in")
            starts.append(_aligned(starts[-1] + room))
        return starts

    @property
    def size(self) -> int:
        return self._starts[-1]

    @cached_property
    def offsets(self) -> Mapping[str, int]:
        """Of each argument from the frame's start, by name."""
        return {each.name: at for each, at in zip(self.arguments, self._starts, strict=False)}

    def span(self, argument: Argument) -> slice:
        return slice(self.offsets[argument.name], self.offsets[argument.name] + argument.size)

    def pack(self, inputs: Values) -> bytes:
        table = b"".join(_ENTRY.pack(self.offsets[it.name], it.size) for it in self.arguments)
        content = bytearray(table.ljust(self.size, _FILL))
        for each in self.arguments:
            if each.direction != "out":
                content[self.span(each)] = inputs[each.name]
        return bytes(content)

    def written(self, content: bytes) -> dict[str, bytes]:
        return {it.name: content[self.span(it)] for it in self.arguments if it.direction != "in"}

    def trespass(self, before: bytes, after: bytes) -> str:
        """What the call wrote that it must not, in words; empty if nothing."""
        for each, start, end in zip(self.arguments, self._starts, self._starts[1:], strict=False):
            if each.direction != "in":
                start += each.size + each.slack
            if before[start:end] != after[start:end]:
                if each.direction == "in":
                    return f"changed its input `{each.name}`"
                return f"wrote past the {each.size:,} bytes of `{each.name}`"
        table = self._starts[0]
        return "wrote below its arguments" if before[:table] != after[:table] else ""
