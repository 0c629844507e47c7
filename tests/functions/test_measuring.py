"""Functions through `bench` and its kin, and the mistakes that must cost them their count."""

import json
import shutil

import pytest

import fantosoc as api
from functions import specimens
from functions.specimens import HOST, MANIFEST, lwc_text
from targets import desks
from targets.fake_board import system

toy, desk_with, no_quartus = specimens.toy, desks.desk_with, desks.no_quartus
FULL = pytest.mark.full
CPUS = ["vexriscv", pytest.param("nios2", marks=FULL)]
SOURCE = "ref/encrypt.c"


def fails(outcome, message, status=1):
    assert (outcome.status, message in outcome.err) == (status, True), outcome.err


@pytest.mark.parametrize("cpu", CPUS)
def test_an_aead_at_several_lengths(fantosoc, toy, tmp_path, cpu):
    folder, log, saved = toy("aead"), tmp_path / "run.log", tmp_path / "run.csv"
    lengths = ("--bytes=0", "--bytes=20", "--ad-bytes=0", "--ad-bytes=5")
    outputs = ("--json=-", "--log", log, "--csv", saved)
    rows = fantosoc("bench", folder.flag, "--cpu", cpu, *lengths, *outputs).rows
    cycles = {(row["operation"], row["ad_bytes"], row["bytes"]): row["cycles"] for row in rows}
    assert len(cycles) == len(rows) == 8
    assert cycles["encrypt", 0, 0] < cycles["encrypt", 5, 0] < cycles["encrypt", 5, 20]
    assert [row["cycles_per_byte"] for row in rows[:2]] == [None, rows[1]["cycles"] / 20]
    assert {(row["function"], row["reference"]) for row in rows} == {("toy-aead", "host build")}
    assert rows[0]["code_bytes"] < rows[-1]["code_bytes"]
    compared = fantosoc("compare", log, saved, "--json=-")
    assert [row["change_percent"] for row in compared.rows] == [0] * 8
    assert "Only in" not in compared.err


@pytest.mark.parametrize("cpu", CPUS)
def test_a_kem_with_prefixed_names_and_a_heap(toy, cpu):
    rows = api.bench(lab=api.open_lab(folders=toy("kem").path), cpu=cpu, bytes=[16, 32])
    assert [(row["operation"], row["bytes"]) for row in rows] == [
        ("keypair", 0),
        ("enc", 0),
        ("dec", 0),
    ]


@pytest.mark.parametrize("cpu", [*CPUS, pytest.param("host", marks=FULL)])
def test_plain_functions_against_models_with_their_stack(fantosoc, toy, cpu):
    folder = toy("plain").function_key('model = "model.py"')
    folder.function_key('model = "model.py:add"', "add")
    tag, add = fantosoc("bench", folder.flag, "--cpu", cpu, "--bytes=9", "--json=-").rows
    assert (tag["reference"], tag["bytes"], tag["stack_bytes"]) == ("model", 0, 0)
    assert 200 <= add["stack_bytes"] <= 232


def test_a_cipher_has_a_stack_figure_too(fantosoc):
    (row,) = fantosoc("bench", "--impl=lbox", "--mode=ctr", "--bytes=16", "--json=-").rows
    assert (row["function"], row["operation"]) == ("fantomas", "encrypt")
    assert 16 < row["stack_bytes"] < 256


@pytest.mark.parametrize(
    ("kind", "file", "old", "new", "message"),
    [
        ("aead", SOURCE, "if (differs)", "if (0)", "accepted a forged tag"),
        ("aead", SOURCE, "crypt(m, c, *mlen, start(k, npub))", "(void)m", "does not decrypt"),
        ("kem", "clean/kem.c", "mix(ss, ct, pk)", "mix(ss, ct, sk)", "do not agree"),
        ("plain", MANIFEST, ", in_place = true", "", "changed its input `text`"),
        ("plain", "plain.c", "*sum =", "sum[1] = *sum =", "wrote past the 1 bytes of `sum`"),
    ],
)
def test_mistakes_that_the_host_build_shares(fantosoc, toy, kind, file, old, new, message):
    last = {"aead": "decrypt", "kem": "dec", "plain": "call"}[kind]
    folder = toy(kind).edit(file, old, new)
    fails(fantosoc("bench", folder.flag, "--bytes=8", "--operation", last), message)


@FULL
def test_code_that_differs_on_the_soft_cpu_gets_no_count(fantosoc, toy):
    folder = toy("hash").edit("ref/hash.c", "low = 1", "low = sizeof(long)")
    fails(fantosoc("bench", folder.flag, "--bytes=4"), "differs from the host build's")


