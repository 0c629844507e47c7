"""Results as JSON and CSV."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

FORMAT = 1

Row = dict[str, Any]


def to_json(kind: str, tools: Mapping[str, str], rows: Sequence[Row]) -> str:
    document = {"format": FORMAT, "kind": kind, "tools": tools, "rows": rows}
    return json.dumps(document, indent=1) + "\n"


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    text = " ".join(value) if isinstance(value, list) else value
    # A spreadsheet would take a cell such as -O2 for a formula.
    if isinstance(text, str) and text.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{text}"
    return text


def to_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    columns = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue()
