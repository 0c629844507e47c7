"""Writes the manual's tables of commands and flags from the command's own parser."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator

from fantosoc.cli.main import _parser
from fantosoc.cli.parser import Parser
from fantosoc.support.groups import grouped
from figure_tables import markdown

MIN_SHARERS = 4  # a flag that so many commands have is listed once
OUTPUT = "output"  # the group of those that `--help` leaves in none
Flag = tuple[str, str]  # how it is written, and what it means


def _commands(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    assert isinstance(parser, Parser)
    parser.load()
    groups = [
        action for action in parser._actions if isinstance(action, argparse._SubParsersAction)
    ]
    if not groups:
        yield parser
    for group in groups:
        for command in group.choices.values():
            yield from _commands(command)


def _name(command: argparse.ArgumentParser) -> str:
    return command.prog.removeprefix("fantosoc ")


def _flag(action: argparse.Action) -> Flag:
    value = "|".join(map(str, action.choices)) if action.choices else action.metavar
    usage = " ".join(filter(None, [*action.option_strings[:1], str(value or "")]))
    return f"`{usage}`".replace("|", "\\|"), (action.help or "") % vars(action)


def _flags(command: argparse.ArgumentParser) -> list[Flag]:
    return [_flag(action) for action in command._actions if action.dest not in ("help", "verbose")]


def _shared() -> dict[Flag, str]:
    """Return each shared flag, with the title of the group under which `--help` shows it."""
    every = list(_commands(_parser()))
    counts = Counter(flag for command in every for flag in _flags(command))
    titles = {
        _flag(action): str(group.title)
        for command in every
        for group in command._action_groups[2:]  # after the two that every parser has
        for action in group._group_actions
    }
    return {
        flag: titles.get(flag, OUTPUT) for flag, count in counts.items() if count >= MIN_SHARERS
    }


def commands() -> str:
    shared = _shared()

    def takes(command: argparse.ArgumentParser) -> Iterator[str]:
        for title, group in grouped((title, flag) for flag, title in shared.items()).items():
            own = [flag for flag in group if flag in _flags(command)]
            if own == group:
                yield title
            else:
                yield from (f"`{usage.strip('`').split()[0]}`" for usage, _ in own)

    lines = (
        [f"`{_name(command)}`", command.description or "", ", ".join(takes(command))]
        for command in _commands(_parser())
    )
    return markdown(["Command", "What it does", "Shared flags"], lines, text_columns=3)


def shared_flags() -> str:
    groups = grouped((title, flag) for flag, title in _shared().items())
    return "\n".join(
        markdown([title.capitalize(), "Meaning"], flags, text_columns=2)
        for title, flags in groups.items()
    )


def own_flags() -> str:
    shared = _shared()
    owners: dict[tuple[Flag, ...], list[str]] = defaultdict(list)
    for command in _commands(_parser()):
        if own := tuple(flag for flag in _flags(command) if flag not in shared):
            owners[own].append(f"`{_name(command)}`")
    return "\n".join(
        f"### {' and '.join(names)}\n\n{markdown(['Flag', 'Meaning'], flags, text_columns=2)}"
        for flags, names in owners.items()
    )


TABLES = {"commands": commands, "shared-flags": shared_flags, "flags": own_flags}
