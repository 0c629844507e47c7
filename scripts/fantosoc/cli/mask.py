"""Prove a circuit secure against probing, and write it as masked C."""

import argparse

from fantosoc.cli import options as shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_commands(parser, "action", ["check", "emit"], "mask_")
