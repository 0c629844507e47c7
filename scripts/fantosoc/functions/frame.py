"""Lays out the frame: one block of memory that holds every argument of a call.

It starts with an offset and a size for each argument, which sw/apps/runner/call.h reads.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from fantosoc.functions.call import Argument, Share, Values

ALIGNMENT = 8
_TABLE_ENTRY = struct.Struct("<II")
_GUARD_BYTES = 4  # at least so many follow whatever the call may write
_FILL = b"\xa5"  # of guards, and of outputs before the call


class Placement(NamedTuple):
    """Says where a caller puts the buffers."""

    overlapping: bool = False  # each output that may share the buffer of an input does
    misaligned: frozenset[str] = frozenset()  # these buffers start at an odd address
    shifts: tuple[tuple[str, int], ...] = ()  # or so many bytes past an aligned one

    def shift(self, name: str) -> int:
        return dict(self.shifts).get(name, int(name in self.misaligned))


class _Buffer(NamedTuple):
    start: int
    argument: Argument
    writer: Argument | None  # the argument itself, or the output that shares its place

    @property
    def writable_bytes(self) -> int:
        return self.writer.size + self.writer.slack if self.writer else 0


class OutOfBoundsWrite(NamedTuple):
    description: str
    changed_an_input: bool = False


class Frame:
    def __init__(self, arguments: Sequence[Argument], placement: Placement) -> None:
        self.arguments = arguments
        self.offsets: dict[str, int] = {}
        self._buffers: list[_Buffer] = []
        guests = {
            argument.overlaps: argument
            for argument in arguments
            if argument.overlaps and placement.overlapping
        }
        end = _TABLE_ENTRY.size * len(arguments)
        for argument in arguments:
            if argument in guests.values():
                continue
            start = end + placement.shift(argument.name)
            writer = guests.get(argument.name) if argument.direction == "in" else argument
            self._buffers.append(buffer := _Buffer(start, argument, writer))
            end = start + max(argument.size, buffer.writable_bytes + _GUARD_BYTES if writer else 0)
            end += -end % ALIGNMENT
            self.offsets[argument.name] = self.offsets[(writer or argument).name] = start
        self.size = end
        table = (_TABLE_ENTRY.pack(self.offsets[arg.name], arg.size) for arg in arguments)
        self._blank = b"".join(table).ljust(end, _FILL)

    def table_offset(self, name: str) -> int:
        """Return where the table holds an argument's offset. Its size is in the next word."""
        return _TABLE_ENTRY.size * [argument.name for argument in self.arguments].index(name)

    @property
    def overwritten_inputs(self) -> list[str]:
        written = (buffer.argument for buffer in self._buffers if buffer.writer)
        return [argument.name for argument in written if argument.direction != "out"]

    def sharing_table(self, shares: Sequence[Sequence[Share]]) -> list[bytes]:
        """Tell the power test's job which two parts take the same fresh mask, and their size."""
        sizes = {argument.name: argument.size for argument in self.arguments}
        inputs = {argument.name for argument in self.arguments if argument.direction != "out"}

        def place(share: Share) -> range:
            return range(self.offsets[share.argument], self.size)[share.part(sizes[share.argument])]

        return [
            struct.pack("<III", place(first).start, place(other).start, len(place(first)))
            for first, *others in shares
            for other in others
            if first.argument in inputs
        ]

    def pack(self, inputs: Values, background: bytes | None = None) -> bytes:
        """Return the frame before the call; or `background`, with the inputs in their places."""
        content = bytearray(self._blank if background is None else background)
        for name, value in inputs.items():
            content[self.offsets[name] : self.offsets[name] + len(value)] = value
        return bytes(content)

    def written(self, content: bytes) -> dict[str, bytes]:
        """Return all that the call was allowed to write, slack included."""
        return {
            buffer.writer.name: content[buffer.start : buffer.start + buffer.writable_bytes]
            for buffer in self._buffers
            if buffer.writer
        }

    def out_of_bounds_write(self, before: bytes, after: bytes) -> OutOfBoundsWrite | None:
        starts = [*(buffer.start for buffer in self._buffers), self.size]
        for buffer, end in zip(self._buffers, starts[1:], strict=True):
            guarded = slice(buffer.start + buffer.writable_bytes, end)
            if before[guarded] == after[guarded]:
                continue
            if writer := buffer.writer:
                return OutOfBoundsWrite(f"wrote past the {writer.size:,} bytes of `{writer.name}`")
            return OutOfBoundsWrite(f"changed its input `{buffer.argument.name}`", True)
        if before[: starts[0]] != after[: starts[0]]:
            return OutOfBoundsWrite("wrote below its arguments")
        return None
