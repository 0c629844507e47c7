"""NIST's text files of `NAME = value` lines: CAVP responses, and LWC and PQC known answers."""

import re
from typing import NamedTuple

from fantosoc.errors import BadInput
from fantosoc.vectors.fields import Fields

_FIELD = re.compile(r"([A-Za-z]\w{0,39})\s*=(.*)")
_SECTION = re.compile(r"\[([^=\]]*)(?:=([^\]]*))?\]")
_FIRST_FIELDS = ("count", "len")
_SIZES_IN_BITS = {"keylen": "key", "ivlen": "nonce", "taglen": "tag"}
_MODE = re.compile(r"(?<![A-Za-z])T?(ECB|CBC|CTR|OFB|CFB|XTS|ecb|cbc|ctr|ofb|cfb|xts)(?![a-z])")


class ResponseFile(NamedTuple):
    cases: list[Fields]
    mode: str  # that its comments or its name give; empty if they do not


def parse(text: str, name: str, file_name: str) -> ResponseFile:
    """A case ends where a field comes again, so blank lines mean nothing."""
    cases: list[Fields] = []
    values: dict[str, str] = {}
    lines: dict[str, int] = {}
    declared: dict[str, int] = {}
    comments = []

    def end_case() -> None:
        if values:
            cases.append(case := Fields({**values}, name, {**lines}))
            case.declared, case.is_invalid = {**declared}, "FAIL" in values
        values.clear()
        lines.clear()

    for number, whole in enumerate(text.split("\n"), 1):
        content, _, comment = whole.partition("#")
        comments += [comment] * (not cases and not values)
        if not (line := content.strip("\ufeff\x1a \t\xa0")):
            continue
        if section := _SECTION.fullmatch(line):
            end_case()
            size, amount = section[1].strip().lower(), (section[2] or "").strip()
            if size in _SIZES_IN_BITS and re.fullmatch("[0-9]{1,9}", amount):
                declared[_SIZES_IN_BITS[size]] = int(amount) // 8
        elif field := _FIELD.fullmatch("FAIL =" if line == "FAIL" else line):
            known = [each.lower() for each in values]
            starts = field[1].lower() in _FIRST_FIELDS and set(known) - set(_FIRST_FIELDS)
            if starts or field[1].lower() in known:
                end_case()
            values[field[1]], lines[field[1]] = field[2].strip(), number
        else:
            raise BadInput(
                f"{name}, line {number}: it is not `NAME = value`, a [section] or a # comment. "
                "If a long value was wrapped, join it again."
            )
    end_case()
    heading = " ".join([*comments, file_name])
    if re.search(r"MCT|Monte", heading):
        raise BadInput(f"{name} holds Monte Carlo tests, which are not read; use the other files.")
    if not cases:
        raise BadInput(f"{name} has no cases.")
    mode = _MODE.search(heading)
    return ResponseFile(cases, mode[1].lower() if mode else "")
