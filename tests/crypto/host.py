"""Builds an implementation for the host, under the sanitizers, and calls it through c/driver.c."""

import functools
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fantosoc.catalog.impl import Impl
from fantosoc.firmware.programs import masking_flags
from fantosoc.models import modes
from fantosoc.support.cache import cached
from fantosoc.support.resources import resource

C_FOLDER = Path(__file__).parent / "c"
INCLUDES = tuple(f"-I{path}" for path in (resource("sw/crypto"), resource("sw/bsp"), C_FOLDER))
WARNINGS = ("-std=gnu11", "-Wall", "-Wextra", "-Werror")
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")

FUNCTIONS = {
    ("ecb", "encrypt"): "encrypt_blocks",
    ("ecb", "decrypt"): "decrypt_blocks",
    ("cbc", "encrypt"): "cbc_encrypt",
    ("cbc", "decrypt"): "cbc_decrypt",
    ("ctr", "encrypt"): "ctr",
}

KeyedFunction = Callable[[bytes, bytes], bytes]


@dataclass(frozen=True)
class Subject:
    """An implementation under test, and its model."""

    symbol: str
    sources: tuple[Path, ...]
    flags: tuple[str, ...]
    block_bytes: int
    key_bytes: int
    functions: tuple[str, ...]
    encrypt: KeyedFunction
    decrypt: KeyedFunction | None

    @classmethod
    def of(cls, impl: Impl) -> "Subject":
        cipher, model = impl.cipher, impl.cipher.model.loaded
        functions = tuple(
            function
            for (mode, direction), function in FUNCTIONS.items()
            if mode in cipher.modes and direction in cipher.directions
        )
        return cls(
            impl.symbol,
            impl.sources,
            (*masking_flags(impl), *impl.cflags["host"]),
            cipher.block_bytes,
            cipher.key_bytes,
            functions,
            model.encrypt,
            getattr(model, "decrypt", None),
        )

    def expected(self, function: str, key: bytes, iv: bytes, data: bytes) -> bytes:
        crypt = functools.partial(self.decrypt if "decrypt" in function else self.encrypt, key)
        if function.endswith("_blocks"):
            return modes.ecb(crypt, self.block_bytes, data)
        return getattr(modes, function)(crypt, iv, data)


@dataclass(frozen=True)
class Layout:
    """How far each buffer lies past an aligned address. No `output` means in place."""

    input: int = 0
    output: int | None = 0
    iv: int = 0
    key: int = 0


@dataclass(frozen=True)
class Reply:
    output: bytes
    contexts: tuple[bytes, ...]  # before the wipe, then whatever a hook printed, then after


class Crashed(Exception):
    """The driver stopped; the message is what it wrote to standard error."""


def run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@functools.cache
def build(subject: Subject, optimisation: str = "-O0") -> Path:
    """A folder with the subject's object files and the program `driver`."""
    flags = (optimisation, *WARNINGS, *SANITIZERS, *subject.flags)
    selection = (f"-DSUBJECT={subject.symbol}", *(f"-DHAS_{name}" for name in subject.functions))

    def compile_into(folder: Path) -> None:
        run("gcc", *flags, *INCLUDES, "-c", *subject.sources, cwd=folder)
        inputs = (C_FOLDER / "driver.c", *folder.glob("*.o"))
        run("gcc", *flags, *INCLUDES, *selection, *inputs, "-o", folder / "driver")

    headers = (resource("sw/crypto"), resource("sw/bsp/hal.h"), C_FOLDER)
    key = (run("gcc", "--version"), *flags, *selection, *subject.sources, *headers)
    return cached("sanitized", key, compile_into)


class Driver:
    """One running driver, which takes any number of calls."""

    def __init__(self, subject: Subject, optimisation: str = "-O0", seeded: bool = True) -> None:
        self.subject = subject
        self.command = [build(subject, optimisation) / "driver", *([] if seeded else ["unseeded"])]
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Driver":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> str:
        process, self.process = self.process, None
        return process.communicate()[1].decode() if process else ""

    def exchange(self, request: bytes) -> list[bytes]:
        if not self.process:
            # Leak checking needs ptrace, which containers may refuse; no kernel allocates.
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={"ASAN_OPTIONS": "detect_leaks=0"},
            )
        self.process.stdin.write(request)
        self.process.stdin.flush()
        line = self.process.stdout.readline().decode()
        if not line.endswith("\n"):
            raise Crashed(self.stop() or "a trap, with no message")
        return [bytes.fromhex(field) for field in line.split(",")[:-1]]

    def call(self, function: str, key: bytes, iv: bytes, data: bytes, layout: Layout) -> Reply:
        """Sets up, calls `function` and wipes. Fails if anything but the output has changed."""
        in_place = layout.output is None
        count = len(data) if function == "ctr" else len(data) // self.subject.block_bytes
        buffers = (
            (layout.key, key),
            (0, b""),
            (layout.iv, iv),
            (layout.input, data),
            (layout.output or 0, b"" if in_place else bytes(len(data))),
        )
        request = f"{function} {count} {in_place:d}\n".encode() + b"".join(
            f"{offset} {len(content)}\n".encode() + content for offset, content in buffers
        )
        key_after, _, iv_after, input_after, output, *contexts = self.exchange(request)
        assert (key_after, iv_after) == (key, iv)
        assert in_place or input_after == data
        return Reply(input_after if in_place else output, tuple(contexts))

    def check(self, function: str, key: bytes, iv: bytes, data: bytes, layout: Layout) -> None:
        output = self.call(function, key, iv, data, layout).output
        expected = self.subject.expected(function, key, iv, data)
        assert output == expected, f"{function} of {len(data)} bytes, IV {iv.hex()}, {layout}"
