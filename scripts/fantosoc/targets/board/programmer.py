"""Configures the FPGA with `quartus_pgm`, and downloads to a Nios II/f with `nios2-download`."""

import contextlib
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from fantosoc.errors import BadInput, FantosocError, ToolMissing
from fantosoc.firmware.elf import Elf
from fantosoc.support import process
from fantosoc.synth.quartus import vendor
from fantosoc.targets.board import vendor_run
from fantosoc.targets.board.cables import Position

_TETHER_PROMPT = "Please enter i for info and q to quit"
_WRONG_DEVICE = "Expected JTAG ID code"
_QUIT_SECONDS = 2.0


def is_time_limited(sof: Path) -> bool:
    return sof.stem.lower().endswith("_time_limited")


def check_sof(sof: Path) -> None:
    if not sof.is_file():
        raise BadInput(f"there is no file or folder {sof}. Check the path.")
    if sof.suffix.lower() != ".sof" or not sof.stat().st_size:
        raise BadInput(f"{sof} is not a .sof file; give the one in Quartus' output_files folder.")
    if set(sof.name) & set(";@"):
        raise BadInput(f"quartus_pgm cannot take a file name with ; or @ in it. Rename {sof}.")


def _failure(sof: Path, output: str) -> FantosocError:
    errors = [line.strip() for line in output.splitlines() if line.startswith("Error")]
    said = "\n".join(errors[:5]) or process.last_lines(output, 5)
    if _WRONG_DEVICE in output:
        return BadInput(f"{sof} is for another FPGA than the one found; check --board.\n{said}")
    return ToolMissing(
        f"the FPGA was not configured. Check the board's power and cable, and that {sof} "
        f"is whole and from no newer Quartus than this one.\n{said}"
    )


@contextlib.contextmanager
def configured(sof: Path, position: Position, timeout: float) -> Iterator[vendor_run.Child | None]:
    """Gives the programmer if it must stay running, as it must for an unlicensed Nios II/f."""
    # A bare file name, because under WSL the programmer would not understand our paths.
    operation = f"p;{sof.name}@{position.device}"
    program = vendor.find("quartus_pgm")
    command: vendor_run.Command = [program, "-m", "jtag", "-c", position.cable, "-o", operation]
    with vendor_run.start(command, cwd=sof.parent) as child:
        output = vendor_run.read_until(child, _TETHER_PROMPT, timeout)
        if _TETHER_PROMPT not in output:
            if child.wait():
                raise _failure(sof, output)
            yield None
            return
        try:
            yield child
        finally:
            assert child.stdin
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                child.stdin.write(b"q\n")
                child.stdin.flush()
                child.wait(_QUIT_SECONDS)


def download(elf: Elf, position: Position, timeout: float) -> None:
    """Resets the CPU, loads the program and starts it."""
    # The script writes a converted copy beside the ELF, and does not quote its path.
    with tempfile.TemporaryDirectory(prefix="fantosoc-") as folder:
        name = shutil.copyfile(elf.path, Path(folder, "program.elf")).name
        command: vendor_run.Command = [
            vendor.find("nios2-download"),
            *(*position.flags, "-r", "-g", name),
        ]
        status, output = vendor_run.finish(command, timeout, Path(folder))
    if status:
        raise ToolMissing(
            "no Nios II/f took the program. Check the board's power and cable, and configure it "
            "with `fantosoc program`; an unlicensed core stops an hour after its programmer does. "
            f"nios2-download said:\n{process.last_lines(output, 5)}"
        )