@FULL
def test_a_model_or_a_named_implementation_is_the_reference(fantosoc, toy):
    folder = toy("aead").function_key('reference = "ref"')
    folder.write("other.c", (folder.path / SOURCE).read_text().replace("69069u", "69061u"))
    folder.add_impl("other", "toy-aead", "other.c", 'include_dirs = ["ref"]')
    command = ("bench", folder.flag, "--operation=encrypt", "--bytes=4", "--impl")
    fails(fantosoc(*command, "other"), "differs from implementation ref's")
    folder.edit(MANIFEST, 'reference = "ref"', 'model = "model.py"')
    fails(fantosoc(*command, "other"), "differs from the Python model's")
    assert fantosoc(*command, "ref", "--json=-").rows[0]["reference"] == "model"


@FULL
def test_the_manifests_vectors_are_checked_too(fantosoc, toy):
    folder = toy("aead").function_key('vectors = "kat.txt"')
    folder.write("kat.txt", text := lwc_text(range(12)))
    command = ("bench", folder.flag, "--operation=encrypt", "--bytes=4")
    assert fantosoc(*command).status == 0
    folder.write("kat.txt", text.replace("PT = 00\n", "PT = 01\n"))
    fails(fantosoc(*command), "is wrong on case 2 (line 8)")


@FULL
def test_one_encrypt_only_implementation_stops_nothing(fantosoc, toy):
    more = 'defines = ["ENCRYPT_ONLY"]\ndirections = ["encrypt"]'
    folder = toy("aead").add_impl("half", "toy-aead", SOURCE, more)
    rows = fantosoc("bench", folder.flag, "--bytes=4", "--json=-").rows
    assert [row["impl"] for row in rows if row["operation"] == "decrypt"] == ["ref"]
    assert rows[0]["code_bytes"] == rows[1]["code_bytes"]
    folder.edit(MANIFEST, 'directions = ["encrypt"]', "")
    fails(fantosoc("bench", folder.flag), "exports no crypto_aead_decrypt", 2)


# A routine that runs on into the next, one that is only jumped to, and one that nothing uses.
ASSEMBLY = {
    "vexriscv": ("li a0, -1", "j last", "li a0, 1", "ret"),
    "nios2": ("movi r2, -1", "br last", "movi r2, 1", "ret"),
}


def in_assembly(folder, cpu):
    refuse, jump, other, leave = ASSEMBLY[cpu]
    bodies = {
        "check_tag": [refuse],
        "next": [jump],
        "unused": [other] * 50 + [leave],
        "last": [leave],
    }
    lines = (f".global {name}\n{name}:\n" + "\n".join(body) for name, body in bodies.items())
    folder.write("tag.S", "\n".join([".text", *lines, ""]))
    return ("bench", folder.flag, "--function=check-tag", "--cpu", cpu, "--json=-")


@pytest.mark.parametrize("cpu", CPUS)
def test_assembly_counts_only_what_the_call_can_reach(fantosoc, toy, cpu):
    folder = toy("plain").add_impl("asm", "check-tag", "*.S", f'cpus = ["{cpu}"]')
    (row,) = fantosoc(*in_assembly(folder, cpu), "--impl=asm").rows
    assert (row["code_bytes"], row["reference"]) == (12, "c")


@FULL
def test_assembly_alone_needs_vectors_and_says_so(fantosoc, toy):
    folder = toy("plain").edit(MANIFEST, '"plain.c"', '"tag.S"')
    command = in_assembly(folder, "vexriscv")
    fails(fantosoc(*command), "has nothing to be compared with", 2)
    case = {"mine": "00" * 16, "theirs": "01" * 16, "return": -1}
    folder.function_key('vectors = "v.json"').write("v.json", json.dumps([case]))
    assert fantosoc(*command).rows[0]["reference"] == "vectors"
    folder.write("v.json", json.dumps([case, case | {"theirs": "00" * 16, "return": 0}]))
    fails(fantosoc(*command), "is wrong on case 2")


@FULL
@pytest.mark.parametrize("inputs", ["cases.json", "model.py:equal_tags"])
def test_inputs_reach_what_random_bytes_do_not(fantosoc, toy, inputs):
    folder = toy("plain").function_key('model = "model.py"')
    folder.edit("plain.c", "(int)((difference - 1) >> 8 & 1) - 1", "-1")
    folder.write("cases.json", json.dumps({"cases": [{"mine": "AB " * 16, "theirs": "ab" * 16}]}))
    command = ("bench", folder.flag, "--function=check-tag")
    assert fantosoc(*command).status == 0
    folder.function_key(f'inputs = "{inputs}"')
    fails(fantosoc(*command), "differs from the Python model's")


