"""Finds the files that a manifest's keys name."""

import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from fantosoc.catalog.impl import SourceRange
from fantosoc.catalog.schema import ImplEntry, Manifest
from fantosoc.support import files
from fantosoc.support.schema import Entry
from fantosoc.support.user_python import ModelReference

_SOURCE_SUFFIXES = (".c", ".S", ".s")
_MAX_SOURCE_BYTES = 64 * 1024 * 1024


def _listed(names: str | Iterable[str | Path] | None) -> list[str | Path]:
    return [names] if isinstance(names, str) else [*(names or ())]


def existing(entry: Entry, key: str, names: str | Iterable[str | Path]) -> tuple[Path, ...]:
    paths = tuple(entry.folder / name for name in _listed(names))
    for path in paths:
        if not path.is_file():
            raise entry.error(f"`{key}` names {path}, which does not exist")
        if path.suffix == ".h" and key in ("rtl", "sources"):
            raise entry.error(f"`{key}` names {path}; leave out headers, which #include finds")
    return paths


def include_dirs(entry: Entry, names: Iterable[str]) -> tuple[Path, ...]:
    paths = tuple(entry.folder / name for name in names)
    for path in paths:
        if not path.is_dir():
            raise entry.error(f"`include_dirs` names {path}, which is not a folder")
    return paths


def _is_glob(folder: Path, name: str) -> bool:
    return glob.escape(name) != name and not (folder / name).exists()


def _matches(folder: Path, name: str) -> list[Path]:
    """Return the file of this name, relative to the folder, or all that match it as a glob."""
    is_glob = _is_glob(folder, name)
    return [
        *map(Path, sorted(glob.glob(name, root_dir=folder, recursive=True)) if is_glob else [name])
    ]


def _is_replaced(path: Path, globs: Sequence[str]) -> bool:
    """NIST's rng.c defines `randombytes`, while Falcon's is a part of the scheme."""
    is_listed = any(map(path.match, globs))
    return is_listed and (path.name != "rng.c" or b"randombytes" in path.read_bytes())


def sources(entry: ImplEntry, replaced: Sequence[str]) -> tuple[Path, ...]:
    """Return the sources. A glob takes only C and assembly, and none that matches `replaced`."""
    folder = entry.folder
    excluded = {path for name in entry.exclude for path in _matches(folder, name)}
    found: list[Path] = []
    for name in entry.sources:
        paths = _matches(folder, name)
        if _is_glob(folder, name):
            paths = [p for p in paths if p.suffix in _SOURCE_SUFFIXES and (folder / p).is_file()]
            if not paths:
                raise entry.error(f"{name!r} in `sources` matches no C or assembly in {folder}")
            paths = [path for path in paths if not _is_replaced(folder / path, replaced)]
        found += [path for path in paths if path not in excluded]
    if not found:
        raise entry.error("`sources` is empty; list at least one file")
    return existing(entry, "sources", dict.fromkeys(found))


def model(entry: Entry, text: str, key: str = "model") -> ModelReference:
    place, _, attribute = text.partition(":")
    if place.endswith(".py"):
        return ModelReference.to_file(existing(entry, key, place)[0], attribute)
    if (entry.folder / f"{place}.py").is_file():
        raise entry.error(f'to name a file in `{key}`, give its suffix: "{place}.py"')
    if not all(part.isidentifier() for part in place.split(".")):
        raise entry.error(f'`{key}` must name a file, as in "model.py:function", or a module')
    return ModelReference(place, attribute)


def source_ranges(entry: Entry, key: str, texts: str | list[str]) -> Iterator[SourceRange]:
    for text in map(str, _listed(texts)):
        if not (match := re.fullmatch(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", text.strip(), re.ASCII)):
            raise entry.error(f'{text!r} in `{key}` must be like "poly.c:12" or "poly.c:12-15"')
        (path,) = existing(entry, key, match[1])
        first, last = int(match[2]), int(match[3] or match[2])
        count = len(files.read_bytes(path, _MAX_SOURCE_BYTES).splitlines())
        if not 1 <= first <= last <= count:
            raise entry.error(f"{text!r} in `{key}` must give rising lines from 1 to {count}")
        yield SourceRange(path, range(first, last + 1))


def all_named(manifest: Manifest) -> Iterator[Path]:
    """Yield each file that a manifest names, whether it exists or not."""
    for entry in (*manifest.unit, *manifest.cipher, *manifest.function, *manifest.impl):
        for key in ("rtl", "sources", "vectors", "header", "model", "inputs"):
            for name in map(str, _listed(getattr(entry, key, None))):
                name = name.partition(":")[0] if key in ("model", "inputs") else name
                yield from (manifest.folder / path for path in _matches(manifest.folder, name))
