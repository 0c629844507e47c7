"""Finding and building the Nios II compiler, with tiny source packages in place of Debian's."""

import hashlib
import os
import shutil
import tarfile
import threading
from pathlib import Path

import pytest

from fantosoc.cli import doctor
from fantosoc.cores import CPUS
from fantosoc.errors import ToolMissing
from fantosoc.firmware import nios2_gcc, nios2_sources
from fantosoc.firmware.toolchain import toolchain_for
from fantosoc.support import apt, process

CONFIGURE = """#!/bin/sh
echo "configure $(cat ../source/name)" >>"$STAND_IN/log"
for argument; do case $argument in --prefix=*) echo "PREFIX=${argument#*=}";; esac; done >Makefile
cat ../source/rules >>Makefile
"""
RULES = """NAME := $(shell cat ../source/name)
install: early
\t! test -e damage
\t! test -e "$$STAND_IN/fail-$(NAME)"
\tif rm "$$STAND_IN/hang-$(NAME)"; then touch "$$STAND_IN/hanging"; sleep 60; fi
\tmkdir -p $(PREFIX)/bin
\tinstall ../source/configure $(PREFIX)/bin/nios2-elf-$(NAME)
early:
\techo "compile $(NAME)" >>"$$STAND_IN/log"
\ttouch early
"""
ONE_BUILD = ["configure as", "compile as", "configure gcc", "compile gcc"]


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.fixture
def place(tmp_path, monkeypatch):
    parts = []
    for name in ("as", "gcc"):
        source, tarball = tmp_path / name, tmp_path / f"{name}.tar"
        script(source / "configure", CONFIGURE)
        (source / "rules").write_text(RULES)
        (source / "name").write_text(name)
        with tarfile.open(tarball, "w") as archive:
            archive.add(source, name)
        pins = {tarball.name: hashlib.sha256(tarball.read_bytes()).hexdigest()}
        parts.append(
            nios2_sources.CompilerPart(name, f"{name}-source", "1-1", pins, "", ["install"])
        )

    def unpack_from_the_mirror(package, suite, folder):
        assert suite == "bookworm"
        (folder / "usr/src").mkdir(parents=True)
        shutil.copy(tmp_path / package.replace("-source", ".tar"), folder / "usr/src")

    monkeypatch.setattr(apt, "unpack", unpack_from_the_mirror)
    monkeypatch.setattr(apt, "install", lambda packages, purpose: None)
    monkeypatch.setattr(nios2_gcc, "_PARTS", tuple(parts))
    monkeypatch.setattr(nios2_gcc, "_BUILD_PROGRAMS", {"make": "make"})
    monkeypatch.setattr(nios2_gcc, "_BUILD_HEADERS", {})
    folders = [f for f in os.get_exec_path() if not Path(f, nios2_gcc.PROGRAM).exists()]
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path / "bin"), *folders]))
    monkeypatch.setenv("FANTOSOC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("STAND_IN", str(tmp_path))
    return tmp_path


def log(place):
    return (place / "log").read_text().splitlines()


def interrupt_in_gcc(place, monkeypatch):
    def press_ctrl_c():
        if (place / "hanging").exists():
            raise KeyboardInterrupt

    (place / "hang-gcc").touch()
    with monkeypatch.context() as patch:
        patch.setattr(process, "check_cancelled", press_ctrl_c)
        with pytest.raises(KeyboardInterrupt):
            nios2_gcc.compiler()
    assert nios2_gcc.find_compiler() is None


def test_two_runs_at_once_build_it_once(place):
    other = threading.Thread(target=nios2_gcc.compiler)
    other.start()
    compiler = nios2_gcc.compiler()
    other.join()
    assert compiler == nios2_gcc.find_compiler()
    assert log(place) == ONE_BUILD
    assert not list(place.glob("cache/*/*.work"))


def test_interrupted_build_carries_on(place, monkeypatch):
    interrupt_in_gcc(place, monkeypatch)
    assert nios2_gcc.compiler().with_name("nios2-elf-as").exists()
    assert log(place) == ONE_BUILD


def test_damaged_part_is_built_again(place, monkeypatch):
    interrupt_in_gcc(place, monkeypatch)
    (next(place.glob("cache/*/*.work/gcc/objects")) / "damage").touch()
    assert nios2_gcc.compiler().exists()
    assert log(place) == [*ONE_BUILD, "configure gcc", "compile gcc"]


def test_cxx_is_built_once_beside_the_c_compiler(place, monkeypatch):
    monkeypatch.setattr(nios2_sources, "CXX_PART", nios2_gcc._PARTS[1])
    plain = nios2_gcc.compiler()
    assert nios2_gcc.cxx_compiler() == nios2_gcc.cxx_compiler() != plain
    assert nios2_gcc.cxx_compiler().with_name("nios2-elf-as").exists()
    assert nios2_gcc.find_compiler() == plain
    assert log(place) == [*ONE_BUILD, *ONE_BUILD[2:]]


def test_failed_build_names_its_log_and_leaves_no_compiler(place):
    (place / "fail-gcc").touch()
    with pytest.raises(ToolMissing, match=r"failed in gcc \(make install\); see .*failure\.log"):
        nios2_gcc.compiler()
    assert nios2_gcc.find_compiler() is None


def test_compiler_on_path_wins(place):
    built = nios2_gcc.compiler()
    own = script(place / "bin" / nios2_gcc.PROGRAM, "#!/bin/sh\n")
    assert nios2_gcc.compiler() == own != built


def test_build_tool_that_could_not_be_installed_is_named(place, fantosoc, monkeypatch):
    monkeypatch.setattr(nios2_gcc, "_BUILD_PROGRAMS", {"no-such-bison": "bison"})
    outcome = fantosoc("bench", "--paper")
    assert (outcome.status, "apt-get install bison" in outcome.err) == (3, True)


def test_replaced_source_is_refused_before_any_work_and_can_be_given_by_hand(place):
    pinned = (place / "gcc.tar").read_bytes()
    (place / "gcc.tar").write_bytes(pinned + bytes(512))
    with pytest.raises(ToolMissing, match=r"pinned files\nGet version 1-1 of gcc-source") as error:
        nios2_gcc.compiler()
    assert not (place / "log").exists()
    store = place / "cache/nios2-gcc/sources"
    assert f"unpack it into {store} " in str(error.value)
    (store / "usr/src/gcc.tar").write_bytes(pinned)
    assert nios2_gcc.compiler().exists()


def test_sources_are_fetched_once_and_again_if_damaged(place):
    package = nios2_gcc._PARTS[0]
    (stored,) = nios2_sources.fetch(package)
    stored.write_bytes(b"cut short")
    assert nios2_sources.fetch(package)[0].read_bytes() == (place / "as.tar").read_bytes()
    (place / "as.tar").unlink()
    assert nios2_sources.fetch(package) == [stored]


@pytest.mark.long
def test_the_machines_mirror_serves_a_pinned_source(tmp_path, monkeypatch):
    monkeypatch.setenv("FANTOSOC_CACHE", str(tmp_path))
    monkeypatch.setattr(nios2_sources, "_INSTALLED", tmp_path / "nothing")
    (tarball,) = nios2_sources.fetch(nios2_sources.PARTS["newlib"])
    assert tarball.is_relative_to(tmp_path)
    assert tarfile.is_tarfile(tarball)


def test_other_work_never_starts_the_build(place, fantosoc):
    toolchain_for(CPUS["vexriscv"].isa)
    assert fantosoc("list", "--cpu", "nios2").status == 0
    assert doctor.diagnose(doctor.TOOLS[nios2_gcc.PROGRAM]).state == "built on first use"
    assert not (place / "log").exists()


@pytest.mark.parametrize(("version", "peels"), [("5.3.0", True), ("12", False)])
def test_old_compiler_gets_flags_for_the_unroll_pragma(place, version, peels):
    answers = f"case $* in -dumpversion) echo {version};; *=libc.a) echo /lib/libc.a;; esac"
    script(place / "bin" / nios2_gcc.PROGRAM, f"#!/bin/sh\n{answers}\n")
    toolchain = toolchain_for(CPUS["nios2"].isa)
    assert (toolchain.libc, "-fpeel-loops" in toolchain.flags) == ("newlib", peels)
