"""The page and its parts. Every function takes plain text and escapes it."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import NewType

Html = NewType("Html", str)

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2430; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.2rem }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #dde1e7; text-align: left }
.number { text-align: right }
th button { all: unset; cursor: pointer }
th button:focus-visible { outline: 2px solid #0072b2 }
th[aria-sort=ascending] button::after { content: " \\25b2" }
th[aria-sort=descending] button::after { content: " \\25bc" }
figure { margin: 1rem 0 }
svg { max-width: 100%; height: auto }
figcaption, footer { color: #56607a; font-size: .9em }
footer { margin-top: 3rem }
"""

_SORTING = """
for (const header of document.querySelectorAll("th")) header.onclick = () => {
  const sign = header.getAttribute("aria-sort") == "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = header.closest("table").tBodies[0];
  const text = row => row.cells[header.cellIndex].textContent;
  const number = row => parseFloat(text(row).replaceAll(",", ""));
  const order = header.className == "number"
    ? (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b))
    : (a, b) => sign * text(a).localeCompare(text(b));
  body.append(...[...body.rows].sort(order));
};
"""


def heading(text: str) -> Html:
    return Html(f"<h2>{escape(text)}</h2>")


def paragraph(text: str) -> Html:
    return Html(f"<p>{escape(text)}</p>")


def verbatim(text: str) -> Html:
    return Html(f'<pre class="scroll">{escape(text)}</pre>')


def figure(svg: Html, caption: str) -> Html:
    return Html(f"<figure>{svg}<figcaption>{escape(caption)}</figcaption></figure>")


def table(header: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> Html:
    """Sorts on a click. `align` has a `<` for each column of text and a `>` for each of numbers."""
    classes = [' class="number"' if side == ">" else "" for side in align]

    def line(cells: Sequence[str], template: str) -> str:
        parts = (template.format(c, escape(cell)) for c, cell in zip(classes, cells, strict=True))
        return f"<tr>{''.join(parts)}</tr>\n"

    head = line(header, "<th{}><button>{}</button></th>")
    body = "".join(line(row, "<td{}>{}</td>") for row in rows)
    return Html(
        f'<div class="scroll"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'
    )


def render(title: str, parts: Sequence[Html], tools: Mapping[str, str]) -> str:
    versions = "; ".join(f"{name}: {version}" for name, version in tools.items())
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<link rel="icon" href="data:,"><title>{escape(title)}</title>',
            f"<style>{_STYLE}</style></head><body><h1>{escape(title)}</h1>",
            *parts,
            f"<footer>{escape(versions)}</footer><script>{_SORTING}</script></body></html>\n",
        ]
    )
