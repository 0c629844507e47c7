"""Runs the vendor's programs that talk to a cable. Any of them hangs if the cable does."""

import contextlib
import os
import select
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from fantosoc.errors import ToolMissing
from fantosoc.support import files, process

# They start a server and scan the chain before they say anything.
PATIENCE_FACTOR = 6
_POLL_SECONDS = 0.1
# What nios2_command_shell.sh puts on PATH; nios2-download is a script that needs it.
_HELPER_FOLDERS = (
    "quartus/bin",
    "quartus/bin64",
    "nios2eds/bin",
    "nios2eds/sdk2/bin",
    "nios2eds/bin/gnu/H-x86_64-pc-linux-gnu/bin",
    "nios2eds/bin/gnu/H-x86_64-mingw32/bin",
)

Command = Sequence[str | Path]
Child = subprocess.Popen[bytes]


def _environment(program: Path) -> dict[str, str]:
    installation = program.resolve().parent.parent.parent
    folders = [str(path) for name in _HELPER_FOLDERS if (path := installation / name).is_dir()]
    roots = {"QUARTUS_ROOTDIR": "quartus", "SOPC_KIT_NIOS2": "nios2eds"}
    return {
        **{name: str(path) for name, f in roots.items() if (path := installation / f).is_dir()},
        **os.environ,
        "PATH": os.pathsep.join([*folders, os.environ.get("PATH", os.defpath)]),
    }


@contextlib.contextmanager
def start(command: Command, **options: Any) -> Iterator[Child]:
    """With pipes for all three streams, so that the user's terminal is never touched."""
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with contextlib.ExitStack() as stack:
        try:
            child = stack.enter_context(
                process.child(command, env=_environment(Path(command[0])), **streams | options)
            )
        except OSError as error:
            raise ToolMissing(
                f"cannot start {command[0]}: {error.strerror}. Repair the Quartus installation."
            ) from error
        yield child


def read_until(child: Child, prompt: str | None, timeout: float) -> str:
    """Its output up to the prompt, or else to its end."""
    assert child.stdout
    output = b""
    deadline = time.monotonic() + timeout * PATIENCE_FACTOR
    while not (prompt and prompt.encode() in output):
        process.check_cancelled()
        if time.monotonic() > deadline:
            assert isinstance(child.args, list)
            raise ToolMissing(
                f"{Path(child.args[0]).name} did not finish in {timeout * PATIENCE_FACTOR:g} s. "
                "Unplug the cable and plug it in again, or raise --timeout.\n"
                + process.last_lines(files.decode_text(output), 5)
            )
        # The JTAG server that it starts inherits the pipe, which then never closes.
        ended = child.poll() is not None
        ready = select.select([child.stdout], [], [], 0 if ended else _POLL_SECONDS)[0]
        chunk = os.read(child.stdout.fileno(), 1 << 16) if ready else b""
        output += chunk
        if ended and not chunk:
            break
        if ready and not chunk:
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(_POLL_SECONDS)
    return files.decode_text(output)


def finish(command: Command, timeout: float, cwd: Path | None = None) -> tuple[int, str]:
    """Its exit status and its output."""
    with start(command, cwd=cwd, stdin=subprocess.DEVNULL) as child:
        output = read_until(child, None, timeout)
        return child.wait(), output
