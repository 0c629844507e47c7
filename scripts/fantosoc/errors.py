"""Defines the expected failures. Each says what is wrong and what to do, and has an exit status."""

import difflib
from collections.abc import Iterable

NOT_RUN_TO_END = 125  # the status of `run`, where any other could be the program's own
PARKED = 124  # its status for a program that ends in an endless loop


class FantosocError(Exception):
    """The command line reports this failure in one message, with no traceback."""

    exit_status = 3  # never 1 by default, which would read as a leak


class CheckFailed(FantosocError):
    """The thing under test is wrong: a bad output, a leak, a regression."""

    exit_status = 1


class BadInput(FantosocError):
    """The user's arguments or files are at fault."""

    exit_status = 2


class DoesNotFit(BadInput):
    """A program, or its message, is too large for the RAM."""


class ToolMissing(FantosocError):
    """A program or a board that the work needs is absent."""


class ToolFailed(FantosocError):
    """A program that the work needs failed, or fantosoc did. Nothing is known of the design."""


class Inconclusive(FantosocError):
    """The check ran, but gathered too little to decide."""

    exit_status = 4


class ProgramFault(FantosocError):
    """Firmware did not run to its end: a trap, a stack overflow, an endless loop."""

    exit_status = 1


def unknown_name(what: str, name: str, valid: Iterable[str]) -> BadInput:
    """Return the error for a misspelt name, with the nearest valid one."""
    names = list(dict.fromkeys(valid))
    nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.4)
    hint = f"; did you mean {nearest[0]!r}?" if nearest else "."
    return BadInput(f"unknown {what} {name!r}{hint} Choose from: {', '.join(names)}")
