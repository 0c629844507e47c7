"""Fetches the sources of the Nios II compiler, as `nios2_gcc.toml` pins them."""

import hashlib
import tempfile
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fantosoc.errors import ToolMissing
from fantosoc.support import apt, cache, files, progress
from fantosoc.support.resources import package_file

_SUITE = "bookworm"
_INSTALLED = Path("/usr/src")


class CompilerPart(NamedTuple):
    name: str
    package: str
    version: str
    files: dict[str, str]
    configure: str
    make_steps: list[str]
    make_options: str = ""
    appended: Mapping[str, str] = {}  # one of our files for a file of the source
    unneeded: Sequence[str] = ()


_RECIPES = tomllib.loads(files.read_text(package_file("firmware/nios2_gcc.toml")))
_CXX = _RECIPES.pop("cxx")
PARTS = {name: CompilerPart(name, **recipe) for name, recipe in _RECIPES.items()}
CXX_PART = PARTS["gcc"]._replace(
    configure=f"{PARTS['gcc'].configure} {_CXX['configure']}", make_steps=_CXX["make_steps"]
)


def _has_checksum(path: Path, sha256: str) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256


def _find(part: CompilerPart, root: Path) -> list[Path] | None:
    if all(_has_checksum(root / name, sha256) for name, sha256 in part.files.items()):
        return [root / name for name in part.files]
    return None


def _download(part: CompilerPart, store: Path) -> list[Path]:
    progress.notice(f"Fetching Debian 12's {part.package} with apt, once.")
    with tempfile.TemporaryDirectory(dir=store) as scratch:
        apt.unpack(part.package, _SUITE, Path(scratch))
        found = _find(part, Path(scratch, "usr/src"))
        if not found:
            raise ToolMissing(f"the mirror's {part.package} does not hold the pinned files")
        stored = [store / "usr/src" / name for name in part.files]
        for source, destination in zip(found, stored, strict=True):
            destination.parent.mkdir(parents=True, exist_ok=True)
            source.replace(destination)
    return stored


def fetch(part: CompilerPart) -> list[Path]:
    """Return a part's pinned files: the installed ones, or else a copy in the cache."""
    if installed := _find(part, _INSTALLED):
        return installed
    store = cache.cache_root() / "nios2-gcc/sources"
    with cache.locked(store / "download.lock"):
        try:
            return _find(part, store / "usr/src") or _download(part, store)
        except ToolMissing as error:
            raise ToolMissing(
                f"the Nios II compiler's sources are not at hand: {error}\nGet version "
                f"{part.version} of {part.package} from a Debian mirror or Debian's snapshot "
                f"archive, and unpack it into {store} (dpkg-deb --extract). Or put "
                "nios2-elf-gcc on PATH."
            ) from error
