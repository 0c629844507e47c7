"""Maps addresses to the source lines and call stacks that a report shows."""

import itertools
import json
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from fantosoc.catalog.impl import Impl, SourceRange
from fantosoc.commands.leakage.result import Location
from fantosoc.commands.leakage.timing.result import Site
from fantosoc.firmware import source_lines
from fantosoc.firmware.elf import Elf
from fantosoc.firmware.source_lines import SourceFrame, SourceLines
from fantosoc.support.cache import cached_value
from fantosoc.support.resources import resource


def real_path(file: str | Path) -> Path:
    """Resolve a frame's file, which for our own sources starts from the project's root."""
    return Path(os.path.realpath(resource("sw").parent / file))


def _frames(elf: Elf, addresses: Sequence[int]) -> dict[int, list[SourceFrame]]:
    """Return each address's frames, cached since DWARF is as slow as a quick simulation."""

    def look_up(_: Path) -> dict[int, list[SourceFrame]]:
        source = SourceLines(elf)
        return {address: list(source.frames(address)) for address in addresses}

    code = [Path(__file__), Path(source_lines.__file__)]
    key = [repr(addresses), str(resource("sw"))]
    return cached_value("source-frames", [elf.path, *code, *key], look_up) if addresses else {}


def shown(file: str) -> str:
    """Name a user's file from where the command runs, if it lies below."""
    below = os.path.isabs(file) and file.startswith(os.getcwd() + os.sep)
    return os.path.relpath(file) if below else file


def line_of(frame: SourceFrame) -> str:
    return f"{shown(frame.file)}:{frame.line}" if frame.file else frame.function or "unnamed code"


def manifest_line(key: str, frames: Iterable[SourceFrame], impl: Impl) -> str:
    """Return the line of a manifest that names these frames under a key."""
    folder = real_path(impl.folder or "")
    lines = [f"{os.path.relpath(real_path(f.file), folder)}:{f.line}" for f in frames if f.file]
    return f"`{key} = {json.dumps(list(dict.fromkeys(lines)) or ['FILE:LINE'])}`"


def named_by(spans: Sequence[SourceRange], *frames: SourceFrame) -> SourceFrame | None:
    """Return the first of the frames that lies on these lines, if any does."""
    for frame, (file, lines) in itertools.product(frames, spans):
        if frame.file and frame.line in lines and real_path(frame.file) == real_path(file):
            return frame
    return None


class Sites:
    """Knows the source lines of some addresses in one implementation's firmware."""

    def __init__(self, elf: Elf, impl: Impl, addresses: Collection[int]) -> None:
        self._frames = _frames(elf, sorted(set(addresses)))
        homes = {impl.folder or resource("sw/crypto"), *(path.parent for path in impl.sources)}
        included = {flag[2:] for flag in impl.source_flags if flag.startswith("-I")}
        self._homes = [*map(real_path, homes), *map(real_path, included)]
        self._runner = real_path("sw/apps")
        self._own: dict[str | None, bool] = {None: False}

    def is_own(self, frame: SourceFrame) -> bool:
        if frame.file and frame.file not in self._own:
            self._own[frame.file] = any(map(real_path(frame.file).is_relative_to, self._homes))
        return self._own[frame.file]

    def _callers(self, calls: Sequence[int]) -> Iterator[SourceFrame]:
        for frames in (self._frames[call] for call in calls):
            if frames[-1].file and real_path(frames[-1].file).is_relative_to(self._runner):
                return
            yield from frames

    def at(self, address: int, calls: Sequence[int] = ()) -> Site:
        frames, callers = self._frames[address], list(self._callers(calls))
        return Site(Location(address, frames), callers, list(map(self.is_own, frames + callers)))


def declassified_addresses(elf: Elf, impl: Impl) -> set[int]:
    """Return the instructions on the lines that the manifest names, without what those call, even
    if inlined, so that a public verdict cannot excuse the `memcmp` behind it."""
    if not impl.declassify:
        return set()
    lines = {(real_path(span.file), line) for span in impl.declassify for line in span.lines}
    numbers = {line for _, line in lines}
    return {
        address
        for span, file, line in SourceLines(elf).spans()
        if line in numbers and file and (real_path(file), line) in lines
        for address in span[::4]
    }
