"""Renders a report as a self-contained web page, in which no text acts as mark-up."""

import re
from collections.abc import Mapping, Sequence
from html import escape

from fantosoc.report.layout import Chart, Detail, Heading, Part, Report, Table, Verbatim
from fantosoc.support import files
from fantosoc.support.resources import package_file

_STYLE = files.read_text(package_file("report/page.css"))
_SORTING = files.read_text(package_file("report/page.js"))


def _table(table: Table) -> str:
    """Return a table that sorts on a click; columns aligned to the right sort as numbers."""
    classes = [' class="number"' if side == ">" else "" for side in table.align]

    def line(cells: Sequence[str], template: str) -> str:
        parts = map(template.format, classes, map(escape, cells))
        return f"<tr>{''.join(parts)}</tr>\n"

    title = _part(Heading(table.title)) if table.title else ""
    head = f"<thead>{line(table.header, '<th{}><button>{}</button></th>')}</thead>"
    body = "".join(line(row, "<td{}>{}</td>") for row in table.rows)
    return f'{title}<div class="scroll"><table>{head}<tbody>{body}</tbody></table></div>'


def _part(part: Part) -> str:
    match part:
        case Table():
            return _table(part)
        case Heading():
            return f"<h2>{escape(part.text)}</h2>"
        case Verbatim():
            return f'<pre class="scroll">{escape(part.text)}</pre>'
        case Detail():
            return "\n".join(map(_part, part.parts))
        case Chart():
            from fantosoc.report import chart  # Matplotlib is slow to import

            caption = f"<figcaption>{escape(part.caption)}</figcaption>"
            return f"<figure>{chart.svg(part)}{caption}</figure>"
    return "<p>" + re.sub("`([^`]+)`", r"<code>\1</code>", escape(part)) + "</p>"


def render(title: str, report: Report, tools: Mapping[str, str]) -> str:
    versions = "; ".join(f"{name}: {version}" for name, version in tools.items())
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<link rel="icon" href="data:,"><title>{escape(title)}</title>',
            f"<style>{_STYLE}</style></head><body><h1>{escape(title)}</h1>",
            *map(_part, report),
            f"<footer>{escape(versions)}</footer><script>{_SORTING}</script></body></html>\n",
        ]
    )
