"""Runs a kernel on the host over shared memory, so that data never passes through the console."""

import contextlib
import mmap
import os
import struct
import subprocess
from collections.abc import Iterator

from fantosoc.catalog.variant import Variant
from fantosoc.lab import Lab
from fantosoc.support import process
from fantosoc.targets.host import HostConsole
from fantosoc.targets.session import Call, Session

JOB = ("sw/apps/window/timed_call.c",)
PIECE_BYTES = 1 << 20


class Window:
    def __init__(self, session: Session, descriptor: int, memory: mmap.mmap) -> None:
        self._session, self._descriptor, self._memory = session, descriptor, memory
        self.nanoseconds = 0  # of CPU time, in the latest call

    def crypt(self, key: bytes, iv: bytes, data: bytes, tweak: bytes) -> bytes:
        self._memory[: len(data)] = data
        place = struct.pack("=3I", self._descriptor, len(self._memory), len(data))
        self.nanoseconds = self._session.call(Call(key, iv, place, tweak)).cycles
        return self._memory[: len(data)]


@contextlib.contextmanager
def opened(lab: Lab, variant: Variant) -> Iterator[Window]:
    """A child process rather than a library, so that a kernel's crash is only an error."""
    runner = lab.runner(variant, JOB)
    capacity = PIECE_BYTES + variant.cipher.block_bytes  # with room for the padding
    with open(os.memfd_create("fantosoc"), "r+b") as file:
        file.truncate(capacity)
        descriptor = file.fileno()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with (
            mmap.mmap(descriptor, capacity) as memory,
            process.child([runner.elf.path], pass_fds=[descriptor], **pipes) as child,
        ):
            yield Window(Session(HostConsole(child), runner, lab.known_units), descriptor, memory)
