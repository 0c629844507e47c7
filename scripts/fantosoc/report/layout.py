"""A report as its tables and notes, before it takes the form of text, Markdown or LaTeX."""

from collections.abc import Sequence
from typing import NamedTuple

from fantosoc.report import text_table


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str  # a `<` or a `>` for each column
    title: str = ""


class Verbatim(NamedTuple):
    """Lines that keep their breaks and indentation, such as a call stack."""

    text: str


Report = Sequence[Table | Verbatim | str]  # a string is a paragraph


def to_text(report: Report) -> str:
    """A blank line parts each table from its neighbours."""
    text = ""
    for previous, part in zip([None, *report], report, strict=False):
        if text and (isinstance(part, Table) or isinstance(previous, Table)):
            text += "\n"
        if isinstance(part, Table):
            text += f"{part.title}\n" * bool(part.title)
            text += text_table.render(part.header, part.rows, part.align)
        elif isinstance(part, Verbatim):
            text += part.text.rstrip("\n") + "\n"
        else:
            text += text_table.wrap(part)
    return text
