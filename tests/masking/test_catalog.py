"""Generated code as an implementation: ours on the SoCs, and a user's through --with."""

import re

import pytest

from fantosoc.catalog.manifest import read_catalog
from fantosoc.catalog.selection import Selection
from fantosoc.commands.bench import measure
from fantosoc.commands.bench.measure import DEFAULT_BYTES
from fantosoc.masking import generated
from fantosoc.report.document import as_rows
from fantosoc.support.resources import resource

bench = as_rows(measure.bench)
# The most cycles per byte, with 4 shares and the fast source on VexRiscv.
PROMISES = {"ascon": 600, "xoodoo": 550, "clyde128": 800, "gimli": 1150, "pyjamask128": 2200}


@pytest.mark.parametrize("length", [48, pytest.param(DEFAULT_BYTES, marks=pytest.mark.long)])
@pytest.mark.parametrize("cipher", PROMISES)
def test_cycles_per_byte(lab, cipher, length):
    (row,) = bench(lab, lab.select(Selection(["vexriscv"], [cipher], shares=[4])), length)
    assert row["cycles_per_byte"] <= PROMISES[cipher]


def test_the_slow_source_sets_the_pace(lab):
    (row,) = bench(lab, lab.select(Selection(["nios2"], ["ascon"], rngs=["slow"])), 40)
    assert row["cycles"] > 64 * (2 * 60 + 10)


def test_reading_the_manifest_runs_no_description():
    catalog = read_catalog([resource("sw/primitives/fantosoc.toml")])
    assert len(catalog.impls) == 11
    assert not any("loaded" in vars(cipher.model) for cipher in catalog.ciphers.values())


@pytest.fixture
def folder(tmp_path):
    """The manual's own example."""
    page = (resource("sw").parent / "docs/masking.md").read_text()
    for language, name in (("python", "toy.py"), ("toml", "fantosoc.toml")):
        (tmp_path / name).write_text(re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1])
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_users_description(fantosoc, folder):
    select = ("--with", folder, "--cpu", "host", "--shares", 3)
    rows = fantosoc("bench", *select, "--bytes", 100, "--json", "-").rows
    assert {(row["cipher"], row["mode"], row["shares"]) for row in rows} == {
        ("toy", mode, 3) for mode in ("ecb", "cbc", "ctr")
    }


def test_c_is_written_once_and_again_after_an_edit(folder, monkeypatch):
    def source():
        return generated.c_source(read_catalog([folder / "fantosoc.toml"]).impls[0])

    first = source()
    with monkeypatch.context() as patch:
        patch.delattr(generated, "verify")
        assert source() == first
    edit(folder / "toy.py", "range(22)", "range(20)")
    assert source().read_text() != first.read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("key_bytes = 8", "key_bytes = 16", "needs `key_bytes = 8`"),
        ('directions = ["encrypt"]', "", "only runs forward"),
        ('["toy.py"]', '["toy.py", "more.c"]', "the only file"),
    ],
)
def test_a_manifest_that_does_not_suit_its_description(fantosoc, folder, old, new, message):
    edit(folder / "fantosoc.toml", old, new)
    (folder / "more.c").touch()
    outcome = fantosoc("bench", "--with", folder, "--cpu", "host")
    assert outcome.status == 2
    assert message in outcome.err
