"""Finds the paths of a user's code that no call took on the host, where none is searched for."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fantosoc.commands.leakage.timing.sites import Sites, line_of, manifest_line, named_by
from fantosoc.errors import ToolMissing
from fantosoc.firmware.runner import Runner
from fantosoc.firmware.source_lines import SourceFrame
from fantosoc.report.coverage import Obligation, Status
from fantosoc.support import process
from fantosoc.support.groups import grouped
from fantosoc.support.words import listed

CALLGRIND_LOG = "calls.out"
CALLGRIND_OPTIONS = (
    *("--tool=callgrind", "--dump-instr=yes", "--compress-pos=no", "--compress-strings=no"),
    f"--callgrind-out-file={CALLGRIND_LOG}",
)
# Padding and the ends of routines, which work on no secret.
_HARMLESS = re.compile(r"nop|%ax,%ax|\t(int3|ud2|ret|pop|leave|vzeroupper)|,%rsp$|__stack_chk_fail")
# Other library routines may branch on the bytes that they read, once a length lets them.
_ONLY_MOVES = re.compile(r"(__)?(mem(cpy|move|set)|explicit_bzero|malloc|calloc|free)(_chk)?")
_MAX_LINES = 6


class HostInstruction(NamedTuple):
    address: int
    text: str
    frame: SourceFrame


def instructions(runner: Runner) -> list[HostInstruction]:
    found, frame = [], SourceFrame(None)
    command: process.Command = ["objdump", "-dl", "--no-show-raw-insn", runner.elf.path]
    for line in process.run_or_raise(command, None, ToolMissing, "objdump failed").splitlines():
        if symbol := re.fullmatch(r"\w+ <(.*)>:", line):
            frame = SourceFrame(symbol[1])
        elif instruction := re.fullmatch(r" *([0-9a-f]+):(\t.*)", line):
            found.append(HostInstruction(int(instruction[1], 16), instruction[2], frame))
        elif source := re.fullmatch(r"(\S.*):(\d+)( \(discriminator \d+\))?", line):
            frame = SourceFrame(frame.function, source[1], int(source[2]))
    return found


def _executed(log: Path, program: Path) -> set[int]:
    addresses, in_program = set(), False
    for line in log.read_bytes().splitlines():
        if line.startswith(b"ob="):
            in_program = line.endswith(program.name.encode())
        elif in_program and line.startswith(b"0x"):
            addresses.add(int(line.split()[0], 16))
    return addresses


def path_obligations(
    runner: Runner, code: Sequence[HostInstruction], log: Path
) -> Iterator[Obligation]:
    """Yield what callgrind's log leaves open: lines that never ran, and calls of a library."""
    impl, executed = runner.variant.impl, _executed(log, runner.elf.path)
    sites, unreached, library_calls = Sites(runner.elf, impl, ()), [], {}
    for address, text, frame in code:
        callee = re.search(r"<(\w+)@plt>", text)
        if not sites.is_own(frame) or _HARMLESS.search(text):
            continue
        if address not in executed:
            unreached.append(frame)
        elif callee and not _ONLY_MOVES.fullmatch(callee[1]):
            library_calls[frame] = callee[1]
    for frame, routine in library_calls.items():
        detail = "its other paths are not searched here; write it out, or test on a soft CPU"
        yield Obligation(f"`{routine}`, at {line_of(frame)}, has no leak", Status.OPEN, detail)

    groups = grouped((bool(named_by(impl.assume_unreachable, frame)), frame) for frame in unreached)
    for assumed, group in sorted(groups.items()):
        frames = list({line_of(frame): frame for frame in group}.values())
        what = f"the code at {listed(map(line_of, frames), _MAX_LINES)} has no leak"
        if assumed:
            yield Obligation(what, Status.ASSUMED, "the manifest's `assume_unreachable` names it")
        else:
            line = manifest_line("assume_unreachable", frames[:_MAX_LINES], impl)
            advice = f"no call ran it; reach it with --inputs, test on a soft CPU, or add {line}"
            yield Obligation(what, Status.OPEN, advice)
