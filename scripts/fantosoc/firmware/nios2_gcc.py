"""Builds the Nios II compiler from source, since Debian ships no binary.

The work folder outlives an interruption: finished steps leave a stamp, and make resumes the rest.
"""

import os
import re
import shlex
import shutil
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from fantosoc.errors import ToolMissing
from fantosoc.firmware import nios2_sources
from fantosoc.firmware.nios2_sources import CompilerPart
from fantosoc.isa.nios2 import NIOS2_R1
from fantosoc.support import apt, cache, cache_record, files, native, process, progress
from fantosoc.support.parallel import core_count
from fantosoc.support.resources import package_file

PROGRAM = NIOS2_R1.compiler
TARGET = PROGRAM.removesuffix("-gcc")
_PARTS = tuple(nios2_sources.PARTS.values())
# Renaming it makes every user build again, so do that only if the compiler's output changes.
_FOLDER = "39ad92ec3d4527da412ff50c"
# The Debian package of each program and header that the build needs.
_BUILD_PROGRAMS = {
    **{name: name for name in ("g++", "gcc", "make", "patch", "flex", "bison")},
    "xz": "xz-utils",
}
_BUILD_HEADERS = {
    "gmp.h": "libgmp-dev",
    "mpfr.h": "libmpfr-dev",
    "mpc.h": "libmpc-dev",
    "zlib.h": "zlib1g-dev",
}


def install_folder() -> Path:
    return cache.cache_root() / "nios2-gcc" / _FOLDER


def find_compiler() -> Path | None:
    """Return the compiler on PATH, or else the one built earlier, unless that is damaged."""
    if found := shutil.which(PROGRAM):
        return Path(found)
    folder = install_folder()
    return folder / "bin" / PROGRAM if cache_record.is_intact(folder) else None


def _install_build_tools() -> None:
    def missing_packages() -> list[str]:
        return [package for name, package in _BUILD_PROGRAMS.items() if not shutil.which(name)]

    purpose = "building the Nios II compiler"
    apt.install(missing_packages(), purpose)
    if missing := missing_packages():
        raise ToolMissing(
            f"{PROGRAM} is not on PATH, and building it needs more programs: "
            f"sudo apt-get install {' '.join([*missing, *_BUILD_HEADERS.values()])}"
        )
    native.require_headers(_BUILD_HEADERS, purpose)


def _built(folder: Path, parts: Sequence[CompilerPart], base: Path | None = None) -> Path:
    """Return the compiler in `folder`, building these parts on top of `base` if it is not there."""
    cache.check_can_execute()
    if cache_record.is_intact(folder):
        return folder / "bin" / PROGRAM
    _install_build_tools()
    title, minutes = ("the Nios II C++ compiler", 5) if base else ("the Nios II compiler", 4)
    with (
        progress.Progress(f"Building {title}") as line,
        cache.locked(folder.with_suffix(".lock"), lambda: line.show("in another run; waiting")),
        cache.naming_a_full_disk(),
    ):
        if not cache_record.is_intact(folder):
            if folder.exists():
                progress.notice(f"The Nios II compiler in {folder} is damaged.")
            progress.notice(
                f"Building {title} from source, once: about {minutes} minutes on 2 cores. "
                "If you interrupt it, the next run carries on from there."
            )
            _CompilerBuild(folder, parts, line).finish(base)
    return folder / "bin" / PROGRAM


def compiler() -> Path:
    """Return the Nios II compiler, built now if this is its first use."""
    found = shutil.which(PROGRAM)
    return Path(found) if found else _built(install_folder(), _PARTS)


def cxx_compiler() -> Path:
    """Return a second compiler that also has C++, built now if this is its first use."""
    base = _built(install_folder(), _PARTS).parents[1]
    return _built(base.with_name(f"{base.name}-cxx"), [nios2_sources.CXX_PART], base)


