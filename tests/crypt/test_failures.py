"""Whatever goes wrong, an existing output stays as it was."""

import io
import os
import resource
import subprocess
import time
from pathlib import Path

import pytest

import fantosoc as api
from fantosoc.commands.crypt import channel
from targets.desks import interrupted

from .samples import COMMAND, IV, KEY, flags, message, modelled, secrets

MIB = 1 << 20
TEXT = modelled("cbc", message(100))
K, V = ("--key", KEY.hex()), ("--iv", IV.hex())
CBC = ("--mode", "cbc", "--impl", "table")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def folder_content():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("arguments", "content", "words"),
    [
        (("encrypt", *CBC, *V, "--key", KEY.hex()[:-2]), TEXT, "--key has 15 bytes"),
        (("encrypt", *CBC, *V, "--key", KEY.hex() + "g0"), TEXT, "not a hex digit"),
        (("encrypt", *CBC, *V), TEXT, "needs --key or --key-file"),
        (("encrypt", *CBC, *V, *K, "--key-file", "half"), TEXT, "only one of"),
        (("encrypt", *CBC, *V, "--key-file", "half"), TEXT, "the key in half has 8 bytes"),
        (("encrypt", *CBC, *V, "--key-file", KEY.hex()), TEXT, "use --key"),
        (("encrypt", *CBC, *V, "--key", *KEY.hex(" ").split()), TEXT, "Quote hex"),
        (("encrypt", *CBC, *V, "--kye", KEY.hex()), TEXT, "unrecognized arguments: --kye."),
        (("encrypt", *CBC, *K), TEXT, "needs --iv, of 16 bytes"),
        (("encrypt", *CBC, *K, "--iv", "00"), TEXT, "--iv has 1 bytes"),
        (("encrypt", *K, *V, "--mode", "ecb"), TEXT, "no use for --iv"),
        (("encrypt", *K, *V), TEXT, "give --mode one of: ecb, cbc, ctr"),
        (("encrypt", *CBC, *K, *V, "--no-pad"), TEXT[:-1], "Leave out --no-pad"),
        (("encrypt", *CBC, *K, *V, "--log", "./file"), TEXT, "--log"),
        (("decrypt", *CBC, *K, *V), TEXT[:-1], "cut short"),
        (("decrypt", *CBC, *K, *V), b"", "empty"),
        (("decrypt", *CBC, *K, *V), TEXT[:-16], "bad padding"),
        (("decrypt", *CBC, *V, "--key", IV.hex()), TEXT, "bad padding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(fantosoc, arguments, content, words):
    Path("file").write_bytes(content)
    Path("other").write_bytes(b"precious")
    Path("half").write_text(KEY[:8].hex())  # as long as a raw key
    before = folder_content()
    outcome = fantosoc(*arguments, "file", "-o", "other")
    assert (outcome.status, words in outcome.err) == (2, True), outcome.err
    assert "0304" not in outcome.err.replace(" ", "")
    assert folder_content() == before


@pytest.mark.parametrize("tail", [bytes(16), b"\x11" * 16, b"\x01" + b"\x10" * 15, b"\x03\x02" * 8])
def test_every_byte_of_the_padding_counts(lab, tail):
    with pytest.raises(api.BadInput, match="bad padding"):
        api.decrypt(modelled("ecb", tail, pad=False), lab=lab, impl="table", **secrets("ecb"))


def test_a_stream_that_is_cut_short_after_pieces_were_written(lab):
    Path("out").write_bytes(b"precious")
    with pytest.raises(api.BadInput, match="cut short"):
        source = io.BytesIO(bytes(2 * MIB + 1))
        api.decrypt_file(source, "out", lab=lab, impl="table", **secrets("cbc"))
    assert folder_content() == {"out": b"precious"}


def test_places_that_would_destroy_something(lab):
    Path("file").write_bytes(KEY)
    given = {"lab": lab, "mode": "ecb"}
    with pytest.raises(api.BadInput, match="replace the key file"):
        api.encrypt_file(io.BytesIO(), "./file", key_file="file", **given)
    with pytest.raises(api.BadInput, match="both be standard input"):
        api.encrypt_file("-", "file", key_file="-", **given)
    with open("file", "ab") as appended, pytest.raises(api.BadInput, match="replace the input"):
        api.encrypt_file("file", appended, key=KEY, **given)
    with pytest.raises(api.BadInput, match="replace the input"):
        api.decrypt_file("file", "./file", key=KEY, **given)
    with pytest.raises(api.BadInput, match="cannot read absent"):
        api.encrypt_file("absent", "file", key=KEY, **given)
    assert folder_content() == {"file": KEY}


def test_a_wrong_kernel_never_sees_the_message(lab, monkeypatch):
    monkeypatch.setattr(channel.SharedMemory, "compute", lambda self, it: {"data": it["data"]})
    with pytest.raises(api.CheckFailed, match="differs from the Python model"):
        api.encrypt_file(io.BytesIO(b"secret"), "out", lab=lab, impl="table", **secrets("ctr"))
    assert not folder_content()


def test_full_disk(fantosoc):
    """A limit on a file's size fails a write as a full disk does, here in the very last one."""

    def limited(*arguments, **options):
        return subprocess.run(
            [*COMMAND, "encrypt", *flags("ctr"), "file", *arguments],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3 * MIB - 9,) * 2),
            **options,
        )

    Path("file").write_bytes(message(3 * MIB))
    assert fantosoc("encrypt", *flags("ctr"), "file", "-o", "out").status == 0
    before = folder_content()
    outcome = limited("-o", "out")
    assert (outcome.returncode, "Nothing was changed" in outcome.stderr) == (2, True)
    assert folder_content() == before
    with open("redirected", "wb") as output:
        assert limited(stdout=output, env=os.environ | {"PYTHONUNBUFFERED": "1"}).returncode == 2


def test_ctrl_c():
    with open("file", "wb") as file:
        file.truncate(4096 * MIB)  # a hole, which takes no disk
    Path("out").write_bytes(b"precious")
    with interrupted("encrypt", *flags("ctr"), "file", "-o", "out") as command:
        while not any(draft.stat().st_size for draft in Path().glob(".*/out")):
            assert command.poll() is None
            time.sleep(0.01)
    assert Path("out").read_bytes() == b"precious"
    assert sorted(os.listdir()) == ["file", "out"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (KEY + b"\n", "is not text, and has 17 bytes"),
        ("mot de pass\xe9 123".encode()[:16], "not a hex digit"),
        ("pass\xe9 1".encode("utf-16"), "not a hex digit"),
    ],
)
def test_a_key_file_that_holds_no_key(content, words):
    Path("key").write_bytes(content)
    with pytest.raises(api.BadInput, match=words):
        api.encrypt(b"text", mode="ecb", key_file="key")
