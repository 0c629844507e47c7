"""The Python API: its page, its laziness, and what the command line cannot give it."""

import importlib
import io
import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import fantosoc as api
from fantosoc.support.resources import package_file, resource

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text()
ONE = {"impl": "lbox", "mode": "ctr", "bytes": 32}


def test_the_examples_run_and_print_nothing(tmp_path):
    examples = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert len(examples) >= 5
    command = [sys.executable, "-c", "".join(examples)]
    outcome = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (outcome.returncode, outcome.stdout, outcome.stderr) == (0, "", "")


def test_every_name_is_documented_and_no_module_hides_one():
    for name in api.__all__:
        assert re.search(rf"`{name}[`(]", PAGE), name
        assert getattr(api, name).__doc__, name
        if list(package_file("").glob(name)) + list(package_file("").glob(f"{name}.py")):
            importlib.import_module(f"fantosoc.{name}")
            assert callable(getattr(api, name)), name
        assert f" as {name}\n" in package_file("__init__.pyi").read_text()
    assert not hasattr(api, "absent")


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import fantosoc", {"fantosoc.catalog", "fantosoc.lab"}),
        (
            "from fantosoc.cli.main import _parser; _parser().format_help()",
            {"cocotb", "distributed", "litex", "matplotlib", "numpy"},
        ),
    ],
)
def test_starting_is_quick(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "fantosoc" in loaded and not unwanted & set(loaded)


def test_rows_are_those_of_the_commands(fantosoc):
    flags = [f"--{name}={value}" for name, value in ONE.items()]
    assert api.bench(**ONE) == fantosoc("bench", *flags, "--json=-").rows
    assert api.implementations(cpu="host") == fantosoc("list", "--cpu=host", "--json=-").rows


def test_emitted_c_is_that_of_the_command(fantosoc):
    text, row = api.mask_emit("ascon", shares=3)
    assert text == fantosoc("mask", "emit", "ascon", "--shares=3").out
    assert (row["verdict"], row["shares"]) == ("secure", 3)


def test_a_verdict_is_false_when_a_case_is_wrong(lab, tmp_path):
    case = {"cipher": "fantomas", "mode": "ecb", "key": bytes(range(1, 17)).hex()}
    case |= {"plaintext": bytes(range(16)).hex(), "ciphertext": "7c56db0b18cacb391abab7c0e416a342"}
    select = {"lab": lab, "cpu": "host", "impl": "table", "direction": "encrypt"}
    path = tmp_path / "vectors.json"
    path.write_text(json.dumps({"cases": [case]}))
    assert api.verify(path, **select)
    path.write_text(json.dumps({"cases": [case, case | {"ciphertext": "00" * 16}]}))
    assert not (verdict := api.verify(path, **select))
    assert [(row["case"], row["right"]) for row in verdict.rows] == [(1, True), (2, False)]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: api.bench(impls="lbox"), "did you mean 'impl'"),
        (lambda: api.bench(bytes=16.5), "bytes must be 0 or a positive whole number"),
        (lambda: api.leak_attack(traces=0), "traces must be a positive whole number"),
        (lambda: api.leak_power(bytes=17, impl="masked"), "multiple of 16"),
        (lambda: api.profile(lab=api.open_lab(board="de10-nano")), "does not run on a board"),
        (lambda: api.encrypt("text", mode="ecb", key=bytes(16)), "takes bytes"),
        (lambda: api.encrypt(b"", mode="ecb", key=16), "must be bytes"),
        (lambda: api.encrypt(b"", mode=["ecb", "cbc"]), "only one --mode"),
        (lambda: api.encrypt(b"", no_pad=True), "did you mean 'pad'"),
    ],
)
def test_mistakes_get_advice(call, words):
    with pytest.raises(api.BadInput, match=words):
        call()


def test_new_run_build_and_compare(tmp_path, lab):
    assert tmp_path / "mine/demo.c" in api.new(tmp_path / "mine")
    (source := tmp_path / "app.c").write_text(
        'int puts(const char *); int main() { puts("hi"); return 3; }'
    )
    assert (api.run(source, output := io.BytesIO(), cpu="host"), output.getvalue()) == (3, b"hi\n")
    built = api.build("de10-nano", cpu="nios2f", folder=tmp_path / "project", compile=False)
    assert (built.folder / "fantomas.qsf").is_file() and built.rows == []
    stored = Path(__file__).parents[1] / "release/stored"
    rows = api.compare(stored / "results.json", stored / "console.log").rows
    assert [row["change_percent"] for row in rows] == [0, 0]


def test_verbose_shows_each_command_line(tmp_path):
    (source := tmp_path / "app.c").write_text("int main(void) { return 0; }")
    command = [sys.executable, "-m", "fantosoc", "run", source, "--cpu=host"]
    quiet, loud = (
        subprocess.run([*command[:3], *flags, *command[3:]], capture_output=True, text=True)
        for flags in ([], ["-v"])
    )
    assert (quiet.stderr, loud.returncode) == ("", 0)
    assert re.search(rf"^\+ \S*gcc .* {source}$", loud.stderr, re.MULTILINE)


def test_every_manifest_is_listed_in_the_catalog():
    listed = tomllib.loads(resource("sw/catalog.toml").read_text())["folders"]
    found = [path.parent for top in ("hw", "sw") for path in resource(top).rglob("fantosoc.toml")]
    found = [folder for folder in found if resource("sw/apps/examples") not in folder.parents]
    assert sorted(map(resource, listed)) == sorted(found)
