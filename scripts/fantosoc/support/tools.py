"""Finds the external programs, and says how to get one that is missing."""

import functools
import re
import shutil

from fantosoc.errors import ToolMissing
from fantosoc.support import process

DEBIAN_PACKAGES = {
    "verilator": "verilator",
    "g++": "g++",
    "gcc": "gcc",
    "clang": "clang",
    "make": "make",
    "riscv64-unknown-elf-gcc": "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf",
    "yosys": "yosys",
    "yosys-abc": "yosys",
    "ghdl": "ghdl",
    "tclsh": "tcl",
    "java": "default-jre-headless",
}


def install_advice(program: str) -> str:
    if program in DEBIAN_PACKAGES:
        return f"sudo apt-get install {DEBIAN_PACKAGES[program]}"
    return "install it, or give its full path"


def require(program: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise ToolMissing(f"{program} was not found on PATH; {install_advice(program)}")
    return path


@functools.cache
def banner(program: str) -> str:
    """The first line of its `--version`."""
    flag = "-V" if program == "yosys" else "--version"
    return process.run([require(program), flag]).stdout.partition("\n")[0].strip()


def version(program: str) -> str:
    number = re.search(r"\d+(\.\d+)+", banner(program))
    return number[0] if number else "unknown"
