import json

import pytest

KEY = "0102030405060708090a0b0c0d0e0f10"
CASE = {
    "cipher": "fantomas",
    "mode": "ecb",
    "key": KEY,
    "plaintext": "000102030405060708090a0b0c0d0e0f",
    "ciphertext": "7c56db0b18cacb391abab7c0e416a342",
}
# CTR turns zeros into the encryption of its IV.
CTR_CASE = {
    **CASE,
    "mode": "ctr",
    "iv": CASE["plaintext"],
    "plaintext": "000000",
    "ciphertext": "7c56db",
}


@pytest.fixture
def verify(fantosoc, tmp_path):
    def run(*cases, arguments=("--impl", "table"), encode=str.encode):
        path = tmp_path / "vectors.json"
        path.write_bytes(encode(json.dumps({"cases": cases}, indent=1)))
        return fantosoc("verify", path, *arguments)

    return run


def test_right_cases_pass_in_both_directions(verify):
    outcome = verify(CASE, CTR_CASE)
    assert outcome.status == 0
    assert outcome.out.splitlines()[2].split()[-2:] == ["4", "ok"]


def test_one_wrong_bit_fails(verify):
    outcome = verify(CASE, {**CTR_CASE, "ciphertext": "7c56da"})
    assert outcome.status == 1
    assert "case 2 is wrong" in outcome.err
    assert "case 1" not in outcome.err


def test_running_nothing_fails(verify):
    outcome = verify(CASE, arguments=("--mode", "cbc"))
    assert outcome.status == 1
    assert "no implementation ran case 1" in outcome.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them(verify, encoding):
    case = {
        **CASE,
        "mode": "ECB",
        "key": "0x" + KEY.upper(),
        "plaintext": bytes(range(16)).hex(" "),
    }
    outcome = verify(case, encode=lambda text: text.replace("\n", "\r\n\r\n").encode(encoding))
    assert outcome.status == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"key": KEY[:-2]}, "field 'key': it has 15 bytes"),
        ({"key": KEY[:-1] + "g"}, "field 'key': it has a character"),
        ({"key": 5}, "field 'key': it must be text"),
        ({"ciphertext": None}, "field 'ciphertext': it is missing"),
        ({"plaintext": "00"}, "field 'plaintext': it has 1 bytes"),
        ({"mode": "cbc"}, "field 'iv': it is missing"),
        ({"cipher": "fantomass"}, "did you mean 'fantomas'"),
    ],
)
def test_malformed_case(verify, change, message):
    outcome = verify(CASE, {**CASE, **change})
    assert outcome.status == 2
    assert "case 2" in outcome.err
    assert message in outcome.err
    assert KEY[:8] not in outcome.err


@pytest.mark.parametrize("text", ["", "{", "[]", '{"cases": []}', '{"cases": [3]}', "[" * 99999])
def test_malformed_file(verify, text):
    outcome = verify(encode=lambda _: text.encode())
    assert outcome.status == 2
    assert "vectors.json" in outcome.err


def test_a_direction_that_was_not_run_is_named(verify):
    host = ("--impl", "table", "--cpu", "host")
    assert "not run" not in verify(CASE, CTR_CASE, arguments=host).out
    outcome = verify(CASE, CTR_CASE, arguments=(*host, "--direction", "encrypt"))
    assert outcome.status == 0
    assert "decryption was not run for 2 of them (fantomas ecb, fantomas ctr)" in outcome.out
