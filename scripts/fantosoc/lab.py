"""Joins the catalog, the compilers and the targets, under one set of the user's choices."""

import contextlib
import functools
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

from fantosoc.cpus import host_cpu
from fantosoc.soc.unit import Unit
from fantosoc.catalog.entries import isa_of
from fantosoc.catalog.manifest import Catalog, builtin_catalog
from fantosoc.catalog.selection import Selection
from fantosoc.catalog.variant import Variant
from fantosoc.catalog.selection import select
from fantosoc.catalog.selection import select_units
from fantosoc.errors import BadInput, CheckFailed, DoesNotFit, ProgramFault, ToolMissing
from fantosoc.firmware import elf, programs
from fantosoc.firmware.compiler import Compiler, split_flags
from fantosoc.firmware.toolchain import toolchain_for
from fantosoc.gateware import added_units
from fantosoc.soc.config import SocConfig
from fantosoc.support import files, tools
from fantosoc.support.parallel import Result, parallel_map
from fantosoc.support.progress import Progress, notice
from fantosoc.support.resources import resource
from fantosoc.run import application
from fantosoc.targets.base import Target
from fantosoc.targets.board.connection import BoardTarget
from fantosoc.targets.board.connection import BoardOptions
from fantosoc.targets.board.connection import BoardConnection
from fantosoc.targets.console_log import ConsoleLog
from fantosoc.targets.host import HostTarget
from fantosoc.targets.session import Session
from fantosoc.targets.simulated import SimulatedTarget

_SOURCE_SUFFIXES = (".c", ".S", ".s")


