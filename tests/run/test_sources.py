"""Programs of several files, their flags, and their standard input."""

import io
import os
import subprocess
from pathlib import Path

import pytest

import fantosoc as api
from fantosoc.errors import BadInput, ToolMissing
from fantosoc.firmware import nios2_gcc
from fantosoc.soc.system import System

PROGRAMS = Path(__file__).with_name("programs")
CXX_CASE = Path(__file__).parents[1] / "cases/programs/cxx/app.cpp"
ASSEMBLY = {"vexriscv": "li a0, FROM_ASSEMBLY", "nios2": "movi r2, FROM_ASSEMBLY"}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(**contents):
        for name, text in contents.items():
            path = Path("/".join(name.split("__")).replace("_", "."))
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)

    return write


def test_c_and_assembly_with_flags_between(fantosoc, project, cpu):
    project(
        main_c='#include "hal.h"\n#include "system.h"\nint util(void), last(void);\n'
        "int main(void) { shared = ONE; return util() + last() + (ALT_CPU_FREQ == 1); }",
        lib__main_c='#include "hal.h"\nint util(void) { return shared + OWN_HAL + TWICE(4); }',
        last_S=f".global last\nlast: {ASSEMBLY[cpu]}\nret\n",
        inc__hal_h="#define OWN_HAL 2\nint shared;",  # hides ours, and defines a variable
        bsp__system_h="#define ALT_CPU_FREQ 1",  # for another system, so ours stays
    )
    flags = ("-Iinc", "-I", "bsp", "-DONE", "-D", "TWICE(x)=2 * x", "-DFROM_ASSEMBLY=16")
    sources = ("lib/main.c", "last.S", "inc/hal.h", "./main.c")
    outcome = fantosoc("run", "main.c", *flags, *sources, "--cpu", cpu, "-o", "app.elf")
    assert outcome.status == 27, outcome.err
    assert fantosoc("run", "app.elf", "--cpu", cpu).status == 27


def test_a_header_with_the_name_and_guard_of_ours(fantosoc, project):
    project(a_c='#include "system.h"\n#include "custom_instruction.h"\nint main() { return OWN; }')
    Path("inc").mkdir()
    guarded = (
        "#ifndef CUSTOM_INSTRUCTION_H\n#define CUSTOM_INSTRUCTION_H\nenum { OWN = 6 };\n#endif"
    )
    Path("inc/custom_instruction.h").write_text(guarded)
    assert fantosoc("run", "a.c", "-Iinc").status == 6


def test_objects_and_archives(fantosoc, lab, project):
    project(a_c="int b(void), c(void); int main(void) { return b() + c(); }")
    project(b_c="int b(void) { return 1; }", c_c="int c(void) { return 2; }")
    toolchain = lab.compiler(System.named()).toolchain
    subprocess.run([toolchain.compiler, *toolchain.flags, "-c", "b.c", "c.c"], check=True)
    subprocess.run(["ar", "rcs", "libc2.a", "c.o"], check=True)
    assert fantosoc("run", "libc2.a", "b.o", "a.c").status == 3


def test_shares_reach_the_implementation_too(console_of):
    program = Path(__file__).parents[1] / "soc/programs/masked_call.c"
    usual, more = (console_of(program, defines=it).split() for it in (None, "SHARES=4"))
    assert usual[0] == more[0] and int(usual[1]) < int(more[1]) <= int(more[2])


def test_cxx(fantosoc):
    assert fantosoc("run", CXX_CASE).out == "00010000\n"
    outcome = fantosoc("run", PROGRAMS / "objects.cpp", "--profile")
    assert outcome.status == 25, outcome.err
    assert outcome.out.startswith("made 2\nmade 5\ngone 5\ngone 2\n")
    assert "\narea " in outcome.out


def test_cxx_that_cannot_be_built(fantosoc, c_file):
    assert "no C++ standard library" in fantosoc("run", c_file("#include <map>", "a.cc")).err


def test_only_cxx_builds_the_cxx_compiler(fantosoc, c_file, monkeypatch):
    def refuse():
        raise ToolMissing("no C++ compiler in this test")

    monkeypatch.setattr(nios2_gcc, "cxx_compiler", refuse)
    assert fantosoc("run", c_file("int main(void) { return 5; }"), "--cpu", "nios2").status == 5
    assert fantosoc("run", CXX_CASE, "--cpu", "nios2").status == 3


