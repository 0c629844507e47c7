"""Builds and runs one program."""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from fantosoc.cpus import DEFAULT_CPU
from fantosoc.errors import BadInput, CheckFailed, ProgramFault
from fantosoc.hdl.model_check import verify_added
from fantosoc.lab import Lab
from fantosoc.run import application
from fantosoc.soc.config import Size, System
from fantosoc.support import files
from fantosoc.targets.simulated import SimulatedTarget


@contextlib.contextmanager
def _draft(destination: Path) -> Iterator[Path]:
    """A scratch path that is saved even after a fault, when waves are wanted most."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "waves.fst")
        interrupted = False
        try:
            yield draft
        except KeyboardInterrupt:
            interrupted = True
            raise
        finally:
            if draft.exists() and not interrupted:
                with draft.open("rb") as source, files.replacing(destination) as saved:
                    shutil.copyfileobj(source, saved)


def run(
    program: str | Path,
    output: BinaryIO | None = None,
    *,
    lab: Lab | None = None,
    cpu: str = DEFAULT_CPU,
    cache: str = "on",
    icache: Size = None,
    dcache: Size = None,
    memory: str | None = None,
    waves: str | Path | None = None,
    max_cycles: int = application.DEFAULT_MAX_CYCLES,
) -> int:
    """Runs a program, copying its console to `output`, and returns its exit status."""
    lab, output = lab or Lab(), output or sys.stdout.buffer
    system = System.named(cpu, cache, icache, dcache, memory)
    if waves and (lab.board or not system.cpu.in_soc):
        flag = "--board" if lab.board else f"`--cpu {cpu}`"
        raise BadInput(f"--waves needs a simulated CPU; leave out {flag}.")
    lab.check_ready([system])
    elf = lab.program(Path(program), system)
    if not system.cpu.in_soc:
        return application.run_natively(elf, output, lab.log)
    with contextlib.ExitStack() as stack:
        target = lab.target(system)
        if waves:
            target = SimulatedTarget(lab.soc(system), stack.enter_context(_draft(Path(waves))))
        console = stack.enter_context(target.start(elf))
        try:
            return application.run_on_console(
                console, elf, lab.known_units, output, max_cycles, lab.log
            )
        except ProgramFault as fault:
            try:  # only now, so that a faulty unit can still be run for its waves
                verify_added(elf.units_used(lab.units))
            except CheckFailed as cause:
                raise ProgramFault(f"{fault}\n{cause}") from cause
            raise