@FULL
def test_too_little_stack_or_heap_names_its_key(fantosoc, toy):
    kem = toy("kem").impl_key("heap_bytes = 256")
    fails(fantosoc("bench", kem.flag, "--operation=dec"), "raise `heap_bytes`")
    plain = toy("plain").edit("plain.c", "[200]", "[20000]")
    fails(fantosoc("bench", plain.flag, "--function=add"), "raise `stack_bytes`")


@FULL
def test_profile_and_the_page(fantosoc, toy, tmp_path):
    folder = toy("plain")
    (row,) = fantosoc("profile", folder.flag, "--function=check-tag", "--json=-").rows
    assert row["functions"][0]["name"] == "check_tag"
    assert sum(row["causes"].values()) == row["cycles"]
    page = tmp_path / "page.html"
    assert fantosoc("bench", folder.flag, "--bytes=0", "--bytes=8", "--html", page).status == 0
    assert "cycles per call" in page.read_text()
    assert "add call, 8 bytes" in page.read_text()


@FULL
def test_check_from_end_to_end(fantosoc, toy):
    folder = toy("aead").function_key('vectors = "kat.txt"')
    folder.write("kat.txt", lwc_text())
    command = ("check", folder.path, "--cpu=vexriscv")
    rows = fantosoc(*command, "--json=-").rows
    assert [(row["leaks"], row["vectors_passed"]) for row in rows] == [(False, 3)] * 2
    cancelling = "0;\nfor (int i = 0; i < 8; i++) differs ^= tag[i] ^ c[*mlen + i]"
    folder.edit(SOURCE, "crypto_verify_8(tag, c + *mlen)", cancelling)
    fails(fantosoc(*command), "accepted a forged tag, wrong in the same bit")


@FULL
def test_check_finds_an_early_exit(fantosoc, toy):
    folder = toy("plain").edit("plain.c", "i < n;", "i < n && !difference;")
    outcome = fantosoc("check", folder.path, "--cpu=vexriscv")
    fails(outcome, "depends on a secret")
    assert "plain.c:7" in outcome.out


@FULL
def test_on_a_board(fantosoc, toy, desk_with):
    folder = toy("aead")
    command = ("bench", folder.flag, "--bytes=8", "--operation=decrypt", "--json=-")
    (simulated,) = fantosoc(*command).rows
    desk_with(system("vexriscv"))
    board = ("--board", "de10-nano", "--timeout", 60)
    (row,) = fantosoc(*command, *board).rows
    assert (row["source"], row["cycles"]) == ("board", simulated["cycles"])
    outcome = fantosoc("verify", folder.write("kat.txt", lwc_text()), folder.flag, *board)
    assert "All 3 cases passed" in outcome.out, outcome.err


@FULL
@pytest.mark.skipif(not shutil.which("clang"), reason="Clang is not installed")
def test_clang(fantosoc, toy):
    command = ("bench", toy("hash").flag, "--bytes=16", "--json=-")
    (gcc,) = fantosoc(*command).rows
    soft, host = fantosoc(*command, "--cc=clang", "--cpu=vexriscv", *HOST).rows
    assert [row["cc"].split()[0] for row in (gcc, soft, host)] == ["gcc", "clang", "clang"]
    assert soft["code_bytes"] != gcc["code_bytes"]
    ours = fantosoc("bench", "--cc=clang", "--impl=lbox", "--mode=ctr", "--bytes=16", "--json=-")
    assert "-fno-tree-ter" not in ours.rows[0]["cflags"]
    fails(fantosoc(*command, "--cc=clang", "--cpu=nios2"), "Clang cannot compile for nios2", 2)


@FULL
def test_check_shows_an_example_of_a_kem_that_is_wrong_only_on_the_soc(fantosoc, toy):
    spoiled = "free(pk);\n    ss[0] ^= sizeof pk == 4;"
    folder = toy("kem").edit("clean/kem.c", "free(pk);", spoiled)
    fails(fantosoc("check", folder.path, "--cpu=vexriscv"), "disagrees with")


@FULL
def test_a_kem_that_needs_aligned_buffers_has_that_assumed(toy):
    aligned = "free(pk);\n    (void)*(const volatile uint32_t *)ct;"
    lab = api.open_lab(folders=toy("kem").edit("clean/kem.c", "free(pk);", aligned).path)
    (row,) = api.leak_timing(lab=lab, operation="dec", quick=True, seed=1)
    assumed = [found["what"] for found in row["coverage"] if found["status"] == "assumed"]
    assert (row["leaks"], assumed) == (False, ["callers align `ciphertext`"])
