"""NIST's and Wycheproof's formats."""

import contextlib
import json
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fantosoc as api
from fantosoc.catalog.folders import catalog_with
from fantosoc.errors import BadInput
from fantosoc.models import aes
from fantosoc.models.ctr_drbg import CtrDrbg
from fantosoc.vectors.reading import read_vectors
from functions import specimens
from functions.specimens import AEAD, CASES, HOST, lwc_text

toy = specimens.toy
PROGRAMS = Path(__file__).parents[1] / "cases/programs"
RSP, WYCHEPROOF = PROGRAMS / "vectors-rsp/cbc.rsp", PROGRAMS / "vectors-wycheproof/cbc.json"
PRESENT = ("--cipher=present80", "--impl=bitsliced", *HOST)


@pytest.fixture
def verify(fantosoc, tmp_path):
    def run(text, kind="aead", flags=HOST):
        (path := tmp_path / "kat.txt").write_bytes(text.encode())
        return fantosoc("verify", path, *([f"--with={CASES / kind}"] if kind else PRESENT), *flags)

    return run


def says(outcome, status, text):
    assert (outcome.status, text in outcome.out + outcome.err) == (status, True), outcome


def test_a_cipher_in_both_formats(fantosoc, verify):
    says(fantosoc("verify", RSP, *PRESENT, "--mode=cbc"), 0, "All 2 cases passed")
    says(fantosoc("verify", WYCHEPROOF, *PRESENT, "--mode=cbc"), 0, "All 1 cases passed")
    says(fantosoc("verify", RSP), 2, "give --cipher one of")
    says(verify(RSP.read_text(), None), 2, "give --mode cbc or --mode ctr")
    says(verify("# for CBC\n" + RSP.read_text().replace("b7", "b8", 1), None), 1, "case 1 (line 6)")
    says(verify("# MCT test data for CBC\n" + RSP.read_text(), None), 2, "Monte Carlo")
    says(verify("# for OFB\n" + RSP.read_text(), None), 2, "is for OFB")


def test_bad_padding_must_be_bad(verify):
    document = json.loads(WYCHEPROOF.read_text())
    (test,) = document["testGroups"][0]["tests"]
    test["result"] = "invalid"
    says(verify(json.dumps(document), None), 1, "is invalid, and was not refused")
    test["iv"] = "0001020304050600"
    says(verify(json.dumps(document), None), 0, "1 are invalid and were refused")


@pytest.mark.parametrize(
    "change",
    [
        str,
        str.lower,
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace("\n\n", "\n").replace(" = ", "=").rstrip(),
        lambda text: "# a title\n" + text.replace("0001", "00 01 "),
    ],
)
def test_lightweight_files_as_people_save_them(verify, change):
    says(verify(change(lwc_text())), 0, "All 3 cases passed.")


def test_a_wrong_answer_is_named(verify):
    outcome = verify(lwc_text().replace("AD = 0001\n", "AD = 0002\n"))
    says(outcome, 1, "case 2 (line 8) is wrong in decryption")
    assert "case 1" not in outcome.err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("0E0F", "0E", 1), "line 2: field 'Key': it has 15 bytes"),
        (lambda text: text.replace("PT = 00\n", "PT = 0g\n"), "line 11: field 'PT': it has a char"),
        (lambda text: text.rstrip()[:-2], "line 20: field 'CT': it has 16 bytes"),
        (lambda text: text.rpartition("CT")[0], "line 15: field 'ciphertext': it is missing"),
        (lambda text: text.replace("0A0B", "\n0A0B", 1), "line 3: it is not `NAME = value`"),
        (lambda text: "# nothing\n", "has no cases"),
        (lambda text: "Msg = 00\nMD = 00\n", "is for a hash"),
    ],
)
def test_damage_gets_its_line_and_field(verify, change, message):
    outcome = verify(change(lwc_text()), flags=("--function=toy-aead",))
    says(outcome, 2, message)
    assert "0001020304" not in outcome.err


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 400), st.integers(0, 30), st.text("\n =[]#0Ag{", max_size=4))
def test_no_damage_gives_a_traceback(tmp_path_factory, at, removed, added):
    path, text = tmp_path_factory.getbasetemp() / "damaged.txt", lwc_text()
    path.write_text(text[:at] + added + text[at + removed :])
    with contextlib.suppress(BadInput):
        assert read_vectors(path, TOY_CATALOG)


TOY_CATALOG = catalog_with([CASES / "aead"])


