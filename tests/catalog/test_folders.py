"""How users' folders join the catalog, and what the commands then do."""

import json
import pickle
import re
import shutil
import typing
from pathlib import Path

import msgspec
import pytest

import schema_tables
from check.folders import FORMS, MANIFEST, another_fantomas, edit, example, new_cipher
from fantosoc import check_folder
from fantosoc.catalog import manifest, schema
from fantosoc.catalog.folders import catalog_with
from fantosoc.hdl.lint import lint
from fantosoc.support.resources import resource
from hdl.quartus_subset import faults
from synth import recorded

MANUAL = Path(__file__).parents[2] / "docs"


def kernels(outcome):
    return {(row["cipher"], row["impl"]) for row in outcome.rows}


def test_own_kernels_are_selected_unless_others_are_named(fantosoc, tmp_path):
    command = ["list", "--json=-", "--with", another_fantomas(tmp_path)]
    mine, online = ("fantomas", "mine"), ("fantomas", "online")
    assert kernels(fantosoc(*command)) == {mine}
    assert kernels(fantosoc(*command, "--impl=mine", "--impl=online")) == {mine, online}
    assert kernels(fantosoc(*command, "--cipher=fantomas")) > {mine, online}
    both = kernels(fantosoc(*command, "--with", example(tmp_path) / MANIFEST))
    assert both == {mine, ("gf_toy", "plain"), ("gf_toy", "custom")}
    assert mine not in kernels(fantosoc("list", "--json=-"))


def test_opcodes_are_aligned_and_follow_the_order_of_the_folders(tmp_path):
    folders = [example(tmp_path, name=name) for name in ("a", "b", "c", "d")]
    edit(folders[1] / MANIFEST, "opcodes = 1", "opcodes = 5")
    edit(folders[3] / MANIFEST, "opcodes = 1", "first_opcode = 200")
    added = [unit for unit in catalog_with([*folders, folders[0]]).units.values() if unit.folder]
    assert [unit.first_opcode for unit in added] == [128, 136, 129, 200]
    assert [unit.id_bit for unit in added] == [8, 9, 10, 11]


def test_a_users_name_takes_the_place_of_ours(tmp_path):
    folder = example(tmp_path)
    edit(folder / MANIFEST, "gf_mul", "lbox")
    edit(folder / MANIFEST, "gf_toy", "present80")
    catalog = catalog_with([folder, another_fantomas(tmp_path, "table")])
    impls = {(impl.function.name, impl.name): impl.folder for impl in catalog.impls}
    assert catalog.units["lbox"].folder == impls["present80", "plain"] == folder
    assert impls["fantomas", "table"] and not impls["fantomas", "parity"]
    assert not {("fantomas", "lbox"), ("present80", "bitsliced")} & set(impls)
    assert manifest.builtin_catalog().units["lbox"].folder is None


def test_two_folders_cannot_share_a_name(fantosoc, tmp_path):
    outcome = fantosoc("list", *(f"--with={example(tmp_path / name)}" for name in "ab"))
    assert outcome.status == 2 and "'gf_mul' is taken" in outcome.err


def test_models_import_their_own_neighbours_and_survive_pickling(tmp_path):
    def result(folder):
        unit = catalog_with([folder]).units["gf_mul"]
        first = unit.new_model()(0, 0, 0)
        assert pickle.loads(pickle.dumps(unit)).new_model()(0, 0, 0) == first
        return first

    for number in (1, 2):
        folder = example(tmp_path / str(number))
        (folder / "model.py").write_text("from tables import N\nmultiply = lambda *_: N\n")
        (folder / "tables.py").write_text(f"N = {number}")
        assert result(folder) == number
    before = catalog_with([folder]).units["gf_mul"]
    (folder / "tables.py").write_text("N = 3")
    assert result(folder) == 3 and catalog_with([folder]).units["gf_mul"] != before
    assert not (folder / "__pycache__").exists()


@pytest.mark.parametrize("name", ["7 Été!", "暗号", "module", "a__b-", "x" * 99])
def test_any_folder_name_gives_a_clean_unit(tmp_path, name):
    *_, unit = catalog_with([example(tmp_path, "vhdl", name)]).units.values()
    assert lint(unit) == []


