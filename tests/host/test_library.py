"""libfantomas, as `make lib` and `make install` leave it, here and on emulated processors."""

import ctypes
import dataclasses
import functools
import os
import random
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from crypto.host import WARNINGS, Subject, run
from crypto.subjects import needs_features
from fantosoc.catalog.manifest import builtin_catalog
from host import wide_calls
from host.machines import AARCH64, ARMV7, NATIVE, Machine, MachineDriver, installed

ROOT = Path(__file__).parents[2]
C_FOLDER = Path(__file__).parent / "c"
IMPLS = {impl.name: impl for impl in builtin_catalog().impls if impl.function.name == "fantomas"}
NATIVE_CHOICE = next(
    name
    for name in ("avx512", "avx2-gfni", "avx2", "sse-x16", "neon-x16", "bitsliced")
    if not IMPLS[name].lacking_features
)
CHOICES = {
    NATIVE: NATIVE_CHOICE,
    Machine("x86_64-linux-gnu", "max"): "avx2",
    Machine("x86_64-linux-gnu", "max,-xsave"): "sse-x16",  # has AVX2, but no system could use it
    Machine("x86_64-linux-gnu", "qemu64"): "bitsliced",
    AARCH64: "neon-x16",
    ARMV7: "neon-x16",
    Machine(ARMV7.triplet, "cortex-r5f"): "bitsliced",
}
each_machine = pytest.mark.parametrize("machine", CHOICES, ids=lambda each: each.cpu or "native")


