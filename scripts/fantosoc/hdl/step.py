"""One run of a tool on a design."""

import re
import subprocess
from pathlib import Path
from typing import Protocol

from fantosoc.errors import BadInput
from fantosoc.support import files, process

_ERROR_LINES = 12
_IN_PLAIN_RTL = (
    "only Quartus has Intel's megafunctions. Write it as plain RTL, from which Quartus infers the "
    "same: `a * b` for a multiplier, or an array for a memory"
)
# For what the tools would otherwise explain in their own terms.
_ADVICE = {
    r"Cannot find file containing module: '(?i:alt|lpm_|[sd]cfifo|cyclone)": _IN_PLAIN_RTL,
    r'cannot find resource library "(altera|lpm|cyclone)': _IN_PLAIN_RTL,
    "Cannot find file containing module": "list its file under `rtl` in the manifest",
    "Cannot find include file": "list its folder under `include_dirs` in the manifest",
    "Parameter pin not found": "correct that name, in the RTL or the manifest's `parameters`",
    r"unhandled IIR_PREDEFINED_ARRAY_(RO|S[LR])": (
        "GHDL cannot synthesise this operator. Use numeric_std's `rotate_left` or `shift_left` "
        "on an `unsigned`, or join slices with `&`"
    ),
    r": [^:]*unhandled|: synth_\w+: unhandled": (
        "GHDL cannot synthesise this. Write it with numeric_std, or as a function with a loop"
    ),
}


class Copied(Protocol):
    def with_real_names(self, log: str) -> str: ...


def _refusal(problem: str, log: str) -> BadInput:
    # The first error is the one to mend. Warnings may come before it.
    lines = log[max(0, log.find("%Error")) :].splitlines()[:_ERROR_LINES]
    for symptom, advice in _ADVICE.items():
        if line := next((line for line in lines if re.search(symptom, line)), None):
            return BadInput(f"{re.sub(r'^%Error[-A-Z]*: ', '', line)}; {advice}.")
    return BadInput("\n".join([f"{problem}:", *lines]))


def run_on_copies(design: Copied, command: process.Command, folder: Path, problem: str) -> str:
    """Runs a tool on what `copy_into` wrote, and returns what it said."""
    outcome = process.run(command, cwd=folder)
    log = design.with_real_names(outcome.stdout)
    if outcome.returncode:
        raise _refusal(problem, log)
    return log


def output_of(design: Copied, command: process.Command, folder: Path, problem: str) -> str:
    """Likewise, for a tool that prints RTL, into which its warnings must not be mixed."""
    with process.child(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tool:
        output, log = (files.decode_text(it, "surrogateescape") for it in tool.communicate())
    if tool.returncode:
        raise _refusal(problem, design.with_real_names(log))
    return output
