"""Reads the cycle counts in a results file, a console log or a performance-counter report."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fantosoc.errors import BadInput
from fantosoc.report import document
from fantosoc.soc import protocol
from fantosoc.soc.system import System
from fantosoc.support import files
from fantosoc.support.json_object import JsonObject

_CIPHER_FIELDS = ("cipher", "impl", "mode", "direction")
_FUNCTION_FIELDS = ("function", "impl", "operation")
_DEFAULTS = {"cache": "on", "shares": 1, "rng": "none"}
# Colours and cursor moves, window titles, character sets, and any other control character.
_TERMINAL_CODES = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]"
    r"|[\x00-\x08\x0b-\x1f\x7f\ufeff]"
)
_MARKDOWN_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_PROTOCOL_LINE = re.compile(r"@F(\d+) (result|failed)\b(?:[^*]*\*[0-9a-f]{8})?")
# A spreadsheet may group the digits, or add decimals that are all zero.
_WHOLE_NUMBER = re.compile(r"([0-9]{1,20}|[0-9]{1,3}(?:[,.'\s][0-9]{3}){1,6})(?:[.,]00?)?")
# A counter report's row is `|name|percent|time|clocks|occurrences|`. Only its shape tells it,
# since people paste rows with no header, with a prefix, or with the spaces squeezed out.
_FIGURE = r"\s*+-?(?:[0-9][0-9.,]*+(?:e[-+]?[0-9]+)?|nan|inf)\s*+"
_START = rf"\|\s*+([^|]++)\|{_FIGURE}\|"
_ROW = re.compile(
    rf"{_START}{_FIGURE}\|\s*+([0-9]{{1,20}})\s*+\|\s*+([0-9]{{1,10}})\s*+(?:\||$)", re.IGNORECASE
)
# No other table gives a time to five decimals, or follows a name of this width with a percentage.
_BROKEN_ROW = re.compile(
    rf"{_START}\s*+[0-9]+\.[0-9]{{5}}\s*+\||\|[^|]{{15}}\|(?=[^|]{{5,8}}\|){_FIGURE}\|",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Count:
    """Holds the cycles of a benchmark, or of a report's section, which has no CPU."""

    subject: str
    cycles: int
    cpu: str = ""
    occurrences: int | None = None

    @property
    def ran(self) -> bool:
        """Tell whether the counter was started, in which case it counts at least one cycle."""
        return self.cycles > 0 and self.occurrences != 0


def _whole_number(row: Mapping[str, Any], name: str) -> int:
    if match := _WHOLE_NUMBER.fullmatch(str(row[name]).strip()):
        return int(re.sub(r"\D", "", match[1]))
    raise ValueError(f"`{name}` is {str(row[name])[:30]!r}, not a whole number")


def _system_changes(row: Mapping[str, Any], words: Mapping[str, str]) -> list[str]:
    """List how a row's system differs from the default, which holds if it names none."""
    sizes = [_whole_number(row, name) if name in row else None for name in ("icache", "dcache")]
    if sizes == [None, None] and not row.keys() & {"memory", "isa"}:
        return []
    try:
        memory, isa = words.get("memory"), words.get("isa")
        system = System.named(words["cpu"], words["cache"], sizes[0], sizes[1], memory, isa=isa)
    except BadInput as error:
        raise ValueError(str(error).rstrip(".")) from error
    return system.changes.split(", ")[1:]


def _benchmark(given: Any, place: str) -> Count:
    try:
        if not isinstance(given, dict):
            raise ValueError("it is not an object")
        row = _DEFAULTS | {name: value for name, value in given.items() if value not in (None, "")}
        names = _FUNCTION_FIELDS if "function" in row and "cipher" not in row else _CIPHER_FIELDS
        if "message_bytes" in row:  # in a log, a function's `bytes` are all of its arguments
            row["bytes"] = row["message_bytes"]
        if absent := [name for name in ("cpu", *names, "bytes", "cycles") if name not in row]:
            raise ValueError(f"it has no `{absent[0]}`")
        words = {name: _TERMINAL_CODES.sub("", str(row[name])).strip().lower() for name in row}
        if words.get("verified") == "false":
            raise ValueError("its output was not verified")
        shares, length, cycles = (_whole_number(row, n) for n in ("shares", "bytes", "cycles"))
        ad_length = _whole_number(row, "ad_bytes") if "ad_bytes" in row else 0
        changes = _system_changes(row, words)
    except ValueError as error:
        raise ValueError(f"{place}: {error}. Save it again with `fantosoc bench`") from error
    parts = [
        " ".join(words[name] for name in names),
        *([] if words["cache"] == "on" else [f"cache {words['cache']}"]),
        *changes,
        *([] if shares == 1 else [f"{shares} shares"]),
        *([] if words["rng"] == "none" else [f"rng {words['rng']}"]),
        *([f"{length} B"] if length or names is _CIPHER_FIELDS else []),
        *([f"{ad_length} B of AD"] if ad_length else []),
    ]
    return Count(", ".join(parts), cycles, words["cpu"])


