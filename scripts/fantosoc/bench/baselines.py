"""What `bench` times on the host beside the ciphers, to give their figures a scale."""

import contextlib
from collections.abc import Callable, Iterator

from fantosoc.catalog.cipher import Cipher
from fantosoc.catalog.entries import Impl
from fantosoc.support.user_python import ModelReference
from fantosoc.catalog.variant import Variant
from fantosoc.errors import BadInput, CheckFailed, ProgramFault
from fantosoc.firmware import programs
from fantosoc.lab import Lab
from fantosoc.support.resources import resource
from fantosoc.targets.session import Call, Session

JOB: programs.Job = ("sw/apps/stopwatch/timed_call.c",)
ADDITIONS = 32_768

# The first block of NIST SP 800-38A, F.5.1.
AES_KEY = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c")
AES_IV = bytes(range(0xF0, 0x100))
AES_PLAINTEXT = bytes.fromhex("6bc1bee22e409f96e93d7e117393172a")
AES_CIPHERTEXT = bytes.fromhex("874d6191b620e3261bef6864990db6ce")

# Makes one timed call, checks its output, and returns the count.
Timer = Callable[[], int]

_CIPHER = Cipher("yardstick", "", 16, 16, 0, (), (), ModelReference("", ""), "")


@contextlib.contextmanager
def _session(lab: Lab, name: str, mode: str, *flags: str) -> Iterator[Session]:
    """Outside the catalog, the log and the reach of --cflags."""
    sources = (resource(f"sw/apps/stopwatch/{name}.c"),)
    impl = Impl(name, "", _CIPHER, sources, ("host",), (), 1, "no", 0, {"host": flags})
    variant = Variant("host", impl, mode, "encrypt")
    runner = programs.build_runner(lab.compiler("host"), variant, (), JOB)
    with lab.target("host").start(runner.elf) as console:
        yield Session(console, runner, ())


@contextlib.contextmanager
def additions(lab: Lab) -> Iterator[Timer]:
    """Times ADDITIONS cycles of the core."""
    with _session(lab, "additions", "ecb", f"-DADDITIONS={ADDITIONS}") as session:
        yield lambda: session.call(Call(b"", b"", bytes(_CIPHER.block_bytes))).cycles


@contextlib.contextmanager
def openssl(lab: Lab, length: int) -> Iterator[Timer | None]:
    """Times AES-128-CTR on so many bytes, key set-up included. None if there is no OpenSSL."""
    call = Call(AES_KEY, AES_IV, AES_PLAINTEXT.ljust(length, b"\0")[:length])

    def timer() -> int:
        reply = session.call(call)
        if not reply.data.startswith(AES_CIPHERTEXT[:length]):
            raise CheckFailed("OpenSSL's AES-128-CTR did not give NIST's known answer.")
        return reply.cycles

    with contextlib.ExitStack() as stack:
        try:
            session = stack.enter_context(_session(lab, "openssl", "ctr"))
        except (BadInput, ProgramFault):  # it did not link, or found no library
            found = False
        else:
            found = True
        yield timer if found else None
