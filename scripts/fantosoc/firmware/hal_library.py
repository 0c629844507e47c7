"""The part of the BSP that only users' programs call.

It is an archive, so a program gets a timer interrupt or a byte of code only for what it uses.
"""

from pathlib import Path

from fantosoc.errors import ToolMissing
from fantosoc.firmware.compiler import STRICT_FLAGS, Compiler
from fantosoc.support import process, tools
from fantosoc.support.cache import cached
from fantosoc.support.parallel import parallel_map
from fantosoc.support.resources import resource

_ARCHIVE = "libhal.a"


def sources() -> list[Path]:
    return sorted(resource("sw/bsp/library").glob("*.c"))


def build(compiler: Compiler) -> Path:
    objects = parallel_map(lambda source: compiler.compile(source, STRICT_FLAGS), sources())

    def archive(folder: Path) -> None:
        named = process.run([compiler.toolchain.compiler, "-print-prog-name=ar"]).stdout.strip()
        command: process.Command = [tools.require(named), "rcsD", _ARCHIVE, *objects]
        process.run_or_raise(command, folder, ToolMissing, "the HAL could not be archived")

    return cached("archive", map(str, objects), archive) / _ARCHIVE
