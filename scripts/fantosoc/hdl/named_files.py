"""Finds the files that RTL names in its text: includes, and data for its memories."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath

from fantosoc.support import files

# A comment matches too, with no name.
LITERAL = re.compile(r'//[^\n]*|/\*.*?\*/|(?P<include>`include\s*)?"(?P<name>[^"\n]*)"', re.DOTALL)
_READS_DATA = re.compile(r"\$readmem|\btextio\b", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^%]*\.\w+")


def _in_any_case(folder: Path, parts: Sequence[str]) -> Path:
    for part in parts:
        if not (folder / part).exists() and folder.is_dir():
            alike = (it.name for it in sorted(folder.iterdir()) if it.name.lower() == part.lower())
            part = next(alike, part)
        folder /= part
    return folder


def find(name: str, folders: Iterable[Path]) -> Path | None:
    """As Quartus on Windows would: with either slash, and in any case."""
    parts = Path(name.replace("\\", "/")).parts
    try:
        paths = (_in_any_case(folder, parts) for folder in folders)
        return next((path for path in paths if path.is_file()), None)
    except (OSError, ValueError):  # text that cannot be a file's name
        return None


def base_name(name: str) -> str:
    return PureWindowsPath(name).name


def _find_data(name: str, folders: Sequence[Path], listed: Sequence[Path]) -> Path | None:
    """A path from another machine still leads to a file of that name."""
    if not _FILE_NAME.fullmatch(name):
        return None
    base = base_name(name)
    given = [path for path in listed if path.name == base]
    return given[0] if len(given) == 1 else find(name, folders) or find(base, folders)


def named_by(
    sources: Sequence[Path], folders: Sequence[Path], data: Sequence[Path]
) -> tuple[dict[tuple[Path, str], Path], dict[tuple[Path, str], Path]]:
    """The includes, then the data files, each by the file that names it and that name."""
    includes, literals, reads_data = {}, [], False
    readers = list(sources)
    for reader in readers:
        text = files.read_source(reader)
        reads_data |= bool(_READS_DATA.search(text))
        for literal in LITERAL.finditer(text):
            name = literal["name"]
            if not literal["include"]:
                literals += [(reader, name)] if name else []
            elif path := find(name, [reader.parent, *folders]):
                includes[reader, name] = path = path.resolve()
                readers += [path] * (path not in readers)
    found = {
        (reader, name): _find_data(name, [reader.parent, *folders], data)
        for reader, name in (literals if reads_data else ())
    }
    return includes, {place: path for place, path in found.items() if path}
