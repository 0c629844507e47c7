"""Keeps a command from replacing any file that it reads, under any name or link."""

import contextlib
import functools
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fantosoc.errors import BadInput

_ALL_PERMISSIONS = 0o7777


@dataclass(eq=False)
class _Output:
    flag: str
    path: str | Path
    inputs: list[os.stat_result]  # it may be no more readable than any of these
    existing: os.stat_result | None
    refusal: BadInput | None = None


_outputs: list[_Output] = []  # of all threads, since a command's work is spread over several


def regular_file(path: str | bytes | Path | int) -> os.stat_result | None:
    """Return the status of a path or descriptor, unless it is absent, a pipe or a device."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def note_reads(paths: Iterable[str | bytes | Path]) -> None:
    """Refuse the command if one of these is an output. Python's own reads are noted already."""
    if not (at_risk := [(output, output.existing) for output in _outputs if output.existing]):
        return
    for path in paths:
        for output, existing in at_risk:
            if (status := regular_file(path)) and os.path.samestat(status, existing):
                output.refusal = BadInput(
                    f"{output.flag} needs a file of its own: it would replace "
                    f"{os.fsdecode(path)}, which this run reads."
                )
                raise output.refusal


def _note_open(event: str, arguments: tuple[Any, ...]) -> None:
    is_read = event == "open" and arguments[2] & os.O_ACCMODE != os.O_WRONLY
    if is_read and not isinstance(arguments[0], int):
        note_reads([arguments[0]])


@functools.cache
def _watch_opens() -> None:
    sys.addaudithook(_note_open)


@contextlib.contextmanager
def guarding(
    outputs: Mapping[str, str | Path], inputs: Iterable[os.stat_result | None] = ()
) -> Iterator[None]:
    """In the block, reading one of the outputs fails, and none is more readable than `inputs`."""
    statuses = [status for status in inputs if status]
    added = [_Output(flag, path, statuses, regular_file(path)) for flag, path in outputs.items()]
    if any(output.existing for output in added):
        _watch_opens()
    _outputs.extend(added)
    try:
        yield
    finally:
        for output in added:
            _outputs.remove(output)


def allowed_permissions(path: str | Path, group: int) -> int:
    """Return a mask for the mode of an output in this group, or raise if the run has read it."""
    mask = _ALL_PERMISSIONS
    for output in _outputs:
        if Path(output.path) == Path(path):
            if output.refusal:  # again, in case the reader took it for a missing file
                raise output.refusal
            for status in output.inputs:
                group_reads = stat.S_IRGRP if status.st_gid == group else stat.S_IROTH
                if not status.st_mode & group_reads:
                    mask &= ~stat.S_IRWXG
                if not status.st_mode & stat.S_IROTH:
                    mask &= ~stat.S_IRWXO
    return mask
