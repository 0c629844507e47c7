"""Stores build products by the content of their inputs, safely for several runs at once."""

import contextlib
import fcntl
import hashlib
import json
import os
import pickle
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from fantosoc.errors import BadInput, FantosocError
from fantosoc.support import cache_record, cache_upkeep, files, process

KeyPart = str | bytes | Path
_Value = TypeVar("_Value")

_LOCK_POLL_SECONDS = 0.02


def cache_root() -> Path:
    if chosen := os.environ.get("FANTOSOC_CACHE"):
        return Path(chosen).absolute()
    try:
        base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    except RuntimeError as error:
        raise BadInput(
            "there is no home folder for the build cache. Set FANTOSOC_CACHE to a writable folder."
        ) from error
    return Path(base).absolute() / "fantosoc"


def check_can_execute() -> None:
    root = cache_root()
    if os.path.isdir(root) and os.statvfs(root).f_flag & getattr(os, "ST_NOEXEC", 0):
        raise BadInput(
            f"the build cache {root} is on a disk mounted noexec, where no program can run. "
            "Set FANTOSOC_CACHE to a folder on another disk."
        )


def is_disk_full(error: Exception, folder: str | Path) -> bool:
    """Tell whether a tool may have failed only because it could not write, there or elsewhere."""
    said = re.search("No space left on device|Disk quota exceeded", str(error))
    return bool(said) or (os.path.isdir(folder) and not shutil.disk_usage(folder).free)


@contextlib.contextmanager
def naming_a_full_disk() -> Iterator[None]:
    """Report a full disk as such, so that neither a tool nor the user's source is blamed."""
    try:
        yield
    except (OSError, FantosocError) as error:
        if is_disk_full(error, root := cache_root()):
            raise BadInput(
                f"the disk is full: a build in the cache {root} ran out of room. Set "
                "FANTOSOC_CACHE to a folder on another disk, or run `fantosoc cache --clean`. "
                f"Compilers also need room in {os.environ.get('TMPDIR', '/tmp')}."
            ) from error
        raise


def _chunks(part: KeyPart) -> Iterator[bytes]:
    if not isinstance(part, Path):
        yield part if isinstance(part, bytes) else files.encode_text(part)
    elif part.is_dir():
        for file in sorted(part.rglob("*")):
            if file.is_file() and "__pycache__" not in file.parts:
                yield os.fsencode(file.relative_to(part))
                yield file.read_bytes()
    else:
        yield os.fsencode(part.name)
        yield part.read_bytes()


def digest(parts: Iterable[KeyPart]) -> str:
    """Return a short hash of texts, and of the names and contents of files and folders."""
    state = hashlib.sha256()
    for part in parts:
        for chunk in _chunks(part):
            state.update(len(chunk).to_bytes(8, "little") + chunk)
    return state.hexdigest()[:24]


@contextlib.contextmanager
def locked(path: Path, while_waiting: Callable[[], None] | None = None) -> Iterator[None]:
    """Exclude other threads and runs. The system frees the lock if its holder dies."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = path.open("w")
    except OSError as error:
        raise BadInput(
            f"cannot write to the build cache {path.parent}: {error.strerror}. "
            "Set FANTOSOC_CACHE to a writable folder."
        ) from error
    with lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                process.check_cancelled()
                if while_waiting:
                    while_waiting()
                time.sleep(_LOCK_POLL_SECONDS)
        yield


def _entry(base: Path, reads: list[str]) -> Path:
    """Name an entry after the files that it read, so none changes under a run that uses it."""
    states = (f"{path} {cache_record.fingerprint(path)}" for path in reads)
    return base.with_name(digest([base.name, *states]))


def _find(root: Path, base: Path) -> Path | None:
    try:
        reads = json.loads(base.with_suffix(".reads").read_bytes())
        cache_upkeep.claim(root, base.with_suffix(".reads"))
    except (OSError, ValueError):
        reads = []
    entry = _entry(base, reads)
    cache_upkeep.claim(root, entry)
    programs = cache_record.programs(entry)
    if programs and not all(name.endswith(".elf") for name in programs):  # firmware is only read
        check_can_execute()
    return None if programs is None else entry


def _changed_since(start_ns: int, path: str) -> bool:
    return os.path.isfile(path) and start_ns < os.stat(path).st_ctime_ns <= time.time_ns()


def _build(root: Path, base: Path, build: Callable[[Path], Iterable[str] | None]) -> Path:
    partial, start_ns = base.with_suffix(".partial"), time.time_ns()
    cache_upkeep.claim(root, partial)
    shutil.rmtree(partial, ignore_errors=True)
    try:
        with naming_a_full_disk():
            (base.parent / cache_upkeep.MARKER).touch()
            partial.mkdir()
            # Other entries are named by their content, so a key that names them covers them.
            other_entry = re.compile(rf"{re.escape(str(root))}/[^/]+/[0-9a-f]{{24}}")
            reads = sorted({path for path in build(partial) or () if not other_entry.match(path)})
            entry = _entry(base, reads)
            if any(_changed_since(start_ns, path) for path in reads):
                # An input changed during the build, so the entry serves only this run.
                entry = base.with_name(digest([base.name, str(start_ns)]))
            cache_record.seal(partial)
            cache_upkeep.claim(root, entry)
            if not cache_record.is_intact(entry):
                cache_upkeep.remove(entry)
                partial.rename(entry)
            if reads:
                base.with_suffix(".reads").write_bytes(json.dumps(reads).encode())
            else:
                base.with_suffix(".reads").unlink(missing_ok=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    cache_upkeep.trim_if_due(root)
    return _find(root, base) or entry


def cached(
    kind: str, key: Iterable[KeyPart], build: Callable[[Path], Iterable[str] | None]
) -> Path:
    """Return a key's folder. If it is new or damaged, `build` fills it, whole or not at all.

    `build` may return the paths that it read or looked for beyond the key. A change to any of them
    then calls for a new build too.
    """
    root = cache_root()
    base = root / kind / digest(key)
    if entry := _find(root, base):
        return entry
    cache_upkeep.limit_bytes()  # a bad setting is refused before the work
    with contextlib.suppress(OSError):  # `locked` reports it
        root.mkdir(parents=True, exist_ok=True)
    cache_upkeep.claim(root, base.with_suffix(".lock"))
    with locked(base.with_suffix(".lock")):
        return _find(root, base) or _build(root, base, build)


def cached_files(kind: str, texts: Mapping[str, str]) -> Path:
    """Return a folder that holds these texts, each under its relative path."""

    def write(folder: Path) -> None:
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(files.encode_text(text))

    return cached(kind, [repr(texts)], write)


def cached_value(kind: str, key: Iterable[KeyPart], compute: Callable[[Path], _Value]) -> _Value:
    """Return what `compute` gave for this key, in a scratch folder.

    The value is pickled, so the key must hold the source of any class of ours that it uses.
    """

    def build(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            (folder / "value.pickle").write_bytes(pickle.dumps(compute(Path(scratch))))

    value: _Value = pickle.loads((cached(kind, key, build) / "value.pickle").read_bytes())
    return value