def test_a_case_too_large_for_the_ram_is_skipped(verify):
    flags = ("--operation=encrypt",)
    outcome = verify(lwc_text([3, 90_000, 5]), flags=flags)
    says(outcome, 0, "1 were skipped (too large for the RAM: 1; raise --ram)")
    assert "\n2 cases passed" in outcome.out
    says(verify(lwc_text([90_000]), flags=flags), 1, "too large for the RAM")


def wycheproof(**changes):
    key, nonce = bytes(16), bytes(12)
    sealed = AEAD["encrypt"](key, nonce, b"a", b"text")
    fields = {"key": key, "iv": nonce, "aad": b"a", "msg": b"text"}
    fields |= {"ct": sealed[:4], "tag": sealed[4:]}
    valid = {name: value.hex() for name, value in fields.items()} | {"tcId": 7, "result": "valid"}
    forged = valid | {"tcId": 8, "tag": "00" * 8, "result": "invalid"}
    groups = [
        {"type": "AeadTest", "keySize": 128, "tests": [valid | changes, forged]},
        {"type": "AeadTest", "keySize": 256, "tests": [valid | {"tcId": 9, "key": "00" * 32}]},
    ]
    return json.dumps({"algorithm": "TOY", "testGroups": groups})


def test_wycheproof(verify):
    outcome = verify(wycheproof())
    says(outcome, 0, "2 cases passed, of which 1 are invalid and were refused. 1 were skipped")
    says(verify(wycheproof(result="invalid")), 1, "case 7 is invalid, and was not refused")
    says(verify(wycheproof(key="00")), 2, "tcId 7: field 'key': it has 1 bytes")
    says(verify(wycheproof().replace("AeadTest", "EcdsaVerify")), 2, "'EcdsaVerify'")


def test_a_hash_in_both_of_nists_layouts(verify):
    digest = f"{zlib.adler32(b'ab'):08x}"
    says(
        verify(f"Count = 1\nMsg = \nMD = 00000001\nCount = 2\nMsg = 6162\nMD = {digest}", "hash"),
        0,
        "All 2",
    )
    text = f"[L = 4]\nLen = 0\nMsg = 00\nMD = 00000001\nLen = 16\nMsg = 6162\nMD = {digest}\n"
    says(verify(f"{text}Len = 3\nMsg = 60\nMD = 00000000", "hash"), 0, "2 cases passed. 1 were")


def test_a_kem_replays_nists_generator(verify):
    def xor(a, b):
        return bytes(x ^ y for x, y in zip(a, b, strict=True))

    text = "# Toy\n\n"
    for count in range(2):
        generator = CtrDrbg(seed := bytes([count]) * 48)
        first, second, shared = (generator.draw(20) for _ in range(3))
        public = xor(first, second)
        fields = {"seed": seed, "pk": public, "sk": first + second}
        fields |= {"ct": xor(shared, public), "ss": shared}
        text += f"count = {count}\n" + "".join(f"{n} = {it.hex()}\n" for n, it in fields.items())
    says(verify(text, "kem"), 0, "All 2 cases passed.")
    says(verify(text.replace("seed = 01", "seed = 02"), "kem"), 1, "wrong in `keypair`")


def test_aes_and_the_generator_give_published_values():
    block = bytes.fromhex("00112233445566778899aabbccddeeff")  # FIPS 197, appendix C
    for size, start in (
        (16, "69c4e0d86a7b0430"),
        (24, "dda97ca4864cdfe0"),
        (32, "8ea2b7ca516745bf"),
    ):
        assert (found := aes.encrypt(bytes(range(size)), block)).hex().startswith(start)
        assert aes.decrypt(bytes(range(size)), found) == block
    generator = CtrDrbg(bytes(range(48)))  # the seeds of every post-quantum file
    assert [generator.draw(48).hex()[:16] for _ in range(2)] == [
        "061550234d158c5e",
        "d81c4d8d734fcbfb",
    ]


def test_with_no_file_the_manifests_vectors_are_run(toy):
    folder = toy("plain").function_key('vectors = ["add.rsp"]', "add")
    folder.write("add.rsp", f"text = 0102\nkey = {1 << 56}\ntext_out = 0203\nsum = 05\n")
    verdict = api.verify(lab=api.open_lab(folders=folder.path), cpu="host")
    assert verdict.passed
    assert [(row["function"], row["operation"]) for row in verdict.rows] == [("add", "call")]
