"""One run of a tool on a design."""

from pathlib import Path

from fantosoc.errors import BadInput
from fantosoc.hdl.design import Design
from fantosoc.support import process

_ERROR_LINES = 12


def run_on_copies(design: Design, command: process.Command, folder: Path, problem: str) -> str:
    """Runs a tool on what `Design.copy_into` wrote, and returns what it said."""
    outcome = process.run(command, cwd=folder)
    log = design.with_real_names(outcome.stdout)
    if outcome.returncode:
        # The first error is the one to mend. Warnings may come before it.
        lines = log[max(0, log.find("%Error")) :].splitlines()
        raise BadInput("\n".join([f"{problem}:", *lines[:_ERROR_LINES]]))
    return log
