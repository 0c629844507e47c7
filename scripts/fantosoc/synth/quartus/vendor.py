"""Finds the programs of Quartus and the Nios II EDS, wherever their installer put them."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from fantosoc.errors import ToolMissing

VERSIONS = "Quartus Prime Lite or Standard, 18.1 to 23.1std"
LAST_WITH_NIOS2 = (23, 1)

# An installation is a folder such as intelFPGA_lite/18.1, which holds quartus/ and nios2eds/.
INSTALL_PARENTS = ("~", "/opt", "/usr/local", "/tools", "/mnt/c", "/mnt/d")
_INSTALL_PATTERNS = ("intelFPGA_lite/*", "intelFPGA/*", "altera_lite/*", "altera/*")
_PROGRAM_FOLDERS = (
    "quartus/bin",
    "quartus/bin64",
    "quartus/sopc_builder/bin",
    "nios2eds/bin",
    "nios2eds/sdk2/bin",
    "qprogrammer/bin",
    "qprogrammer/bin64",
)


def _preference(installation: Path) -> tuple[bool, tuple[int, ...]]:
    """The newest that still has the Nios II comes first."""
    version = tuple(int(number) for number in re.findall(r"\d+", installation.name)[:2])
    return version <= LAST_WITH_NIOS2, version


def _installations() -> Iterator[Path]:
    # The installer puts quartus/bin alone on PATH, so one program leads to the others.
    for program in ("quartus_sh", "quartus_sh.exe"):
        if path := shutil.which(program):
            yield Path(path).resolve().parent.parent.parent
    for variable in ("QUARTUS_ROOTDIR_OVERRIDE", "QUARTUS_ROOTDIR", "SOPC_KIT_NIOS2"):
        if folder := os.environ.get(variable):
            yield Path(folder).absolute().parent
            yield Path(folder).absolute()
    usual = [
        folder
        for parent in INSTALL_PARENTS
        for pattern in _INSTALL_PATTERNS
        for folder in Path(os.path.expanduser(parent)).glob(pattern)
    ]
    yield from sorted(usual, key=_preference, reverse=True)


def locate(program: str) -> Path | None:
    names = (program, f"{program}.exe")  # the second under WSL
    for name in names:
        if path := shutil.which(name):
            return Path(path).absolute()
    for installation in _installations():
        for folder in _PROGRAM_FOLDERS:
            for name in names:
                if path := shutil.which(installation / folder / name):
                    return Path(path)
    return None


def find(program: str) -> Path:
    path = locate(program)
    if path is None:
        raise ToolMissing(
            f"{program} was not found. Install {VERSIONS} (later versions have no Nios II), "
            "with the device support for your board. If it is installed, set QUARTUS_ROOTDIR "
            "to its quartus folder."
        )
    return path