class _CompilerBuild:
    def __init__(
        self, destination: Path, parts: Sequence[CompilerPart], line: progress.Progress
    ) -> None:
        self._destination = destination
        self._parts = parts
        self._line = line
        self._started = time.monotonic()
        self._work = destination.with_suffix(".work")
        if " " in str(self._work):  # GCC's makefiles split paths at spaces
            self._work = Path(tempfile.gettempdir(), f"fantosoc-{os.getuid()}-{self._work.name}")
        self._prefix = self._work / "prefix"

    def finish(self, base: Path | None) -> None:
        for part in self._parts:  # a source that cannot be had shows before the long work
            nios2_sources.fetch(part)
        self._work.mkdir(mode=0o700, exist_ok=True)
        if base and not (self._work / "gcc.done").exists():
            shutil.copytree(base, self._prefix, dirs_exist_ok=True)
        for part in self._parts:
            if not (self._work / f"{part.name}.done").exists():
                self._finish_part(part)
        partial = self._destination.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        shutil.copytree(self._prefix, partial, symlinks=True)
        cache_record.seal(partial)
        shutil.rmtree(self._destination, ignore_errors=True)
        partial.rename(self._destination)
        shutil.rmtree(self._work)

    def _finish_part(self, part: CompilerPart) -> None:
        folder = self._work / part.name
        if (folder / "configured").exists():
            try:
                self._make(part, folder)
                return
            except ToolMissing:
                progress.notice(f"The interrupted build of {part.name} is damaged; redoing it.")
        self._configure(part, folder)
        self._make(part, folder)

    def _configure(self, part: CompilerPart, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        source, objects = folder / "source", folder / "objects"
        source.mkdir(parents=True)
        objects.mkdir()
        tarball, *patches = nios2_sources.fetch(part)
        unneeded = [f"--exclude=*/{name}" for name in part.unneeded]
        unpack: process.Command = ["tar", "xf", tarball, "--strip-components=1", *unneeded]
        self._step(part, "unpacking", unpack, source)
        for patch in patches:
            self._step(part, "patching", ["patch", "-p2", "-i", patch], source)
        for name, ours in part.appended.items():
            with (source / name).open("ab") as file:
                file.write(package_file(f"firmware/{ours}").read_bytes())
        common = [f"--target={TARGET}", f"--prefix={self._prefix}", "--disable-nls"]
        configure = ["../source/configure", *common, "MAKEINFO=true", *shlex.split(part.configure)]
        self._step(part, "configuring", configure, objects)
        (folder / "configured").touch()

    def _make(self, part: CompilerPart, folder: Path) -> None:
        for targets in part.make_steps:
            words = f"{part.make_options} {targets}".split()
            make = ["make", f"-j{core_count()}", "MAKEINFO=true", *words]
            self._step(part, f"make {targets.split()[0]}", make, folder / "objects")
        (self._work / f"{part.name}.done").touch()
        shutil.rmtree(folder)

    def _step(self, part: CompilerPart, step: str, command: process.Command, cwd: Path) -> None:
        def show() -> None:
            minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
            position = f"{self._parts.index(part) + 1} of {len(self._parts)}"
            self._line.show(f"{part.name} ({position}), {step}, {minutes}:{seconds:02} so far")

        path = f"{self._prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"
        # An outer make's job server and flags must not reach this one. Bash would be slower.
        env = {"PATH": path, "MAKEFLAGS": "", "MAKELEVEL": "0", "CONFIG_SHELL": "/bin/sh"}
        result = process.run(command, cwd=cwd, env=env, while_waiting=show)
        if result.returncode:
            log = self._work / "failure.log"
            log.write_bytes(files.encode_text(result.stdout))
            errors = re.findall(r"(?m)^.*(?:error:|\*\*\*|No space).*", result.stdout)
            raise ToolMissing(
                f"building the Nios II compiler failed in {part.name} ({step}); see {log}. "
                f"Mend the cause, or put {PROGRAM} on PATH.\n" + "\n".join(errors[:10])
            )