@pytest.mark.parametrize("form", FORMS)
def test_files_as_windows_saves_them(tmp_path, form):
    folder = example(tmp_path, form)
    for path in folder.iterdir():
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    unit = catalog_with([folder]).units["gf_mul"]
    assert lint(unit) == []
    assert unit.new_model()(0, 0x57, 0x83) == 0xC1  # the example in FIPS 197


def test_warnings_name_the_file(tmp_path):
    folder = example(tmp_path)
    edit(folder / "unit.sv", "endmodule", "logic spare;\nendmodule")
    (warning,) = lint(catalog_with([folder]).units["gf_mul"])
    assert str(folder / "unit.sv") in warning and "spare" in warning


@pytest.mark.parametrize("form", ["sv", "multicycle"])
def test_example_keeps_to_what_quartus_reads(tmp_path, form):
    assert not faults([(example(tmp_path, form) / "unit.sv").read_text()])


def test_another_implementation_of_our_cipher(fantosoc, tmp_path):
    folder = another_fantomas(tmp_path)
    (row,) = fantosoc("bench", "--with", folder, "--cpu=host", "--mode=ctr", "--json=-").rows
    assert (row["impl"], row["verified"]) == ("mine", True)


@pytest.mark.full
def test_check_gives_each_kernel_its_own_speed_up_on_two_cpus(tmp_path):
    folder = another_fantomas(tmp_path)
    shutil.copyfile(resource("sw/crypto/fantomas/table/table.c"), source := folder / "my kernel.c")
    edit(source, "fantomas_table", "fantomas_mine")
    edit(source, "lbox_lookup.h", "fantomas/table/lbox_lookup.h")
    edit(folder / MANIFEST, '"yes"', '"no"')
    rows = check_folder(folder, cpu=["vexriscv", "nios2"]).kernels
    assert [(row["cpu"], row["impl"]) for row in rows[::5]] == [
        ("vexriscv", "mine"),
        ("nios2", "mine"),
    ]
    assert min(row["speed_up"] for row in rows) > 3


def test_a_misspelt_baseline_is_refused_whichever_folder_implements_it(fantosoc, tmp_path):
    cipher = new_cipher(tmp_path)
    head, impl = (cipher / MANIFEST).read_text().replace('e = "plain"', 'e = "plian"').split("[[i")
    (cipher / MANIFEST).write_text(head)
    kernel = shutil.copytree(cipher, tmp_path / "kernel")
    (kernel / MANIFEST).write_text("[[i" + impl.replace("plian", "plain"))
    outcome = fantosoc("check", kernel, "--with", cipher)
    assert outcome.status == 2 and "did you mean 'plain'" in outcome.err


@pytest.mark.long
def test_check_measures_it_against_our_baseline(fantosoc, tmp_path):
    rows = fantosoc("check", another_fantomas(tmp_path), "--cpu=vexriscv", "--json=-").rows
    assert len(rows) == 5
    for row in rows:
        assert (row["impl"], row["baseline"], row["leaks"]) == ("mine", "online", False)
        assert 0.5 < row["speed_up"] < 2


def test_verify_a_new_cipher(fantosoc, tmp_path):
    folder, key, block = new_cipher(tmp_path), bytes(range(16)), bytes(range(8))
    right = catalog_with([folder]).ciphers["gf_toy"].model.loaded.encrypt(key, block)
    for ciphertext, status in ((right, 0), (block, 1)):
        texts = {"key": key.hex(), "plaintext": block.hex(), "ciphertext": ciphertext.hex()}
        vectors = tmp_path / "vectors.json"
        vectors.write_text(json.dumps({"cases": [{"cipher": "gf_toy", "mode": "ecb", **texts}]}))
        assert fantosoc("verify", vectors, "--with", folder, "--cpu=host").status == status


def test_encrypt_with_a_new_cipher(fantosoc, tmp_path):
    folder, key, file = new_cipher(tmp_path), bytes(range(16)), tmp_path / "message"
    file.write_bytes(b"8 bytes.")
    flags = ["--with", folder, "--mode=ecb", "--no-pad", "--key", key.hex()]
    assert fantosoc("encrypt", *flags, file, "-o", tmp_path / "out").status == 0
    model = catalog_with([folder]).ciphers["gf_toy"].model.loaded
    assert (tmp_path / "out").read_bytes() == model.encrypt(key, b"8 bytes.")


