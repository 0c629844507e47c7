"""`--isa` and the manifests' `isa`, as a user meets them."""

import itertools
import random
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import fantosoc as api
import pinned
from extensions.specimens import EVERY_EXTENSION
from fantosoc.commands.compare import counts
from fantosoc.errors import BadInput
from fantosoc.isa import rv32_options
from fantosoc.soc import system_id
from fantosoc.soc.system import System

ROTATION = Path(__file__).parents[1] / "cases/baselines/std-ext/main.c"
# That case reads its volatile twice, which no compiler may turn into a rotation.
ONE_READ = ROTATION.read_text().replace(
    "x >> 8 | x << 24", "({ unsigned y = x; y >> 8 | y << 24; })"
)
long = pytest.mark.long


@pytest.mark.parametrize("isa", [EVERY_EXTENSION, pytest.param("rv32im_zbb", marks=long)])
def test_gcc_compiles_for_the_extensions(fantosoc, c_file, tmp_path, isa):
    assert fantosoc("run", ROTATION, "--isa", isa).out == "78123456\n"
    outcome = fantosoc("run", c_file(ONE_READ), "--isa", isa, "--trace", tmp_path / "trace")
    assert (outcome.status, outcome.out) == (0, "78123456\n")
    assert " ror " in (tmp_path / "trace").read_text().replace("rori", "ror")


@long
@pytest.mark.parametrize(
    "flags", [("--cc", "clang"), ("--icache", "1k", "--dcache", "none")], ids=["clang", "caches"]
)
def test_it_goes_with_other_choices(fantosoc, c_file, flags):
    assert fantosoc("run", c_file(ONE_READ), "--isa", EVERY_EXTENSION, *flags).out == "78123456\n"


def test_march_alone_links_and_the_trap_names_the_flag(fantosoc, c_file, monkeypatch):
    monkeypatch.setattr("fantosoc.firmware.compiler.notice", (notices := []).append)
    outcome = fantosoc("run", ROTATION, "--cflags=-march=rv32im_zbb")
    assert outcome.out == "78123456\n" and notices[0].endswith("add --isa rv32im_zbb.")
    outcome = fantosoc("run", c_file(ONE_READ), "--cflags=-march=rv32im_zbb")
    assert outcome.status == 125
    assert "`rori` belongs to Zbb, which this core lacks; add --isa rv32im_zbb" in outcome.err


def test_an_elf_on_a_core_that_lacks_its_extensions(fantosoc, c_file, tmp_path):
    elf = tmp_path / "app.elf"
    assert fantosoc("run", c_file(ONE_READ), "--isa", EVERY_EXTENSION, "-o", elf).status == 0
    assert f"add --isa {EVERY_EXTENSION}" in fantosoc("run", elf, "--max-cycles", 100_000).err


def test_an_assembler_error_names_the_flag(fantosoc, c_file):
    source = c_file('int main(void) { __asm__("aes32esi a0, a0, a1, 0"); }')
    assert "add --isa rv32im_zbb_zkne" in fantosoc("run", source, "--isa", "rv32im_zbb").err


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("rv32im", "rv32im"),
        ("zbkb", "rv32im_zbkb"),
        ("RV32IM_Zicsr_Zkne_Zbb", "rv32im_zbb_zkne"),
        ("rv32im_zbkb_zbkc_zbkx_zkne_zknd_zknh", "rv32im_zkn"),
    ],
)
def test_each_instruction_set_has_one_name(given, name):
    system = System.named(isa=given)
    assert (system, system.isa.name) == (System.named(isa=name), name)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--isa rv32imc_zbb", "'rv32imc', which is not offered"),
        ("--isa rv32im_zba", "'zba', which is not offered"),
        ("--isa rv32im_zbb --cpu nios2", "nios2 has no RISC-V extensions"),
        ("--isa rv32im_zbb --impl zbkb --impl table", "zbkb needs --isa rv32im_zbkb"),
        ("--isa rv32im --cipher aes128", "zkn needs --isa rv32im_zknd_zkne"),
        ("--isa rv32im_zbb --impl table --cflags=-flto", "-flto cannot be linked"),
    ],
)
def test_bad_choices_are_refused(fantosoc, flags, message):
    outcome = fantosoc("bench", *flags.split())
    assert outcome.status == 2 and message in outcome.err


