"""Words the lines beneath a table for a paper, with which a reader can repeat it."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

from fantosoc.report.document import Record

_FIELDS = "cpu isa cache icache dcache memory ram units board source bytes ad_bytes traces seed"


def _words(value: object) -> str:
    return " ".join(map(str, value)) or "none" if isinstance(value, list) else str(value)


def notes(tools: Mapping[str, str], results: Sequence[Record]) -> list[str]:
    rows, settings = [result.row() for result in results], []
    for name in _FIELDS.split():
        values = dict.fromkeys(_words(row[name]) for row in rows if row.get(name) is not None)
        if values:
            settings.append(f"{name} {', '.join(values)}")
    if flags := [row["cflags"].split() for row in rows if row.get("cflags")]:
        common = [flag for flag in flags[0] if all(flag in others for others in flags)]
        own = "" if all(row == common for row in flags) else ", and each implementation's own"
        settings.append(f"cflags {' '.join(common)}{own}")
    tools = {"fantosoc": version("fantosoc"), **tools}
    versions = [f"{name} {text}" for name, text in tools.items()]
    lists = {"Settings": settings, "Tools": versions}
    return [f"{heading}: {'; '.join(items)}." for heading, items in lists.items() if items]
