"""How every leakage test ends: its reports, and its exit status."""

from collections.abc import Sequence
from types import ModuleType

from fantosoc.cli.options import Outputs
from fantosoc.errors import CheckFailed, Inconclusive
from fantosoc.lab import Lab
from fantosoc.report import document


def deliver(outputs: Outputs, lab: Lab, report: ModuleType, rows: Sequence[document.Row]) -> int:
    """`report` has `text` and `html`."""
    outputs.write(
        report.text(rows),
        {
            "json": lambda: document.to_json("leak", lab.tool_versions(), rows),
            "html": lambda: report.html(rows, lab.tool_versions()),
        },
    )
    if any(row["leaks"] for row in rows):
        return CheckFailed.exit_status
    return Inconclusive.exit_status if any(row["leaks"] is None for row in rows) else 0