def _from_json(text: str) -> list[Count]:
    content = JsonObject.of_json(text, "it")
    if content.get("kind", str, "") != "bench" or "rows" not in content:
        raise ValueError("it does not hold `bench` results. Write them with `bench --json FILE`")
    if content.get("format", int, 0) != document.FORMAT:
        raise ValueError(f"its `format` is not {document.FORMAT}. Update fantosoc")
    return [_benchmark(row, f"row {n}") for n, row in enumerate(content.get("rows", list), 1)]


def _from_csv(lines: list[str]) -> Iterator[Count]:
    """Yield the counts below the header that `bench --csv` writes, if a line is that header."""
    for start, line in enumerate(lines):
        if "impl" not in line.lower():
            continue
        for delimiter in ",;\t":
            header = [cell.strip(' "').lower() for cell in line.split(delimiter)]
            if {"impl", "cycles"} <= set(header):
                body = io.StringIO("\n".join(lines[start + 1 :]))
                reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True)
                for cells in reader:
                    place = f"line {start + 1 + reader.line_num}"
                    if any(cell.strip() for cell in cells[len(header) :]):
                        raise ValueError(f"{place} has more cells than the header. Save it again")
                    if header.index("cycles") + 1 == len(cells) < len(header) and cells[-1]:
                        raise ValueError(f"{place} is cut short. Save it again")
                    if any(map(str.strip, cells)) and [c.strip().lower() for c in cells] != header:
                        yield _benchmark(dict(zip(header, cells, strict=False)), place)
                return


def _report_row(line: str, number: int) -> Count | None:
    """Read a row of Intel's `perf_print_formatted_report`, as either C library prints it."""
    if match := _ROW.search(line):
        return Count(" ".join(match[1].split()), int(match[2]), occurrences=int(match[3]))
    if _BROKEN_ROW.search(line):
        raise ValueError(
            f"line {number} is a report row that is cut short or damaged. Copy it again, unwrapped"
        )
    return None


def _from_console(lines: list[str]) -> list[Count]:
    counts: list[Count] = []
    latest_result = None
    for number, text in enumerate(lines, 1):
        if found := _PROTOCOL_LINE.search(text):
            if not found[0].encode().startswith(protocol.PREFIX):
                raise ValueError(f"line {number} is from another version. Update fantosoc")
            if not (line := protocol.decode(found[0].encode())):
                raise ValueError(f"line {number} is cut short or damaged. Copy it again, unwrapped")
            if line.kind == "result":
                counts.append(_benchmark(dict(line.fields), f"line {number}"))
                latest_result = number
            elif latest_result == number - 1:  # its output was wrong, so its count means nothing
                counts.pop()
        elif section := _report_row(text, number):
            counts.append(section)
    return counts


def parse(text: str) -> list[Count]:
    """Return the counts. A damaged one raises an error that gives its place and the fix."""
    text = _MARKDOWN_FENCE.sub("", text)
    if re.match(r'\s*\{\s*["}]', text):
        counts = _from_json(text)
    else:
        lines = _TERMINAL_CODES.sub("", text.replace("\0", "")).split("\n")
        try:
            counts = list(_from_csv(lines)) or _from_console(lines)
        except csv.Error as error:
            raise ValueError(f"it is not valid CSV ({error}). Save it again") from error
    if not counts:
        raise ValueError(
            "it holds no cycle counts. Give a file from `bench --json`, `--csv` or `--log`, "
            "or the table of a performance-counter report"
        )
    return counts


def read(path: str | Path) -> list[Count]:
    text = files.read_text(path)
    try:
        return parse(text)
    except (ValueError, BadInput) as error:
        raise BadInput(f"{files.display_name(path)}: {error}.") from error
