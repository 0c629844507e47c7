"""An [[impl]]'s `declassify`: lines on which a branch or an address may follow a secret."""

import re
from pathlib import Path
from typing import NamedTuple

from fantosoc.support import files
from fantosoc.support.table import Table

_PLACE = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", re.ASCII)
_MOST_SOURCE_BYTES = 64 * 1024 * 1024


class PublicLines(NamedTuple):
    file: Path
    lines: range


def _public_lines(table: Table, folder: Path, text: str) -> PublicLines:
    if not (match := _PLACE.fullmatch(text.strip())):
        raise table.error(f'{text!r} in `declassify` must be like "poly.c:12" or "poly.c:12-15"')
    path, first, last = folder / match[1], int(match[2]), int(match[3] or match[2])
    if not path.is_file():
        raise table.error(f"`declassify` names {path}, which does not exist")
    count = len(files.read_bytes(path, _MOST_SOURCE_BYTES).splitlines())
    if not 1 <= first <= last <= count:
        raise table.error(f"{text!r} in `declassify` must give rising lines from 1 to {count}")
    return PublicLines(path, range(first, last + 1))


def read(table: Table, folder: Path) -> tuple[PublicLines, ...]:
    return tuple(_public_lines(table, folder, text) for text in table.one_or_more("declassify"))
