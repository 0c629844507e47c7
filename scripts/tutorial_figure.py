"""Measures what the tutorial shows of `fantosoc check`."""

import tempfile
from pathlib import Path

from fantosoc.check.command import review
from fantosoc.new.command import write_example
from fantosoc.check import report as review_report
from fantosoc.cpus import OPEN_CPUS


def check_output() -> str:
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent, "gf")
        write_example(folder)
        found = review(folder, OPEN_CPUS)
    return f"```text\n{review_report.text(found.units, found.kernels)}```\n"
