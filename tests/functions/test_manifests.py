"""What a manifest may say of a function, and how it is selected."""

import pytest

import fantosoc as api
from fantosoc.catalog.folders import catalog_with
from fantosoc.functions.api_header import evaluate
from functions import specimens
from functions.specimens import MANIFEST

toy = specimens.toy


def test_built_in_functions_are_selected_only_by_name(fantosoc):
    assert all("cipher" in row for row in api.implementations())
    rows = api.implementations(function="ascon-aead128", operation="decrypt")
    assert [(row["impl"], row["operations"]) for row in rows] == [
        ("plain", ["encrypt", "decrypt"]),
        ("sigma", ["encrypt", "decrypt"]),
        ("zbkb", ["encrypt", "decrypt"]),
    ]
    assert "ascon-hash256" in fantosoc("list").err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("bench --cipher ascon-aead128", "choose it with `--function ascon-aead128`"),
        ("bench --function ascon-aead", "did you mean 'ascon-aead128'"),
        ("bench --impl sigma", "add --function ascon-aead128 or ascon-hash256"),
        ("bench --function ascon-hash256 --operation dec", "choose from: hash"),
        ("bench --function ascon-hash256 --ad-bytes 4", "leave out --ad-bytes"),
        ("bench --function ascon-aead128 --ad-bytes 9999999", "too large"),
        ("bench --function ascon-aead128 --bytes 16 --bytes 9999999", "does not fit"),
        ("leak attack --function ascon-aead128", "only block ciphers"),
    ],
)
def test_bad_selections(fantosoc, command, message):
    outcome = fantosoc(*command.split())
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("aead", '"crypto_aead"', '"crypto_box"', "unknown value for `api`"),
        ("aead", 'api = "crypto_aead"', "", "give `symbol` and `args`, or an `api`"),
        ("aead", "api =", 'symbol = "f"\napi =', "leave out `symbol`"),
        ("aead", "api =", 'reference = "reff"\napi =', "did you mean 'ref'"),
        ("aead", "api =", 'vectors = "kat.txt"\napi =', "kat.txt, which does not exist"),
        ("aead", "ref/*.c", "opt/*.c", "matches no C or assembly"),
        ("aead", "function =", "cipher =", 'write `function = "toy-aead"`'),
        ("aead", "sources", 'directions = ["hash"]\nsources', "unknown value for `directions`"),
        ("aead", "sources", 'include_dirs = ["inc"]\nsources', "which is not a folder"),
        ("aead", "sources", 'defines = ["-O3"]\nsources', "must be like"),
        ("aead", "sources", 'header = "kem.h"\nsources', "there is no kem.h"),
        ("aead", '"crypto_aead"', '"crypto_kem"', "does not define CRYPTO_PUBLICKEYBYTES"),
        ("hash", "WORDS=1", "OTHER", "does not define CRYPTO_BYTES"),
        ("plain", '"check_tag"', '"check(tag"', "must be a name in C"),
        ("plain", "secret = 16", "secret = 16, public = 16", "exactly one of"),
        ("plain", "secret = 16", "secret = 0", "must be from 1"),
        ("plain", "secret = 16", "secret = 16, by_value = true", "1, 2, 4 or 8 bytes"),
        ("plain", "value = 16", 'value = "bytes"', "must have that size"),
        ("plain", '"theirs"', '"mine"', "is taken"),
        ("plain", 'returns = "int"', "", "no result to check"),
    ],
)
def test_mistakes(fantosoc, toy, kind, old, new, message):
    outcome = fantosoc("bench", toy(kind).edit(MANIFEST, old, new).flag)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_implementations_must_agree_on_sizes(fantosoc, toy):
    folder = toy("hash").add_impl("wide", "toy-hash", "ref/*.c", 'defines = ["WORDS=2"]')
    outcome = fantosoc("bench", folder.flag, "--impl=wide")
    assert (outcome.status, "CRYPTO_BYTES is 8" in outcome.err) == (2, True)


def test_globs(toy):
    folder = toy("kem").edit(MANIFEST, '"clean/*.c", "common/*.c"', '"**/*", "clean/kem.c"')
    assert [path.name for path in catalog_with([folder.path]).impls[-1].sources] == [
        "kem.c",
        "mix.c",
    ]
    folder.impl_key('exclude = ["*/mix.c"]')
    assert len(catalog_with([folder.path]).impls[-1].sources) == 1


def test_a_ciphers_implementation_may_narrow_its_operations(tmp_path):
    (tmp_path / "mine.c").touch()
    (tmp_path / MANIFEST).write_text(
        '[[impl]]\nname = "mine"\ncipher = "fantomas"\nsources = ["*.c"]\nconstant_time = "no"\n'
        'directions = ["encrypt"]\nmodes = ["ecb", "ctr"]\n'
    )
    variants = api.open_lab(folders=tmp_path).variants({})
    assert [str(variant.operation) for variant in variants] == ["ecb encrypt", "ctr"]


def test_an_output_may_not_replace_a_file_that_a_glob_names(fantosoc, toy):
    folder = toy("aead")
    assert (
        "would replace"
        in fantosoc("list", folder.flag, "--json", folder.path / "ref/encrypt.c").err
    )


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (" (2*384 + 32)", 800),
        ("(size_t)0x10UL << 1", 32),
        ("010 / 3", 2),
        ("X", None),
        ("1/0", None),
    ],
)
def test_sizes_in_c(text, value):
    assert evaluate(text) == value