def test_code_for_an_extension_runs_only_when_asked_for(lab):
    def chosen(**select):
        variants = lab.variants({"mode": "ctr", **select})
        return {(v.impl.name, v.system.isa.name) for v in variants if v.impl.name[0] in "dz"}

    assert chosen() == {("diagonal", "rv32im")}
    assert chosen(impl="zbkb") == {("zbkb", "rv32im_zbkb")}
    assert chosen(cipher="aes128") == {("zkn", "rv32im_zknd_zkne")}
    assert chosen(isa=["rv32im", "zkn"], cpu=["vexriscv", "nios2"]) == {
        *(("diagonal", name) for name in ("rv32im", "rv32im_zkn", System.named("nios2").isa.name)),
        ("zbkb", "rv32im_zkn"),
    }
    assert {row["isa"] for row in api.implementations(cipher="fantomas")} == {None, "rv32im_zbkb"}


def test_a_manifest_names_a_real_instruction_set(tmp_path):
    (tmp_path / "f.c").touch()
    entry = 'name = "f"\ncipher = "fantomas"\nsources = ["f.c"]\nconstant_time = "no"\n'
    (tmp_path / "fantosoc.toml").write_text(f'[[impl]]\n{entry}isa = "rv32im_zbk"\n')
    with pytest.raises(BadInput, match=r"fantosoc\.toml.*`isa`.*'zbk'"):
        api.open_lab(folders=tmp_path)


def test_every_instruction_set_has_its_own_system_id():
    parts = rv32_options.EXTENSIONS
    choices = [c for size in range(len(parts) + 1) for c in itertools.combinations(parts, size)]
    systems = [replace(System.named(), extensions=choice) for choice in choices]
    assert len({system.system_id for system in systems}) == 128
    for system in systems[1:]:
        assert f"vexriscv ({system.isa.name}) with" in system_id.describe(system.system_id, ())
    resized = System.named(icache="1k", isa="zbb").system_id
    assert "(with extensions) with 1 KiB" in system_id.describe(resized, ())