def build(fantosoc, project, cpu, *folders):
    added = (f"--with={folder}" for folder in folders)
    outcome = fantosoc(
        "build", "--board=de0-cv", "--no-compile", "--cpu", cpu, "-o", project, *added
    )
    assert outcome.status == 0, outcome.err


def test_platform_designer_gets_the_component(fantosoc, tmp_path):
    project = tmp_path / "project"
    build(fantosoc, project, "nios2f", example(tmp_path, "vhdl-multicycle"))
    system = recorded.System(project / "fantomas_system.tcl")
    opcodes = system.reached_from("cpu.custom_instruction_master", "baseAddress")
    assert 128 in opcodes.values() and system.kinds["gf_mul_0"] == "gf_mul"
    component = recorded.calls(project / "ip/gf_mul/gf_mul_hw.tcl")
    assert "done" in [port[1] for port in component["add_interface_port"]]
    assert (project / "ip/gf_mul/unit.vhd").is_file()


def test_open_project_gets_both_languages_and_the_headers(fantosoc, tmp_path):
    first, project = example(tmp_path), tmp_path / "project"
    (first / "field.svh").write_text("`define REDUCTION 8'h1b")
    edit(first / "unit.sv", "8'h1b", "`REDUCTION")
    edit(first / "unit.sv", "module gf", '`include "field.svh"\nmodule gf')
    build(fantosoc, project, "vexriscv", first, example(tmp_path, "vhdl", "second"))
    for module in ("gf_mul_0_gf_mul", "second_mul_0_second_mul"):
        assert f"rtl/{module}.sv" in (project / "fantomas.qsf").read_text()
        assert f"module {module}" in (project / f"rtl/{module}.sv").read_text()
    assert "8'h1b" in (project / "rtl/gf_mul_0_gf_mul.sv").read_text()


@pytest.mark.parametrize("name", schema_tables.TABLES)
def test_the_reference_is_the_schemas(name):
    """If not, run scripts/figures/update_figures.py with this name."""
    pages = "".join(page.read_text() for page in MANUAL.glob("*.md"))
    assert f"<!-- figures: {name} -->\n{schema_tables.TABLES[name]()}<!-- end -->" in pages


def test_the_reference_lists_every_key():
    for table in msgspec.structs.fields(schema.Manifest)[:-2]:  # all but `uses` and `format`
        keys = set(re.findall(r"^\| `(\w+)`", schema_tables.TABLES[f"{table.name}-keys"](), re.M))
        assert keys | {"name", "summary"} == set(typing.get_args(table.type)[0].__struct_fields__)


@pytest.mark.long
def test_area_lists_the_unit(fantosoc, tmp_path):
    rows = fantosoc("area", "--with", example(tmp_path, "multicycle"), "--json=-").rows
    assert {row["unit"]: row["registers"] for row in rows}["gf_mul"] == 36


ACCUMULATOR = {
    MANIFEST: '[[unit]]\nname = "running-sum"\nrtl = ["sum.v"]\nmodel = "sum.py:Sum"\n'
    "opcodes = 2\nlatency = 1\nstateful = true\n",
    "sum.v": """module running_sum (input clk, clk_en, reset, start, n, input [31:0] dataa, datab,
                                    output reg [31:0] result, output reg done);
        always @(posedge clk) begin
          done <= !reset && start;
          if (reset) result <= 0;
          else if (start && clk_en) result <= (n ? result : 0) + (dataa ^ datab);
        end
        endmodule""",
    "sum.py": """class Sum:
        total = 0
        def __call__(self, n, a, b):
            self.total = (n * self.total + (a ^ b)) % 2**32
            return self.total""",
    "main.c": """#include "system.h"
        int main(void) {
            ALT_CI_RUNNING_SUM_0(0, 6, 3);
            return ALT_CI_RUNNING_SUM_0(1, ALT_CI_GF_MUL_0(3, 7), 0);
        }""",
}


@pytest.mark.long
def test_stateful_unit_alone_and_beside_another(fantosoc, tmp_path, cpu):
    for name, text in ACCUMULATOR.items():
        (tmp_path / name).write_text(text)
    (row,) = fantosoc("check", tmp_path, "--json=-").rows
    assert (row["unit"], row["registers"]) == ("running-sum", 33)
    added = ["--with", example(tmp_path, "vhdl-multicycle"), "--with", tmp_path]
    assert fantosoc("run", tmp_path / "main.c", "--cpu", cpu, *added).status == 5 + 9
