"""Declares the flags that several commands share."""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

from fantosoc.cores import CPUS
from fantosoc.lab import Lab, open_lab
from fantosoc.soc.system import CACHE_SETTINGS, MEMORY_FIELDS
from fantosoc.support import files
from fantosoc.targets.board.platform import DEFAULT_TIMEOUT_SECONDS
from fantosoc.targets.console_log import ConsoleLog

Flags = argparse._ActionsContainer  # a parser, or a group of its flags

SELECT_HELP = {
    "cpu": "vexriscv (the default), nios2, nios2f (with --board) or host",
    "cipher": "a cipher from `fantosoc list`",
    "function": "a [[function]], such as an AEAD, a hash, a KEM or a signature",
    "impl": "an implementation from `fantosoc list` (default: all)",
    "mode": "ecb, cbc or ctr (default: all)",
    "direction": "encrypt or decrypt (default: both)",
    "operation": "encrypt, decrypt, hash, keypair, enc, dec, sign, open or call (default: all)",
    "ad_bytes": "the length of an AEAD's associated data (default: 0)",
    "cache": "on (the default), or off for no data cache",
    "icache": "bytes of instruction cache: a power of two from 512 to 32768 (default: 4096)",
    "dcache": "bytes of data cache, likewise, or none (default: 4096 on vexriscv, 2048 on nios2)",
    "memory": "onchip (the default); in simulation also wait:N, for N wait states, or sdram",
    "ram": "bytes of RAM, such as 256k; in simulation up to 64M (default: 156k, or the board's)",
    "isa": "vexriscv's instruction set: rv32im (the default), then any of _zbb, _zbkb, _zbkc, "
    "_zbkx, _zknd, _zkne, _zknh or _zkn",
    "shares": "how many shares masked code uses (default: each implementation's own)",
    "rng": "where masks come from: fast (the default), slow or drbg",
}
SYSTEM = "cpu cache icache dcache memory ram isa"  # the flags that describe one system
_FORM_NAMES = {"markdown": "Markdown", "latex": "LaTeX"}


def length(text: str) -> int:
    return 0 if text == "0" else positive(text)


def positive(text: str) -> int:
    digits = text.replace(",", "").replace("_", "")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 20 and int(digits) > 0):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(digits)


def add_number(parser: Flags, flag: str, text: str, **how: Any) -> None:
    """Add a flag that takes a whole number, which must be positive unless `type` is given."""
    how.setdefault("type", positive)
    parser.add_argument(flag, metavar="N", help=text, **how)


def add_repeated(parser: Flags, flag: str, metavar: str | None, text: str, **how: Any) -> None:
    """Add a flag whose values gather in a list."""
    parser.add_argument(flag, action="append", default=[], metavar=metavar, help=text, **how)


def add_switch(parser: Flags, flag: str, text: str) -> None:
    parser.add_argument(flag, action="store_true", help=text)


def add_selection(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("selection", "Each flag may repeat.")
    for name, text in SELECT_HELP.items():
        kind = {"shares": positive, "ad_bytes": length}.get(name, str)
        add_repeated(group, f"--{name.replace('_', '-')}", None, text, type=kind)


def add_memory(parser: argparse.ArgumentParser, **how: Any) -> None:
    """Add the cache, memory and --isa flags to a command that has no selection."""
    for name in (*MEMORY_FIELDS, "ram", "isa"):
        parser.add_argument(f"--{name}", help=SELECT_HELP[name], **how)


def add_system(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `SYSTEM`, for a command that takes their defaults from a manifest."""
    parser.add_argument("--cpu", choices=CPUS, help="default: that of --with's system, or vexriscv")
    parser.add_argument("--cache", choices=CACHE_SETTINGS, default="on")
    add_memory(parser)


def given(options: argparse.Namespace, names: str) -> dict[str, Any]:
    """Return those of the named flags that the command has, as keyword arguments."""
    return {name: getattr(options, name) for name in names.split() if name in options}


def chosen(options: argparse.Namespace, more: str = "") -> dict[str, Any]:
    return given(options, " ".join([*SELECT_HELP, more]))


def add_folders(parser: Flags) -> None:
    text = "a folder with units and kernels of your own, as `fantosoc new` writes; may repeat"
    add_repeated(parser, "--with", "DIR", text, dest="folders", type=Path)


def add_compiler(parser: Flags) -> None:
    parser.add_argument("--cc", help="another GCC, or clang (default: the CPU's GCC)")
    parser.add_argument("--cflags", default="", help="more compiler flags, after our -O2")


def add_build(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("building")
    add_folders(group)
    add_compiler(group)
    add_units(group)


def add_units(parser: Flags) -> None:
    text = "the SoC's units, comma-separated, or none (default: all)"
    parser.add_argument("--units", action="append", help=text)


def seconds(text: str) -> float:
    if not (re.fullmatch(r"[0-9]{0,6}\.?[0-9]{1,6}", text) and float(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")
    return float(text)


def add_cable(parser: Flags) -> None:
    parser.add_argument("--cable", help="a number or name from `jtagconfig`, if several fit")
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=DEFAULT_TIMEOUT_SECONDS,
        metavar="SECONDS",
        help="how long the board may be silent (default: %(default)g)",
    )


def add_target(parser: argparse.ArgumentParser) -> None:
    """Add the flags with which a command that calls `lab` works on a board."""
    parser.add_argument("--log", metavar="FILE", help="save the console's output, for `compare`")
    group = parser.add_argument_group("running on a board")
    text = "a board's name, or its description file"
    group.add_argument("--board", dest="run_on", metavar="B", help=text)
    group.add_argument("--port", help="the serial port of a system built with `--console uart`")
    text = "a compiled project outside build/, to program the board from; may repeat"
    add_repeated(group, "--project", "DIR", text, type=Path)
    add_cable(group)


def _console_log(options: argparse.Namespace) -> ConsoleLog | None:
    """Return a log that is saved when the command ends, even in failure."""
    if options.log is None:
        return None
    log = ConsoleLog()

    def save() -> None:
        if log.content:
            with files.replacing(options.log) as file:
                file.write(log.content)

    options.at_end.callback(save)
    return log


def lab(options: argparse.Namespace) -> Lab:
    """Open the lab that the command's flags describe."""
    keywords = given(options, "folders cc cflags units port cable project timeout")
    if "run_on" in options:
        keywords |= {"board": options.run_on, "log": _console_log(options)}
    made = open_lab(**keywords)
    options.at_end.callback(made.close)
    return made


def report_skipped(lab: Lab) -> None:
    for variant, reason in lab.skipped.items():
        print(f"Skipped {variant}: {reason.partition('. ')[0]}.", file=sys.stderr)


def add_outputs(parser: argparse.ArgumentParser, *forms: str) -> None:
    for form in forms:
        text = (
            f"also write {_FORM_NAMES.get(form, form.upper())}; - prints it in place of the table"
        )
        parser.add_argument(f"--{form}", metavar="FILE", help=text)
    if "html" in forms:
        text = "write the page's figures as .pdf, .svg or .png: NAME.pdf, NAME-2.pdf and so on"
        parser.add_argument("--plot", metavar="FILE", help=text)
