"""Encrypt a file or a pipe, on the host, a simulated CPU or a board."""

import argparse
import sys
from collections.abc import Callable

from fantosoc.cli import options as shared
from fantosoc.commands.crypt.command import encrypt_file
from fantosoc.cores.host import HOST
from fantosoc.errors import BadInput
from fantosoc.support import files

_SELECT_HELP = {
    "cipher": "a cipher from `fantosoc list` (default: fantomas)",
    "mode": "ecb, cbc or ctr",
    "cpu": "host (the default), vexriscv (the default with --board), nios2 or nios2f",
    "impl": "an implementation from `fantosoc list` (default: the fastest constant-time one)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "(default: a pipe)"
    parser.add_argument("input", nargs="?", default=files.STANDARD_STREAM, metavar="IN", help=text)
    parser.add_argument("-o", "--output", metavar="OUT", help="default: stdout")
    parser.add_argument("--key", metavar="HEX", help="other users can see it; prefer --key-file")
    parser.add_argument("--key-file", metavar="FILE", help="the key, as hex or as raw bytes")
    parser.add_argument("--iv", metavar="HEX", help="one block, for cbc and ctr")
    parser.add_argument("--tweak", metavar="HEX", help="for a cipher that has one")
    text = "no PKCS#7 padding in ecb and cbc"
    parser.add_argument("--no-pad", dest="pad", action="store_false", help=text)
    group = parser.add_argument_group("selection")
    for name, text in (shared.SELECT_HELP | _SELECT_HELP).items():
        if name not in ("direction", "function", "operation", "ad_bytes"):
            kind = shared.positive if name == "shares" else str
            group.add_argument(f"--{name}", type=kind, help=text)
    shared.add_build(parser)
    shared.add_target(parser)


def through(transform: Callable[..., object], options: argparse.Namespace) -> int:
    if options.log is not None and options.cpu in (None, HOST.name) and options.run_on is None:
        raise BadInput("--log saves a soft CPU's console; leave it out on the host.")
    keywords = shared.chosen(options, "key key_file iv tweak pad")
    output = files.STANDARD_STREAM if options.output is None else options.output
    transform(options.input, output, lab=shared.lab(options), **keywords)
    return 0


def execute(options: argparse.Namespace) -> int:
    if options.output is None and sys.stdout.isatty():
        raise BadInput("ciphertext would garble the terminal; give -o FILE, or `-o -` to insist.")
    return through(encrypt_file, options)
