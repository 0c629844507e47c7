"""Tells whether files are still as they were: those of a cache entry, and those its build read."""

import functools
import json
import os
import stat
import time
import zlib
from hashlib import sha256
from pathlib import Path

from fantosoc.support import input_guard

NAME = ".record.json"
UNTRACKED = "<untracked>"  # among the paths that a build read, it keeps the entry from being reused

_MAX_HASHED_BYTES = 256 * 1024  # larger files, such as libraries, are known by their inode's times
_SETTLED_NS = 3_000_000_000  # after so long, no file system gives a new change the same time


@functools.lru_cache(maxsize=1 << 14)
def _hash_in_state(path: str, _state: object) -> str:
    with open(path, "rb") as file:
        return sha256(file.read()).hexdigest()


def fingerprint(path: str) -> str:
    """Return a text that changes with a file's content or existence, or a folder's listing."""
    if path == UNTRACKED:
        return os.urandom(16).hex()
    input_guard.note_reads([path])
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            return repr(sorted(os.listdir(path)))
        if not stat.S_ISREG(status.st_mode):
            return "stream"
        state = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if status.st_size > _MAX_HASHED_BYTES:
            return repr(state)
        is_settled = time.time_ns() - max(status.st_ctime_ns, status.st_mtime_ns) > _SETTLED_NS
        return _hash_in_state(path, state if is_settled else object())
    except OSError:
        return "absent"


def seal(folder: Path) -> None:
    """Record what the folder holds."""
    record = {}
    for path in folder.rglob("*"):
        if path.is_file() and path.name != NAME:
            status, checksum = path.stat(), zlib.crc32(path.read_bytes())
            facts = (status.st_size, status.st_mtime_ns, status.st_mode & stat.S_IXUSR, checksum)
            record[str(path.relative_to(folder))] = facts
    (folder / NAME).write_bytes(json.dumps(record).encode())


def programs(folder: Path) -> list[str] | None:
    """List a sealed folder's executable files, or return None if it is missing or damaged."""
    try:
        record = json.loads((folder / NAME).read_bytes())
        for name, (size, modified, executable, checksum) in record.items():
            status = os.stat(f"{folder}/{name}")
            if status.st_size != size or executable & ~status.st_mode:
                return None
            rewritten = status.st_mtime_ns != modified
            if rewritten and zlib.crc32((folder / name).read_bytes()) != checksum:
                return None
    except (OSError, ValueError):
        return None
    return [name for name, (_, _, executable, _) in record.items() if executable]


def is_intact(folder: Path) -> bool:
    return programs(folder) is not None
