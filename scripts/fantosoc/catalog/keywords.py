"""Turns keywords into a lab and a selection."""

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from fantosoc.soc.board import find_board
from fantosoc.catalog.folders import catalog_with
from fantosoc.catalog.selection import Selection, own_kernels
from fantosoc.errors import BadInput, unknown_name
from fantosoc.lab import Lab
from fantosoc.targets.board.connection import DEFAULT_TIMEOUT_SECONDS
from fantosoc.targets.board.connection import BoardOptions
from fantosoc.targets.console_log import ConsoleLog

Names = str | Iterable[str] | None
Paths = str | Path | Iterable[str | Path] | None


class Select(TypedDict, total=False):
    """The SELECT flags. Each takes one value or several."""

    cpu: Names
    cipher: Names
    impl: Names
    mode: Names
    direction: Names
    cache: Names
    shares: int | Iterable[int] | None
    rng: Names


def several(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def count(name: str, value: Any) -> int:
    """NumPy's integers will do."""
    if not isinstance(value, numbers.Integral) or int(value) < 1:
        raise BadInput(f"{name} must be a positive whole number, not {value!r}.")
    return int(value)


def selection(
    lab: Lab,
    select: Mapping[str, Any],
    cpus: Sequence[str] = ("vexriscv",),
    ciphers: Sequence[str] = ("fantomas",),
    caches: Sequence[str] = ("on",),
) -> Selection:
    """`cpus`, `ciphers` and `caches` are the caller's defaults."""
    for keyword in select:
        if keyword not in Select.__annotations__:
            raise unknown_name("keyword", keyword, Select.__annotations__)

    def names(keyword: str) -> list[str]:
        return [str(name) for name in several(select.get(keyword))]

    asked = Selection(
        cpus=names("cpu") or cpus,
        ciphers=names("cipher") or ciphers,
        impls=names("impl"),
        modes=names("mode"),
        directions=names("direction"),
        caches=names("cache") or caches,
        shares=[count("shares", number) for number in several(select.get("shares"))],
        rngs=names("rng"),
    )
    return asked if names("cipher") else own_kernels(lab.catalog, asked)


def open_lab(
    *,
    folders: Paths = None,
    cc: str | None = None,
    cflags: str = "",
    units: Names = None,
    board: str | Path | None = None,
    port: str | None = None,
    cable: str | None = None,
    project: Paths = None,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
    log: ConsoleLog | None = None,
) -> Lab:
    """How to build and where to run; give it to the other functions as `lab`.

    `folders` is `--with`. A board is held until `close()`, or the end of a `with` block.
    """
    hookup = None
    if board is not None:
        projects = tuple(map(Path, several(project)))
        hookup = BoardOptions(find_board(os.fspath(board)), port, cable, projects, timeout)
    for flag, value in (("port", port), ("cable", cable), ("project", project)):
        if value and not hookup:
            raise BadInput(f"--{flag} needs --board, to say which board it is.")
    catalog = catalog_with(several(folders))
    chosen = None if units is None else several(units) or ["none"]
    return Lab(catalog, cc=cc, cflags=cflags, units=chosen, hookup=hookup, log=log)


def simulating(lab: Lab | None, work: str) -> Lab:
    if lab and lab.board:
        raise BadInput(f"{work} does not run on a board; give it a lab that has none.")
    return lab or Lab()
