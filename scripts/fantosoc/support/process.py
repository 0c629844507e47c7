"""Runs child processes that never outlive the command, and cancels work in threads."""

import contextlib
import fcntl
import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from fantosoc.support import files
from fantosoc.support.progress import Progress, log

Command = Sequence[str | Path]

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 3.0
# Any of these cancels the work of the thread that reads them.
cancel_flags: ContextVar[tuple[threading.Event, ...]] = ContextVar("cancel_flags", default=())


class Cancelled(BaseException):
    """Unwinds a worker thread after Ctrl-C, or after a sibling has failed."""


def check_cancelled() -> None:
    """Raise if this thread's work is cancelled. Long loops call it, as Ctrl-C misses them."""
    if any(flag.is_set() for flag in cancel_flags.get()):
        raise Cancelled


@contextlib.contextmanager
def _lifeline() -> Iterator[int]:
    """Give the reading end of a pipe whose writing end closes when this process dies."""
    reading, writing = os.pipe()
    try:
        yield reading
    finally:
        fcntl.fcntl(reading, fcntl.F_SETFL, 0)  # a server that the child started may stay
        os.close(reading)
        os.close(writing)


@contextlib.contextmanager
def child(
    command: Command, if_orphaned: int = signal.SIGTERM, **options: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a program in its own process group, and end that group on the way out.

    If this process is killed instead, Linux sends the group the signal `if_orphaned`.
    """
    check_cancelled()
    log.debug("+ %s", shlex.join(map(str, command)))
    options.setdefault("stdin", subprocess.DEVNULL)
    with _lifeline() as lifeline:
        options["pass_fds"] = [*options.get("pass_fds", ()), lifeline]
        with _ending(subprocess.Popen(command, start_new_session=True, **options)) as process:
            if hasattr(fcntl, "F_SETSIG"):
                fcntl.fcntl(lifeline, fcntl.F_SETOWN, -process.pid)
                fcntl.fcntl(lifeline, fcntl.F_SETSIG, if_orphaned)
                fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
            yield process


@contextlib.contextmanager
def _ending(process: "subprocess.Popen[bytes]") -> Iterator["subprocess.Popen[bytes]"]:
    try:
        yield process
    finally:
        if process.poll() is None:
            # SIGTERM first, so that make and compilers remove their half-written files.
            with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(_GRACE_SECONDS)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        for pipe in (process.stdin, process.stdout, process.stderr):
            if pipe:
                with contextlib.suppress(OSError):
                    pipe.close()


def run(
    command: Command,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    while_waiting: Callable[[], None] | None = None,
) -> "subprocess.CompletedProcess[str]":
    """Run a program to its end. `stdout` of the result holds both of its output streams."""
    with child(
        command,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        while True:
            try:
                output, _ = process.communicate(timeout=_POLL_SECONDS)
                break
            except subprocess.TimeoutExpired:
                check_cancelled()
                if while_waiting:
                    while_waiting()
    return subprocess.CompletedProcess(
        command, process.returncode, files.decode_text(output, "surrogateescape")
    )


def run_with_clock(command: Command, cwd: Path, label: str) -> "subprocess.CompletedProcess[str]":
    """Run a slow program that says nothing, and show the seconds as they pass."""
    start = time.monotonic()
    with Progress(label) as line:
        return run(
            command, cwd=cwd, while_waiting=lambda: line.show(f"{time.monotonic() - start:.0f} s")
        )


def last_lines(output: str, count: int = 20) -> str:
    """Return the end of a tool's output, which is where it says why it failed."""
    return "\n".join(output.strip().splitlines()[-count:])


def run_or_raise(command: Command, cwd: Path | None, error: type[Exception], problem: str) -> str:
    """Return the output of a tool that has to succeed."""
    if (outcome := run(command, cwd=cwd)).returncode:
        raise error(f"{problem}:\n{last_lines(outcome.stdout)}")
    return outcome.stdout
