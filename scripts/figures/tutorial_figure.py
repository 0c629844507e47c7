"""Measures what docs/getting-started.md shows of `fantosoc check`."""

import tempfile
from pathlib import Path

from fantosoc.commands.check import report as review_report
from fantosoc.commands.check.command import check_folder
from fantosoc.commands.new.command import new
from fantosoc.cores import OPEN_CPUS
from fantosoc.report import layout


def check_output() -> str:
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent, "gf")
        new(folder)
        found = check_folder(folder, cpu=OPEN_CPUS)
    return f"```text\n{layout.to_text(review_report.report(found))}```\n"
