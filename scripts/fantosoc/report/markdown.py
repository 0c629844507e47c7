"""A report as GitHub-flavoured Markdown, in which no text acts as mark-up."""

import re
import textwrap
from collections.abc import Iterable

from fantosoc.report.layout import Report, Table, Verbatim

_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$#]|^[-+=]|(?:(?<=^\d)|(?<=^\d\d))[.)](?= )")


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _part(part: Table | Verbatim | str) -> str:
    if isinstance(part, Verbatim):
        return textwrap.indent(part.text.rstrip("\n"), " " * 4) + "\n"
    if isinstance(part, str):
        return _escape(part) + "\n"
    head, *body = (_line(map(_escape, row)) for row in (part.header, *part.rows))
    rule = _line("--:" if side == ">" else "---" for side in part.align)
    return f"**{_escape(part.title)}**\n\n" * bool(part.title) + "".join([head, rule, *body])


def render(report: Report) -> str:
    return "\n".join(map(_part, report))
