"""Finds and loads the Python model that a manifest names."""

import contextlib
import functools
import importlib
import importlib.util
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from types import ModuleType
from typing import Any

from fantosoc.errors import BadInput
from fantosoc.support import files
from fantosoc.support.cache import digest

_importing = threading.Lock()
_this_thread = threading.local()
# One set for all models, since a module that two of them import is read only once.
_read: set[str] = set()


def _note_read(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "os.listdir", "os.scandir") or not getattr(_this_thread, "on", False):
        return
    if isinstance(arguments[0], int):
        return
    path = os.fsdecode(arguments[0] or ".")
    if event == "open":
        if arguments[2] & os.O_ACCMODE == os.O_WRONLY:
            return
        with contextlib.suppress(ValueError):
            path = importlib.util.source_from_cache(path)
    elif "importlib" in sys._getframe(1).f_code.co_filename:  # it lists all of sys.path
        return
    _read.update((path, os.path.abspath(path)))


@functools.cache
def _install_hook() -> None:
    sys.addaudithook(_note_read)


@contextlib.contextmanager
def noting_reads(wanted: bool = True) -> Iterator[None]:
    """What this thread opens or lists in the block becomes part of `files_read`."""
    if wanted:
        _install_hook()
    before = getattr(_this_thread, "on", False)
    _this_thread.on = wanted or before
    try:
        yield
    finally:
        _this_thread.on = before


def files_read() -> list[str]:
    """What users' Python has read so far, for the cache entries that depend on it."""
    return list(_read)


@dataclass(frozen=True)
class ModelReference:
    """`package.module` or `file.py`, with `:attribute` if the model is one object in it."""

    module: str
    attribute: str
    file: Path | None = None
    version: str = ""  # a digest of the file and its neighbours, so that an edit is a new model

    @classmethod
    def to_file(cls, file: Path, attribute: str) -> "ModelReference":
        neighbours = sorted(path for path in file.parent.glob("*.py") if path.is_file())
        return cls(file.stem, attribute, file, digest(neighbours))

    def __str__(self) -> str:
        return str(self.file or self.module)

    @functools.cached_property
    def loaded(self) -> Any:
        with self.blamed():
            module = _run_file(self.file) if self.file else importlib.import_module(self.module)
        return self._member(module, self.attribute) if self.attribute else module

    def function(self, name: str) -> Any:
        return self._member(self.loaded, name)

    def _member(self, holder: object, name: str) -> Any:
        if not hasattr(holder, name):
            raise BadInput(f"{self} defines no `{name}`; add it, or correct the manifest.")
        return getattr(holder, name)

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Turns an exception in the model into a message with its file and line."""
        try:
            with noting_reads(not self.module.startswith("fantosoc.")):
                yield
        except BadInput:
            raise
        except (Exception, SystemExit) as error:
            place, reason = str(self), str(error)
            for frame in traceback.extract_tb(error.__traceback__):
                if self.file and Path(frame.filename).parent == self.file.parent:
                    place = f"{frame.filename}:{frame.lineno}"
            if isinstance(error, SyntaxError):
                place, reason = f"{error.filename}:{error.lineno}", error.msg
            raise BadInput(
                f"{place}: the model failed: {type(error).__name__}: {reason}"
            ) from error

    def __getstate__(self) -> dict[str, object]:
        """Leaves out what is loaded, since a module cannot be pickled."""
        return {each.name: getattr(self, each.name) for each in fields(self)}


def _is_neighbour(module: ModuleType, name: str, folder: Path) -> bool:
    top = folder / name.partition(".")[0]
    file = Path(getattr(module, "__file__", None) or "")
    return file == top.with_suffix(".py") or top in file.parents


def _run_file(path: Path) -> ModuleType:
    """It may import its neighbours. They are then forgotten, so that folders can share names."""
    module = ModuleType(f"fantosoc_model_{path.stem}")
    module.__file__ = str(path)
    code = compile(files.encode_text(files.read_source(path)), path, "exec")
    with _importing:
        known, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
        sys.modules[module.__name__] = module
        sys.path.insert(0, str(path.parent))
        sys.dont_write_bytecode = True
        try:
            exec(code, module.__dict__)
        finally:
            sys.dont_write_bytecode = wrote_bytecode
            sys.path.remove(str(path.parent))
            sys.path_importer_cache.pop(str(path.parent), None)
            for name in set(sys.modules) - known:
                if _is_neighbour(sys.modules[name], name, path.parent):
                    del sys.modules[name]
    return module
