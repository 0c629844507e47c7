"""Joins a Verilog design into one text that every tool reads as Quartus reads the files."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fantosoc.errors import BadInput
from fantosoc.hdl.design import Design
from fantosoc.hdl.step import output_of
from fantosoc.support import files, process, tools
from fantosoc.support.cache import KeyPart, cached

JOINED = "joined.sv"

_PREPROCESS = ("-E", "--pp-comments", "-DSYNTHESIS", "-Wno-REDEFMACRO")
_LINE = re.compile(r'`line (\d+) "(.*)" \d')
_SKIPPED = re.compile(
    r"{0}off\b.*?(?:{0}on\b(?:\s*\*/)?|\Z)".format(
        r"/[/*]\s*(?:synthesis|synopsys|altera|pragma|exemplar)\s+translate_"
    ),
    re.DOTALL,
)
_COMMENT_OR_WORD = re.compile(
    r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\\\S+|(?<![\w$`\'])([a-z_]\w*)(?![\w$])', re.DOTALL
)
# Ordinary names in Verilog-2001.
_LATER_KEYWORDS = """
    accept_on alias always_comb always_ff always_latch assert assume before bind bins binsof bit
    break byte chandle checker class clocking const constraint context continue cover covergroup
    coverpoint cross dist do endchecker endclass endclocking endgroup endinterface endpackage
    endprogram endproperty endsequence enum eventually expect export extends extern final
    first_match foreach forkjoin global iff ignore_bins illegal_bins implements implies import
    inside int interconnect interface intersect join_any join_none let local logic longint matches
    modport nettype new nexttime null package packed priority program property protected pure rand
    randc randcase randsequence ref reject_on restrict return s_always s_eventually s_nexttime
    s_until s_until_with sequence shortint shortreal soft solve static string strong struct super
    sync_accept_on sync_reject_on tagged this throughout timeprecision timeunit type typedef union
    unique unique0 until until_with untyped uwire var virtual void wait_order weak wildcard with
    within
"""
_RESERVED = frozenset(_LATER_KEYWORDS.split())
_MEMORY_FILE = re.compile(r'(?m)^(?![ \t]*//).*\bram_init_file\s*=\s*"')


def identifier(name: str) -> str:
    """The name as SystemVerilog must spell it."""
    return f"\\{name} " if name in _RESERVED or not name.isidentifier() else name


@dataclass(frozen=True)
class Joined:
    design: Design
    text: str
    origins: Sequence[tuple[str, int]]  # for each line, the copy that it comes from, and where

    def copy_into(self, folder: Path, ending: str = "") -> str:
        """Writes it beside its data files, and returns its name."""
        self.design.copy_into(folder)
        (folder / JOINED).write_bytes(files.encode_text(f"{self.text}\n{ending}"))
        return JOINED

    def _origin(self, line: int | str) -> tuple[str, int]:
        return self.origins[max(0, min(int(line), len(self.origins)) - 1)]

    def file_of(self, line: int | str) -> Path:
        return Path(self.design.with_real_names(self._origin(line)[0]))

    def place(self, line: int | str) -> str:
        return f"{self.file_of(line)}:{self._origin(line)[1]}"

    def with_real_names(self, log: str) -> str:
        log = re.sub(r"(?m)^ *(\d+) \|", lambda it: f"{self._origin(it[1])[1]:5} |", log)
        log = re.sub(rf"\S*{JOINED}:(\d+)", lambda it: "{}:{}".format(*self._origin(it[1])), log)
        return self.design.with_real_names(log)


def _split(output: str) -> tuple[str, list[tuple[str, int]]]:
    """Verilator's text without its `line directives, and what those say of each line."""
    lines, origins, name, number = [], [], "", 1
    for line in output.split("\n"):
        if directive := _LINE.fullmatch(line.strip()):
            number, name = int(directive[1]), directive[2]
        else:
            lines.append(line)
            origins.append((name, number))
            number += 1
    return _SKIPPED.sub(lambda it: "\n" * it[0].count("\n"), "\n".join(lines)), origins


def _as_verilog_2001(text: str, origins: Sequence[tuple[str, int]]) -> str:
    """Escapes SystemVerilog's keywords, except in SystemVerilog's own files."""

    def escaped(word: re.Match[str]) -> str:
        if word[1] not in _RESERVED:
            return word[0]
        file, _ = origins[text.count("\n", 0, word.start())]
        return word[0] if file.endswith((".sv", ".svh")) else identifier(word[1])

    return _COMMENT_OR_WORD.sub(escaped, text)


def _lines_understood(text: str, folder: Path) -> float:
    (folder / JOINED).write_bytes(files.encode_text(text))
    log = process.run([tools.require("verilator"), "--xml-only", JOINED], cwd=folder).stdout
    error = re.search(rf"{JOINED}:(\d+):\d+: (syntax error|Unsupported: SystemVerilog)", log)
    return int(error[1]) if error else float("inf")


def cache_key(design: Design) -> list[KeyPart]:
    return [*design.cache_key, Path(__file__), tools.banner("verilator")]


def join(design: Design) -> Joined:
    """A .v file may be SystemVerilog or Verilog-2001; it is whichever parses further."""

    def build(folder: Path) -> None:
        command = [tools.require("verilator"), *_PREPROCESS, *design.copy_into(folder)]
        output = output_of(design, command, folder, f"Verilator cannot read {design.top}")
        text, origins = _split(output)
        if any(source.suffix.lower() == ".v" for source in design.sources):
            readings = dict.fromkeys([text, _as_verilog_2001(text, origins)])
            if len(readings) > 1:
                text = max(readings, key=lambda reading: _lines_understood(reading, folder))
        (folder / "joined.json").write_bytes(json.dumps([text, origins]).encode())

    saved = cached("joined-verilog", cache_key(design), build) / "joined.json"
    joined = Joined(design, *json.loads(saved.read_bytes()))
    if "$readmem" not in joined.text and (attribute := _MEMORY_FILE.search(joined.text)):
        line = joined.text.count("\n", 0, attribute.start()) + 1
        raise BadInput(
            f"{joined.place(line)}: only Quartus reads `ram_init_file`. Put the words in a text "
            'file, and write `initial $readmemh("words.hex", memory);`.'
        )
    return joined
