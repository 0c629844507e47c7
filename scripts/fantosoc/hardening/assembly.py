"""Splits assembly files into statements, and writes them out again with changes."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

TABLE_SECTION = ".debug_statements"  # such a section keeps no dead code alive
_TOKEN = re.compile(r'("(?:\\.|[^"\\\n])*"|^# \d+ ".*)|/\*(?s:.*?)\*/|#.*|(;)', re.MULTILINE)
_LINE_MARKER = re.compile(r'# (\d+) (".*")')
_LABEL = re.compile(r"\s*([\w.$]+):")
_FOR_DEBUGGERS = re.compile(r"\.L(BB|BE|BI|VL|CFI|tmp)\d+:|\.cfi_.*")
_REPEATS, _ENDS = (".macro", ".rept", ".irp", ".if"), (".endm", ".endr", ".endif")
_OPENING_MARK = re.compile(r"\.4byte 1b, 1$")
# A load that misses would still be in the window while it fetches unshared words; a nop is not.
_CLOSING_MARK = re.compile(r"\.4byte 1b, 3; \.popsection")
_MAX_BLOCK = 1024  # statements, since the search keeps a table of all pairs of values


class Statement(NamedTuple):
    """Holds an instruction; or a macro's call or a repetition, which is never taken apart."""

    text: str
    position: str  # the directive that gives its source line
    starts_block: bool
    section: int  # counts the changes of section


class HardenedLine(NamedTuple):
    statement: int  # its own; or, if it is new, the one that it serves
    text: str
    is_new: bool = False


class Assembly:
    """Numbers the statements of several files. `texts` gives each file by its name."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.statements: list[Statement] = []
        self._sections = 0
        self._files = {name: self._parse(name, text) for name, text in texts.items()}

    def _parse(self, name: str, text: str) -> list[str | int]:
        """Return the directives and labels, with the number of each statement in its place."""
        text = _CLOSING_MARK.sub(r"\g<0>; nop", text)
        bare = _TOKEN.sub(lambda m: m[1] or ("\0" if m[2] else "\n" * m[0].count("\n")), text)
        parts: list[str | int] = []
        file, line, position, starts, depth = f'"{name}"', 0, "", True, 0
        for whole in bare.split("\n"):
            line += 1
            if marker := _LINE_MARKER.match(whole):
                file, line = marker[2], int(marker[1]) - 1
                continue
            for part in filter(None, map(str.strip, _LABEL.sub(_own_part, whole).split("\0"))):
                is_inside = depth > 0
                depth += part.startswith(_REPEATS) - part.startswith(_ENDS)
                if is_inside:
                    last = self.statements[-1]
                    self.statements[-1] = last._replace(text=f"{last.text}\n\t{part}")
                elif re.match(r"\.loc\s", part):
                    position = f"\t{part}"
                elif depth or re.match(r"\.insn|\w[^:]*$", part):
                    starts |= len(self.statements) % _MAX_BLOCK == 0
                    parts.append(len(self.statements))
                    self.statements.append(
                        Statement(part, position or f"# {line} {file}", starts, self._sections)
                    )
                    starts = False
                else:
                    parts.append(part if part.endswith(":") else f"\t{part}")
                    self._sections += part.startswith((".section", ".text"))
                    starts |= not _FOR_DEBUGGERS.fullmatch(part)
        return parts

    def labels_beside(self, number: int | None) -> list[str]:
        parts = next((parts for parts in self._files.values() if number in parts), [])
        return [part[:-1] for part in parts if isinstance(part, str) and part.endswith(":")]

    def unchanged(self, number: int) -> list[HardenedLine]:
        return [HardenedLine(number, self.statements[number].text)]

    def write(
        self,
        replaced: Mapping[int, Sequence[HardenedLine]],
        before: Mapping[int, Sequence[str]],
        with_table: bool = False,
    ) -> dict[str, str]:
        """Return each file's text. A table can list where the code of each statement lies.

        `replaced` gives the lines that take a statement's place. `before` gives lines that
        precede a statement, and any window that it opens.
        """
        texts = {}
        for name, parts in self._files.items():
            lines: list[str] = []
            table, position, mark = [f'\t.section {TABLE_SECTION}, ""'], "", None
            for part in parts:
                if isinstance(part, str):
                    # A mark is a label, a change of section and the two words.
                    mark = len(lines) - 2 if _OPENING_MARK.search(part) else mark
                    lines.append(part)
                    continue
                at, mark = len(lines) if mark is None else mark, None
                lines[at:at] = (f"\t{line}" for line in before.get(part, ()))
                for number, line, _ in replaced.get(part, self.unchanged(part)):
                    own, label = self.statements[number].position, f".Lstatement{len(table)}"
                    text = f"\t{line}" if own == position and own[0] != "#" else f"{own}\n\t{line}"
                    lines.append(f"{label}:\n{text}\n{label}_end:" if with_table else text)
                    table.append(f"\t.4byte {number}, {label}, {label}_end")
                    position = own
            texts[name] = "\n".join([*lines, *(table if with_table else ()), ""])
        return texts


def _own_part(label: re.Match[str]) -> str:
    """Part a label from what follows it, unless it only looks like one, inside a line."""
    is_first = label.start() == 0 or label.string[label.start() - 1] in "\0:"
    return f"{label[0]}\0" if is_first else label[0]