STANDARD_CXX = """
#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>
#include "sys/alt_timestamp.h"
struct Base { virtual ~Base() {} };
struct Derived : Base { int started = alt_timestamp_start() + 1; } global;
Base *volatile some = &global;
int main() {
    std::vector<int> numbers{3, 1, 2};
    std::sort(numbers.begin(), numbers.end());
    std::map<std::string, int> ages{{"key", numbers.at(2)}};
    std::cout << ages["key"] << ' ' << 2.5 << ' ';
    std::cout << dynamic_cast<Derived *>(some)->started << '\\n';
    return numbers.at(3);
}
"""


@pytest.mark.long  # it builds a compiler
def test_cxx_on_nios2(fantosoc, c_file):
    assert fantosoc("run", CXX_CASE, "--cpu", "nios2").out == "00010000\n"
    outcome = fantosoc("run", PROGRAMS / "objects.cpp", "--cpu", "nios2")
    assert (outcome.status, outcome.out) == (25, "made 2\nmade 5\ngone 5\ngone 2\n"), outcome.err
    outcome = fantosoc("run", c_file(STANDARD_CXX, "a.cpp"), "--cpu", "nios2", "--ram", "1M")
    assert (outcome.status, outcome.out) == (134, "3 2.5 1\n"), outcome.err


def test_host_program_with_its_library(project):
    project(
        a_cpp='#include <string>\nextern "C" int two();\n'
        "int main() { return std::to_string(N).size() + two(); }",
        b_c="int two(void) { return 2; }",
    )
    assert api.run(["a.cpp", "b.c"], io.BytesIO(), cpu="host", defines="N=100", elf="app") == 5
    assert subprocess.run("./app").returncode == 5


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("a.c b.c", 2, "there is no file b.c"),
        ("inc", 2, "inc/*.c"),
        ("a.c -I nowhere", 2, "no folder nowhere"),
        ("a.c -D 1st", 2, "defines no macro"),
        ("a.c -O3", 2, "unrecognized arguments: -O3"),
        ("a.c -o a.c", 2, "would replace the program"),
        ("a.c -I inc --trace inc/b.h", 2, "would replace a source file"),
        ("a.c -o -", 2, "standard output"),
        ("a.c --json p.json", 2, "add --profile"),
        ("a.c notes.txt", 125, "notes.txt is not a source file"),
        ("a.c --cpu host --profile", 125, "--profile needs a simulated CPU"),
    ],
)
def test_refusals(fantosoc, project, arguments, status, message):
    project(a_c="int main(void) {}", inc__b_h="", notes_txt="")
    outcome = fantosoc("run", *arguments.split())
    assert (outcome.status, message in outcome.err) == (status, True), outcome.err
    assert Path("a.c").read_text() == "int main(void) {}"


def test_python_keeps_the_source_from_its_outputs(c_file):
    source = c_file("int main(void) {}")
    with pytest.raises(BadInput, match="would replace the program"):
        api.run(source, trace=source)


@pytest.fixture
def typed(monkeypatch):
    def give(content):
        reading, writing = os.pipe()
        os.write(writing, content)
        os.close(writing)
        monkeypatch.setattr("sys.stdin", os.fdopen(reading))

    return give


@pytest.mark.parametrize("content", [b"", bytes(range(256))])
def test_input_ends(console_of, c_file, cpu, typed, content):
    typed(content)
    source = c_file("""#include <stdio.h>
        #include "sys/alt_stdio.h"
        int main(void) {
            for (int c; (c = getchar()) != EOF;) printf("%02x", c);
            return !feof(stdin) || alt_getchar() != -1;
        }""")
    assert console_of(source, cpu=cpu) == content.hex()


def test_waiting_past_the_end_of_input(fantosoc, c_file, typed):
    typed(b"")
    outcome = fantosoc("run", c_file('#include "hal.h"\nint main(void) { return hal_get_char(); }'))
    assert (outcome.status, "standard input has ended" in outcome.err) == (125, True)
