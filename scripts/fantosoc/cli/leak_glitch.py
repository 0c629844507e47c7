"""Test masked hardware in the robust probing model, with glitches."""

import argparse
from pathlib import Path

from fantosoc.cli import options as shared
from fantosoc.cli.leak_verdict import conclude
from fantosoc.support import tools


def _parameter(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    if not (value.isascii() and value.isdigit() and len(value) < 10):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=NUMBER")
    return name, int(value)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_selection(parser)
    shared.add_build(parser)
    rtl = parser.add_argument_group(
        "a design by itself, in place of a selection",
        "PORT is NAME, NAME[3] or NAME[7:4]. WHEN is the cycles 2, 2-5 or 2-, outside which the "
        "shares are 0, or `each` for another secret in every cycle. All but --top and --cycles "
        "may repeat.",
    )
    text = "Verilog or VHDL"
    rtl.add_argument("--rtl", nargs="+", action="extend", type=Path, metavar="FILE", help=text)
    rtl.add_argument("--top", metavar="M", help="the module or entity")
    text = "a parameter or generic of it"
    shared.add_repeated(rtl, "--parameter", "NAME=N", text, type=_parameter)
    shared.add_repeated(rtl, "-I", "DIR", "for included files", dest="include_dirs", type=Path)
    shared.add_repeated(rtl, "-D", "NAME[=VALUE]", "a macro", dest="defines")
    shared.add_repeated(rtl, "--liberty", "FILE", "the cells of a netlist", type=Path)
    text = "the shares of one secret: drawn for each trace, and held"
    shared.add_repeated(rtl, "--secret", "PORT,PORT...[@WHEN]", text)
    shared.add_repeated(rtl, "--random", "PORT", "fresh in every cycle")
    shared.add_repeated(rtl, "--mask", "PORT", "random, but drawn once for each trace and held")
    text = "held at each value that the logic compares; or these, cycle by cycle"
    shared.add_repeated(rtl, "--public", "PORT[=V,V...]", text)
    shared.add_number(rtl, "--cycles", "(default: until the design settles)")

    test = parser.add_argument_group("the test", argument_default=argparse.SUPPRESS)
    test.add_argument("--model", help="glitch+transition (the default), or glitch")
    shared.add_number(test, "--order", "1 (the default) or 2 probes at once", type=int)
    text = "of both classes, for each fixed value (default: 100,000 with --rtl, or else 20,000)"
    shared.add_number(test, "--traces", text)
    shared.add_number(test, "--fixed-values", "how many to try")
    test.add_argument("--seed", type=int, help="of the secrets and masks (default: 1)")
    shared.add_outputs(parser, "json", "html", "markdown", "latex")


def execute(options: argparse.Namespace) -> int:
    from fantosoc.commands.leakage.glitch import command, report  # NumPy is slow to import

    lab = shared.lab(options)
    flags = "rtl top include_dirs defines liberty secret random mask public cycles "
    flags += "model order traces fixed_values seed"
    results = command.glitch_tests(
        lab=lab, parameters=dict(options.parameter), **shared.chosen(options, flags)
    )
    return conclude(options, lab, report, results, yosys=tools.version("yosys"))
