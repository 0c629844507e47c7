"""Test whether an implementation gives away its secrets."""

import argparse

from fantosoc.cli import options as shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_commands(parser, "test", ["timing", "attack", "power"], "leak_")
