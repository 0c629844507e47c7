import runpy

import pytest

from fantosoc.models.ctr_drbg import CtrDrbg
from functions import specimens
from functions.specimens import CASES, HOST, MANIFEST

toy = specimens.toy
MODEL = runpy.run_path(str(CASES / "detached/model.py"))
SHORT = ("--bytes=33", "--json=-")


def nist_text(lengths=(33, 0)):
    """A file as PQCgenKAT_sign writes it, for the detached toy."""
    text = "# toy\n\n"
    for count, length in enumerate(lengths):
        seed, message = bytes(range(count, count + 48)), bytes(range(length))
        generator = CtrDrbg(seed)
        public_key, secret_key = MODEL["keypair"](generator.draw(16))
        coins = b"".join(generator.draw(1) for _ in range(40))
        signed = MODEL["sign"](secret_key, message, coins) + message
        fields = {"count": count, "seed": seed, "mlen": length, "msg": message or b"\0"}
        fields |= {"pk": public_key, "sk": secret_key, "smlen": len(signed), "sm": signed}
        for name, value in fields.items():
            text += f"{name} = {value if isinstance(value, int) else value.hex().upper()}\n"
        text += "\n"
    return text


@pytest.mark.parametrize("kind", ["sign-api", "detached"])
def test_both_forms_are_measured(fantosoc, toy, kind):
    rows = fantosoc("bench", toy(kind).flag, *SHORT).rows
    found = [(row["operation"], row["bytes"], row["verified"]) for row in rows]
    assert found == [("keypair", 0, True), ("sign", 33, True), ("open", 33, True)]


@pytest.mark.long
def test_a_model_is_the_reference(fantosoc, toy):
    folder = toy("detached").function_key('model = "model.py"')
    assert {row["reference"] for row in fantosoc("bench", folder.flag, *HOST, *SHORT).rows} == {
        "model"
    }
    outcome = fantosoc("bench", folder.edit("model.py", "* 3", "* 5").flag, *HOST, *SHORT)
    assert (outcome.status, "differs from the Python model" in outcome.err) == (1, True)


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("sign-api", "memcmp(t, sm, 8)", "0", "accepted a signed message changed"),
        ("sign-api", "memcmp(t, sm, 8)", "!memcmp(t, sm, 8)", "does not open its own signature"),
        (
            "detached",
            "wanted, sig, 16",
            "wanted, sig, 1",
            "accepted a signature changed in its mid",
        ),
        ("detached", "i < mlen", "i + 1 < mlen", "accepted a changed message"),
    ],
)
def test_a_careless_verifier_fails(fantosoc, toy, kind, old, new, message):
    folder = toy(kind).edit("sign.c", old, new)
    outcome = fantosoc("bench", folder.flag, *HOST, "--operation=open", "--bytes=33")
    assert (outcome.status, message in outcome.err) == (1, True), outcome.err


def test_nists_known_answers(fantosoc, toy):
    folder = toy("detached")
    path = folder.write("PQCsignKAT_32.rsp", text := nist_text())
    rows = fantosoc("verify", path, folder.flag, *HOST, "--json=-").rows
    assert [(row["operation"], row["right"]) for row in rows] == [
        (operation, True) for operation in ("keypair", "sign", "open") for _ in range(2)
    ]
    start = text.index("sm = ") + 5
    folder.write(path.name, text[:start] + "01"[text[start] == "0"] + text[start + 1 :])
    assert fantosoc("verify", path, folder.flag, *HOST).status == 1
    folder.write(path.name, text.rstrip()[:-2])
    assert fantosoc("verify", path, folder.flag, *HOST).status == 2


def test_a_deterministic_signature_passes_the_check(fantosoc, toy):
    rows = fantosoc("check", toy("sign-api").path, "--cpu=vexriscv", "--json=-").rows
    assert [row["leaks"] for row in rows] == [False] * 3


def test_rejection_sampling_leaks_until_it_is_declared_public(fantosoc, toy):
    folder = toy("detached")
    command = ("leak", "timing", folder.flag, "--operation=sign", "--quick", "--seed=1")
    outcome = fantosoc(*command)
    assert (outcome.status, 'declassify = ["sign.c:30"]' in outcome.out) == (1, True)
    folder.impl_key('declassify = "sign.c:30"')
    (row,) = fantosoc(*command, "--json=-").rows
    assert "assumed" in {obligation["status"] for obligation in row["coverage"]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("SECRETKEYBYTES = 32, ", "", "give SECRETKEYBYTES in `sizes`"),
        (" BYTES", " BYTE", "unknown value for `sizes`"),
        ('"toy_"', '"other_"', "exports no other_crypto_sign"),
    ],
)
def test_mistakes(fantosoc, toy, old, new, message):
    outcome = fantosoc("bench", toy("detached").edit(MANIFEST, old, new).flag, *HOST)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_a_glob_keeps_an_rng_c_that_belongs_to_the_scheme(fantosoc, toy):
    folder = toy("sign-api").edit(MANIFEST, '"sign.c"', '"*.c"')
    (folder.path / "sign.c").rename(folder.path / "scheme.h")
    folder.write("rng.c", '#include "scheme.h"\n')
    assert fantosoc("bench", folder.flag, *HOST, "--operation=keypair").status == 0


def test_a_size_t_has_each_targets_width(fantosoc, toy):
    folder = toy("size-t-out")
    assert fantosoc("bench", folder.flag, "--json=-").rows[0]["reference"] == "host build"
    folder.edit("f.c", "*written = 16", "*written = sizeof *written")
    assert fantosoc("bench", folder.flag).status == 1
