"""Keeps the state of a long run in the cache, so that it carries on after an interruption."""

import contextlib
import pickle
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Generic, TypeVar

from fantosoc.support import cache, files

_SECONDS_BETWEEN_SAVES = 30
State = TypeVar("State")


class Checkpoint(Generic[State]):
    """Holds the state saved at `path`, or else `fresh`. An exception in its block saves it."""

    def __init__(self, path: Path, fresh: State) -> None:
        self._path, self.state, self._saved_at = path, fresh, time.monotonic()
        with contextlib.suppress(OSError, pickle.UnpicklingError, EOFError):
            self.state = pickle.loads(path.read_bytes())

    def _save(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(self._path) as file:
            pickle.dump(self.state, file)
        self._saved_at = time.monotonic()

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self._save()

    def __enter__(self) -> State:
        return self.state

    def __exit__(self, failure: object, *_: object) -> None:
        if failure or self._path.exists():  # it took long, and what follows may be interrupted
            self._save()


@contextlib.contextmanager
def checkpoint_folder(*run: cache.KeyPart) -> Iterator[Path]:
    """Give one run a folder, which goes when it ends well."""
    folder = cache.cache_root() / "power" / cache.digest(run)
    with cache.locked(folder.with_suffix(".lock")):
        yield folder
        shutil.rmtree(folder, ignore_errors=True)