def test_a_board_project_holds_the_extensions(fantosoc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert fantosoc("build", "--board", "de10-lite", "--isa", "zkn", "--no-compile").status == 0
    project = tmp_path / "build/de10-lite-vexriscv-rv32im_zkn"
    settings = (project / "fantomas.qsf").read_text()
    assert settings.index("isa_pkg.sv") < settings.index("zkn_aes.sv")
    assert "extension_alu" in next(project.rglob("VexRiscv*.v")).read_text()


@pytest.mark.parametrize(
    ("function", "impl", "limit"),
    [("ascon-aead128", "zbkb", 40), ("ascon-hash256", "zbkb", 114), ("aes128", "zkn", 16)],
)
def test_speeds(lab, function, impl, limit):
    pinned.require_compiler("vexriscv")
    rows = api.bench(lab=lab, function=function, impl=impl, isa=EVERY_EXTENSION)
    assert {row["isa"] for row in rows} == {EVERY_EXTENSION}
    assert max(row["cycles_per_byte"] for row in rows) <= limit


@pytest.mark.full
def test_zbkb_speeds_up_fantomas_in_every_mode(lab):
    ours, plain = (api.bench(lab=lab, impl=it, isa=EVERY_EXTENSION) for it in ("zbkb", "bitsliced"))
    assert all(new["cycles"] < old["cycles"] for new, old in zip(ours, plain, strict=True))


@pytest.mark.parametrize("function", ["ascon-aead128", "ascon-hash256", "aes128", "fantomas"])
def test_odd_lengths_match_the_models(lab, function):
    impl = "zkn" if function == "aes128" else "zbkb"
    for variant in lab.variants({"function": function, "impl": impl, "isa": EVERY_EXTENSION}):
        reference = lab.reference(variant)
        with lab.session(variant) as session:
            for inputs in variant.operation.trial_inputs(random.Random(1), reference):
                assert session.compute(inputs) == reference.outputs(inputs)


def test_compare_keeps_instruction_sets_apart(fantosoc, tmp_path):
    flags = ["--impl", "table", "--mode", "ctr", "--isa", "rv32im", "--isa", EVERY_EXTENSION]
    files = [tmp_path / name for name in ("a.csv", "a.log")]
    assert fantosoc("bench", *flags, "--csv", files[0], "--log", files[1]).status == 0
    for path in files:
        assert sorted(EVERY_EXTENSION in count.subject for count in counts.read(path)) == [0, 1]


@pytest.mark.full
def test_an_extension_has_an_area(fantosoc):
    rows = fantosoc("area", "--units", "none", "--isa", "rv32im_zkne", "--json", "-").rows
    assert (rows[0]["unit"], rows[0]["registers"]) == ("rv32im_zkne", 0)
    assert 50 < rows[0]["aluts"] < 300


def test_profile_charges_an_extension_no_stall(fantosoc):
    flags = ["--cipher", "aes128", "--mode", "cbc", "--direction", "encrypt"]
    text = fantosoc("profile", *flags, "--isa", EVERY_EXTENSION).out
    per_byte = next(line for line in text.splitlines() if line.startswith("per byte")).split()
    assert float(per_byte[3]) > 13 and per_byte[-2:] == ["0.00", "0.00"]  # custom, and other


@long
def test_the_bsp_builds_for_the_extensions(fantosoc, c_file, tmp_path):
    assert fantosoc("bsp", tmp_path / "bsp", "--isa", EVERY_EXTENSION).status == 0
    c_file(ONE_READ, "app.c")
    link = "$(CC) $(BSP_LDFLAGS) app.o $(BSP_OBJECTS) $(BSP_LIBS) -o app.elf"
    rule = f"app.elf: $(BSP_OBJECTS) $(BSP_LIBRARY)\n\t$(CC) $(BSP_CFLAGS) -c app.c\n\t{link}\n"
    c_file(f"include bsp/bsp.mk\n{rule}", "Makefile")
    subprocess.run(["make", "-s", "-C", tmp_path, "app.elf"], check=True)
    assert fantosoc("run", tmp_path / "app.elf", "--isa", EVERY_EXTENSION).out == "78123456\n"
    assert "add --isa rv32im_zbb_zkn" in fantosoc("run", tmp_path / "app.elf").err


# Moving each share's bits is harmless, and `andn` of the two shares follows the secret.
SHARED = """
#include "zbkb.h"
void f(uint32_t *y, const uint32_t *x)
{
    uint32_t spare;
    __asm__ volatile("andn %%0, %%1, %%2" : "=r"(spare) : "r"(x[0]), "r"(x[%d]));
    y[0] = zip(rotate(x[0], 7));
    y[1] = zip(rotate(x[1], 7));
}
"""
SHARED_MANIFEST = """
[[function]]
name = "f"
symbol = "f"
args = [{ name = "y", output = 8, shares = 2 }, { name = "x", secret = 8, shares = 2 }]
model = "model.py:f"

[[impl]]
name = "f"
function = "f"
sources = ["f.c"]
isa = "rv32im_zbkb"
constant_time = "yes"
"""
SHARED_MODEL = """
from extension_models import MODELS

def f(x):
    rotated = MODELS["ror"](int.from_bytes(x, "little"), 7, 0)
    return MODELS["zip"](rotated, 0, 0).to_bytes(4, "little")
"""


@long
@pytest.mark.parametrize("other_share", [0, 1])
def test_leak_power_sees_inside_an_extension(fantosoc, c_file, tmp_path, other_share):
    c_file(SHARED % other_share, "f.c")
    c_file(SHARED_MANIFEST, "fantosoc.toml")
    c_file(SHARED_MODEL, "model.py")
    flags = ["--units", "none", "--model", "value", "--isa", EVERY_EXTENSION, "--seed", 1]
    outcome = fantosoc("leak", "power", "--with", tmp_path, *flags)
    assert outcome.status == other_share, outcome.out + outcome.err
    assert ("andn" in outcome.out) == bool(other_share)
    assert "Simulating each trace" not in outcome.out + outcome.err