def make(*arguments):
    """With none of the variables of the make that runs the tests."""
    command = ["make", "-C", ROOT, *arguments]
    return subprocess.run(command, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Makes the library with a compiler, and returns its folder."""
    parent = tmp_path_factory.mktemp("library")

    def build(compiler, *arguments):
        folder = parent / Path(compiler).name
        done = make(f"CC={compiler}", "CFLAGS=-Werror", f"BUILD={folder}", *arguments or ["lib"])
        assert done.returncode == 0, done.stderr
        return folder

    return functools.cache(build)


@pytest.fixture(scope="module")
def library(built):
    library = ctypes.CDLL(built(NATIVE.compiler) / "libfantomas.so")
    pointer = ctypes.c_char_p
    for function in (library.fantomas_ctr, library.fantomas_cbc_encrypt):
        function.argtypes = [pointer, pointer, ctypes.c_size_t, pointer, pointer]
    return library


@each_machine
def test_it_matches_the_model(built, machine):
    folder = built(machine.compiler)
    subject = dataclasses.replace(
        Subject.of(IMPLS["bitsliced"]),
        symbol="library",
        sources=(C_FOLDER / "library_subject.c", folder / "libfantomas.a"),
        flags=(f"-I{ROOT / 'sw/lib'}",),
    )
    with MachineDriver(subject, machine) as driver:
        wide_calls.check_lengths(driver, IMPLS[CHOICES[machine]].batch_blocks)


@pytest.mark.parametrize(
    ("machine", "compiler"),
    [
        *(pytest.param(machine, "", id=machine.cpu or "native") for machine in CHOICES),
        *(
            pytest.param(machine, "clang", id=f"{machine.cpu or 'native'}-clang")
            for machine in CHOICES
            if machine.triplet == NATIVE.triplet
        ),
    ],
)
def test_it_chooses_a_constant_time_kernel_and_leaves_no_key_behind(built, machine, compiler):
    folder = built(installed(compiler) if compiler else machine.compiler)
    program = folder / "residue"
    if not program.exists():
        includes = (f"-I{ROOT / 'sw' / name}" for name in ("lib", "crypto"))
        inputs = (C_FOLDER / "residue.c", folder / "libfantomas.a")
        run(machine.compiler, "-O1", "-static", *WARNINGS, *includes, *inputs, "-o", program)
    name, on_stack, with_registers = run(*machine.command(program)).split()
    assert (name, IMPLS[name].constant_time) == (CHOICES[machine], "yes")
    assert int(on_stack) == 0
    assert int(with_registers) < 4  # a signal's frame also says which registers were in use
    _, *unerased = run(*machine.command(program), "past the library").split()
    assert min(map(int, unerased)) >= 16


@needs_features(IMPLS["avx2-gfni"])
def test_gfni_is_used_without_avx512(built, tmp_path):
    """QEMU has no GFNI, so the library's choice is built again, blind to AVX-512."""
    blind = '__builtin_cpu_supports(name) && __builtin_strncmp(name, "avx512", 6)'
    flags = (f"-D__builtin_cpu_supports(name)=({blind})", "-O2", "-fno-plt", f"-I{ROOT}/sw/crypto")
    run("gcc", *flags, "-c", ROOT / "sw/lib/fantomas.c", cwd=tmp_path)
    includes = (f"-I{ROOT / 'sw' / name}" for name in ("lib", "crypto"))
    inputs = (C_FOLDER / "residue.c", "fantomas.o", built(NATIVE.compiler) / "libfantomas.a")
    run("gcc", "-O1", "-static", *includes, *inputs, cwd=tmp_path)
    assert run(tmp_path / "a.out").split()[:2] == ["avx2-gfni", "0"]


@pytest.mark.parametrize("linking", ["", "-static"])
def test_the_example_in_the_docs(built, tmp_path, linking):
    installed("pkg-config")
    prefix = tmp_path / "Ann's prefix #1"
    built(NATIVE.compiler, "install", f"PREFIX={prefix}")
    page = (ROOT / "docs/python.md").read_text()
    (tmp_path / "example.c").write_text(re.search(r"```c\n(.*?)```", page, re.DOTALL)[1])
    paths = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig", "LD_LIBRARY_PATH": prefix / "lib"}
    script = (
        f'eval "cc {linking} -Wall -Wextra -Werror example.c '
        '$(pkg-config --cflags --libs fantomas)" && ./a.out'
    )
    output = subprocess.check_output(script, shell=True, cwd=tmp_path, env=os.environ | paths)
    assert output.decode() == f"hello, by {NATIVE_CHOICE}\n"


def test_a_staged_install_names_its_final_place(built, tmp_path):
    built(NATIVE.compiler, "install", f"DESTDIR={tmp_path}", "PREFIX=/opt/f")
    assert (tmp_path / "opt/f/lib/pkgconfig/fantomas.pc").read_text().startswith("prefix=/opt/f\n")
    assert (tmp_path / "opt/f/lib/libfantomas.so").resolve().is_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["lib", "CC=no-such-cc"], "mend CC"), (["install", "PREFIX=here"], "an absolute path")],
)
def test_bad_variables_are_refused(tmp_path, arguments, message):
    done = make(f"BUILD={tmp_path}", *arguments)
    assert done.returncode != 0
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


def test_it_exports_its_header_keeps_no_state_and_allocates_nothing(built):
    folder = built(NATIVE.compiler)
    declared = set(re.findall(r"(fantomas_\w+)\(", (folder / "fantomas.h").read_text()))
    listing = ("nm", "--just-symbols", "--without-symbol-versions", "-D", folder / "libfantomas.so")
    assert set(run(*listing, "--defined-only").split()) == declared
    needed = {name for name in run(*listing, "--undefined-only").split() if name[0] != "_"}
    assert needed <= {"memset", "memcpy", "getauxval"}
    sizes = re.findall(r"^\.(?:data|bss) +(\d+)", run("size", "-A", folder / "libfantomas.a"), re.M)
    assert set(sizes) == {"0"}


def test_a_part_of_a_block_is_refused(library):
    out = ctypes.create_string_buffer(17)
    assert library.fantomas_cbc_encrypt(out, bytes(17), 17, bytes(16), bytes(16)) == -1
    assert out.raw == bytes(17)


def test_threads_do_not_disturb_each_other(library):
    def keystream(key):
        out = ctypes.create_string_buffer(300_001)
        library.fantomas_ctr(out, out, len(out), key, bytes(16))
        return hash(out.raw)

    keys = [random.Random(seed).randbytes(16) for seed in range(64)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(keystream, keys))
    assert together == list(map(keystream, keys))
    assert len(set(together)) == len(keys)