class Lab:
    def __init__(
        self,
        catalog: Catalog | None = None,
        *,
        cc: str | None = None,
        cflags: str = "",
        units: Sequence[str] | None = None,
        hookup: BoardOptions | None = None,
        log: ConsoleLog | None = None,
    ) -> None:
        """With a `hookup`, firmware runs on that board, until `close`."""
        self.catalog = catalog or builtin_catalog()
        self.known_units = tuple(self.catalog.units.values())
        self.units = select_units(self.catalog, units)
        self._cc = cc
        self.cflags = split_flags(cflags)
        self._compilers: dict[tuple[str, str], Compiler] = {}
        self._runners: dict[tuple[Variant, programs.Job], programs.Runner] = {}
        self._lock = threading.Lock()
        self._warnings: dict[Unit, list[str]] = {}
        self._log = log
        self._rig = BoardConnection(hookup, self.known_units) if hookup else None
        self.board = hookup.board if hookup else None
        self.skipped: dict[Variant, str] = {}  # what did not fit the board, and why

    def __enter__(self) -> "Lab":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._rig:
            self._rig.close()

    def select(self, selection: Selection) -> list[Variant]:
        """Implementations that need an absent unit or CPU feature are left out, unless named."""
        variants = []
        for variant in select(self.catalog, selection):
            absent = [unit.name for unit in variant.impl.units if unit not in self.units]
            if variant.cpu == "host" and host_cpu.lacks(variant.impl):
                if selection.impls:
                    host_cpu.require(variant.impl)
            elif not absent:
                variants.append(variant)
            elif selection.impls:
                raise BadInput(
                    f"{variant.impl.name} needs a unit that this SoC lacks: "
                    f"add {','.join(absent)} to --units"
                )
        return variants

    def lint_units(self) -> dict[Unit, list[str]]:
        """Refuses users' RTL that no SoC could hold, and returns the warnings about the rest."""
        for unit in self.units:
            if unit.folder and unit not in self._warnings:
                from fantosoc.hdl.lint import doubt_about_simulation
                from fantosoc.hdl.lint import lint

                added_units.refuse_clashes(self.units)
                self._warnings[unit] = lint(unit)
                if doubt := doubt_about_simulation(unit):
                    notice(doubt)
        return self._warnings

    def soc(self, cpu: str, cache: str = "on") -> SocConfig:
        self.lint_units()
        config = SocConfig(cpu, self.units, cache == "on")
        return self._rig.fitted(config) if self._rig else config

    def compiler(self, cpu: str, cache: str = "on") -> Compiler:
        with self._lock:
            if (cpu, cache) not in self._compilers:
                config = None if cpu == "host" else self.soc(cpu, cache)
                toolchain = toolchain_for(isa_of(cpu), self._cc)
                self._compilers[cpu, cache] = Compiler(toolchain, config, self.known_units)
            return self._compilers[cpu, cache]

    def target(self, cpu: str, cache: str = "on") -> Target:
        if self._rig:
            probe = functools.partial(self.program, resource("sw/apps/identify.c"), cpu, cache)
            return BoardTarget(self._rig, self.soc(cpu, cache), probe)
        return HostTarget() if cpu == "host" else SimulatedTarget(self.soc(cpu, cache))

    def check_ready(self, systems: Sequence[tuple[str, str]]) -> None:
        """Refuses at once a CPU, with its cache setting, that cannot be run here."""
        cpus = {cpu for cpu, _ in systems}
        if self._rig:
            if "host" in cpus:
                raise BadInput("--board needs a soft CPU; leave out `--cpu host`.")
            self._rig.check_ready([self.soc(*system) for system in systems])
        elif "nios2f" in cpus:
            raise BadInput(
                "nios2f is Intel's core and runs only on a board. Add --board, "
                "or simulate the same firmware with `--cpu nios2`."
            )

    def runner(self, variant: Variant, job: programs.Job = programs.TIMED_CALL) -> programs.Runner:
        if (variant, job) not in self._runners:
            compiler = self.compiler(variant.cpu, variant.cache)
            built = programs.build_runner(compiler, variant, self.cflags, job)
            _hold_to_models(variant.impl.units)
            self._runners[variant, job] = built
        return self._runners[variant, job]

    def prepare(self, variants: Sequence[Variant], job: programs.Job = programs.TIMED_CALL) -> None:
        """Builds the simulators and the firmware side by side."""
        systems = dict.fromkeys((variant.cpu, variant.cache) for variant in variants)
        self.check_ready(list(systems))
        # One build of each first, so that a bad flag is refused before a simulator is started.
        for system in systems:
            self.runner(next(v for v in variants if (v.cpu, v.cache) == system), job)
        builds: list[Callable[[], object]] = [self.target(*system).prepare for system in systems]
        builds += [functools.partial(self.runner, variant, job) for variant in variants]
        parallel_map(lambda build: build(), builds, "Building")

    def each(
        self, job: Callable[[Variant], Result], variants: Sequence[Variant], label: str
    ) -> list[Result]:
        """Side by side; but on a board one at a time, skipping those that its RAM cannot hold."""
        if not self.board:
            return parallel_map(job, variants, label)
        results = []
        with Progress(label, len(variants)) as progress:
            for variant in variants:
                try:
                    results.append(job(variant))
                except DoesNotFit as reason:
                    self.skipped[variant] = str(reason).removeprefix(f"{variant} ")
                progress.advance()
        return results

    @contextlib.contextmanager
    def session(
        self, variant: Variant, job: programs.Job = programs.TIMED_CALL
    ) -> Iterator[Session]:
        runner = self.runner(variant, job)
        with (
            self.target(variant.cpu, variant.cache).start(runner.elf) as console,
            self._log.session(variant.cpu) if self._log else contextlib.nullcontext() as heard,
        ):
            session = Session(console, runner, self.known_units, heard)
            if self.board and session.system_id != self.soc(variant.cpu, variant.cache).system_id:
                raise ToolMissing("the board's system ID changed during the run; run it again.")
            yield session

    def program(self, path: Path, cpu: str, cache: str = "on") -> elf.Elf:
        """An ELF file as it is, or a C or assembly file built with the BSP."""
        if files.read_bytes(path, elf.MAX_BYTES).startswith(elf.MAGIC):
            return elf.Elf(path)
        if path.suffix not in _SOURCE_SUFFIXES:
            raise BadInput(f"{path} is not an ELF file, and its name does not end in .c or .S")
        compiler = self.compiler(cpu, cache)
        return programs.build_application(compiler, self.catalog, path, self.cflags)

    def run(
        self,
        path: Path,
        output: BinaryIO,
        *,
        cpu: str = "vexriscv",
        cache: str = "on",
        waves: Path | None = None,
        max_cycles: int = application.DEFAULT_MAX_CYCLES,
    ) -> int:
        """Runs a program, copying its console to `output`, and returns its exit status."""
        if waves and cpu == "host":
            raise BadInput("--waves needs a simulated CPU; leave out `--cpu host`.")
        if waves and self.board:
            raise BadInput("--waves needs a simulated CPU; leave out --board.")
        self.check_ready([(cpu, cache)])
        program = self.program(path, cpu, cache)
        if cpu == "host":
            return application.run_natively(program, output, self._log)
        with contextlib.ExitStack() as stack:
            target = self.target(cpu, cache)
            if waves:
                target = SimulatedTarget(self.soc(cpu, cache), stack.enter_context(_draft(waves)))
            console = stack.enter_context(target.start(program))
            try:
                return application.run_on_console(
                    console, program, self.known_units, output, max_cycles, self._log
                )
            except ProgramFault as fault:
                # Only now, so that a faulty unit can still be run for its waves.
                try:
                    _hold_to_models(programs.units_used(program, self.units))
                except CheckFailed as cause:
                    raise ProgramFault(f"{fault}\n{cause}") from cause
                raise

    def tool_versions(self) -> dict[str, str]:
        """Of the tools that have taken part so far."""
        versions = {"fantosoc": version("fantosoc")}
        for (cpu, cache), compiler in self._compilers.items():
            versions[f"cc-{cpu}"] = compiler.toolchain.banner
            if self.target(cpu, cache).source == "simulation":
                versions |= {"verilator": tools.version("verilator"), "litex": version("litex")}
        return versions


def _hold_to_models(units: Iterable[Unit]) -> None:
    for unit in units:
        if unit.folder:
            from fantosoc.hdl.model_check import verify_against_model_once

            verify_against_model_once(unit)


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
