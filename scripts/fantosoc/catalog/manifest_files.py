"""The files that a manifest's keys name."""

import glob
from collections.abc import Sequence
from pathlib import Path

from fantosoc.support.table import Table
from fantosoc.support.user_python import ModelReference

SOURCE_SUFFIXES = (".c", ".S", ".s")


def files(table: Table, key: str, folder: Path) -> tuple[Path, ...]:
    return _checked(table, key, [folder / name for name in table.texts(key)])


def _checked(table: Table, key: str, paths: Sequence[Path]) -> tuple[Path, ...]:
    if not paths:
        raise table.error(f"`{key}` is empty; list at least one file")
    for path in paths:
        if not path.is_file():
            raise table.error(f"`{key}` names {path}, which does not exist")
        if path.suffix == ".h":
            raise table.error(f"`{key}` names {path}; leave out headers, which #include finds")
    return tuple(paths)


def _is_pattern(folder: Path, name: str) -> bool:
    return glob.escape(name) != name and not (folder / name).exists()


def matches(folder: Path, name: str) -> list[Path]:
    """The file of this name, or all that match it as a glob."""
    if not _is_pattern(folder, name):
        return [folder / name]
    return [folder / each for each in sorted(glob.glob(name, root_dir=folder, recursive=True))]


def sources(table: Table, folder: Path, supplied: Sequence[str] = ()) -> tuple[Path, ...]:
    """A glob takes only C and assembly, and passes over the files that match `supplied`."""
    excluded = {path for name in table.texts("exclude", ()) for path in matches(folder, name)}
    found: list[Path] = []
    for name in table.texts("sources"):
        paths = matches(folder, name)
        if _is_pattern(folder, name):
            paths = [path for path in paths if path.suffix in SOURCE_SUFFIXES and path.is_file()]
            if not paths:
                raise table.error(f"{name!r} in `sources` matches no C or assembly in {folder}")
            paths = [path for path in paths if not any(map(path.match, supplied))]
        found += [path for path in paths if path not in excluded]
    return _checked(table, "sources", list(dict.fromkeys(found)))


def folders(table: Table, key: str, folder: Path) -> tuple[Path, ...]:
    paths = tuple(folder / name for name in table.texts(key, ()))
    for path in paths:
        if not path.is_dir():
            raise table.error(f"`{key}` names {path}, which is not a folder")
    return paths


def model(table: Table, folder: Path, key: str = "model") -> ModelReference:
    place, _, attribute = table.get(key, str).partition(":")
    if place.endswith(".py"):
        if not (folder / place).is_file():
            raise table.error(f"`{key}` names {folder / place}, which does not exist")
        return ModelReference.to_file(folder / place, attribute)
    if (folder / f"{place}.py").is_file():
        raise table.error(f'to name a file in `{key}`, give its suffix: "{place}.py"')
    if not all(part.isidentifier() for part in place.split(".")):
        raise table.error(f'`{key}` must name a file, as in "model.py:function", or a module')
    return ModelReference(place, attribute)
