"""Prove a circuit secure against probing, and write it as masked C."""

import argparse

from fantosoc.cli.parser import add_commands


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_commands(parser, "action", ["check", "emit"], "mask_")
