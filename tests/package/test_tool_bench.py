"""`make tool-bench` must keep up with the commands and the public functions."""

import argparse
import re

import fantosoc
import tool_bench
from fantosoc.cli.main import _parser

NOT_TIMED = {"program", "show_progress"}  # one needs a board, and the other does no work


def commands(parser, prefix=""):
    parser.load()
    groups = [a.choices for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
    if not groups:
        yield prefix.strip()
    for name, inner in groups[0].items() if groups else ():
        yield from commands(inner, f"{prefix} {name}")


def test_every_command_is_timed():
    lines = [work.get("command", "") for work in tool_bench.WORKS.values()]
    missing = {c for c in commands(_parser()) if not any(line.startswith(c) for line in lines)}
    assert missing == {"program"}


def test_every_function_is_timed():
    calls = " ".join(work.get("call", "") for work in tool_bench.WORKS.values())
    functions = {name for name in fantosoc.__all__ if name.islower()}
    assert functions - set(re.findall(r"(\w+)\(", calls)) == NOT_TIMED


def test_a_work_that_fails_is_no_measurement(monkeypatch, capsys):
    monkeypatch.setitem(tool_bench.WORKS, "help", {"command": "--no-such-flag"})
    monkeypatch.setattr("sys.argv", ["tool_bench", "help", "--once"])
    assert tool_bench.main() == 1
    assert "FAILED with 2" in capsys.readouterr().out
