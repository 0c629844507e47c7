"""Parses commands, and imports a command's module only when that command is used."""

import argparse
import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from fantosoc.errors import BadInput, unknown_name


class Parser(argparse.ArgumentParser):
    def __init__(self, module: str = "", **settings: Any) -> None:
        """Take the name of a module with `add_arguments`, and `execute` or commands of its own."""
        super().__init__(**settings)
        self._module = module

    def load(self) -> None:
        if self._module:
            module, self._module = importlib.import_module(f"fantosoc.cli.{self._module}"), ""
            self.set_defaults(execute=getattr(module, "execute", None))
            add_verbose(self)
            module.add_arguments(self)

    def parse_known_args(self, *arguments: Any, **keywords: Any) -> Any:
        self.load()
        return super().parse_known_args(*arguments, **keywords)

    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See `{self.prog} --help`.")

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        if action.choices is not None and value not in action.choices:
            raise unknown_name(action.dest, str(value), map(str, action.choices))


def add_verbose(parser: argparse.ArgumentParser) -> None:
    text = "show every tool's command line"
    parser.add_argument(
        "-v", "--verbose", action="store_true", default=argparse.SUPPRESS, help=text
    )


def add_commands(
    parser: argparse.ArgumentParser, kind: str, names: Sequence[str], prefix: str = ""
) -> None:
    """Add a command for each named module of this package, with its docstring as help."""
    commands = parser.add_subparsers(dest=kind, required=True, metavar=kind.upper())
    for name in names:
        source = Path(__file__).with_name(f"{prefix}{name}.py").read_bytes()
        summary = source.split(b'"""')[1].decode()
        commands.add_parser(
            name, module=prefix + name, help=summary, description=summary, allow_abbrev=False
        )
