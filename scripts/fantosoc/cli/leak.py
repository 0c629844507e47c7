"""Test whether an implementation gives away its secrets."""

import argparse

from fantosoc.cli.parser import add_commands


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_commands(parser, "test", ["timing", "attack", "power", "glitch", "matrix"], "leak_")
