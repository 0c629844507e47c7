"""A pass means covered: paths that no default input takes, exceptions, and false alarms."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest

from fantosoc.commands.leakage.timing.command import leak_timing
from fantosoc.lab import open_lab

CASES = Path(__file__).parents[1] / "cases/timing"
full, long = pytest.mark.full, pytest.mark.long


def checked(fantosoc, folder, cpu="vexriscv"):
    outcome = fantosoc("check", folder, "--cpu", cpu)
    return outcome.status, " ".join((outcome.out + outcome.err).split())


@pytest.mark.parametrize(
    ("folder", "status", "words"),
    [
        ("unreached", 1, ["hdrgate.c:6, in hdrgate"]),
        pytest.param("silent", 1, ["taglen.c:6, in taglen"], marks=full),
        pytest.param("length", 1, ["cache line", "bulk2.c:8,"], marks=full),
        pytest.param("global-secret", 1, ["decides a branch", "devkey.c:5,"], marks=full),
        pytest.param("chance-line", 4, ["open only the table's", "_Alignas(16)"], marks=full),
        pytest.param(
            "declassify-tag",
            0,
            ["assumed the source declares", "earlytag.c:6", "releases 16 bytes", "earlytag.c:7"],
            marks=full,
        ),
        pytest.param(
            "declassify-wide",
            0,
            ["assumed the manifest declares", "16 bytes", "shared.c:8,", "shared.c:9"],
            marks=full,
        ),
        pytest.param("affine", 0, ["No leak"], marks=full),
        pytest.param("mixed-struct", 0, ["No leak", "public part of `ctx`"], marks=full),
        pytest.param("valgrind", 0, ["No leak", "f.c:6 public", "releases 4 bytes"], marks=full),
        pytest.param("sticky-unit", 0, ["No leak", "u keeps nothing"], marks=long),
    ],
)
def test_check(fantosoc, folder, status, words):
    found, text = checked(fantosoc, CASES / folder)
    assert (found, [word for word in words if word not in text]) == (status, []), text


def edited(tmp_path, folder, file, old, new):
    path = shutil.copytree(CASES / folder, tmp_path / folder) / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return path.parent


@pytest.mark.parametrize(
    ("folder", "file", "old", "new", "status", "words"),
    [
        ("mixed-struct", "fantosoc.toml", "[32, 36]", "[32, 37]", 2, "from 0 to 36"),
        ("mixed-struct", "fantosoc.toml", "secret = 36", "public = 36", 2, "is for a `secret`"),
        *(
            pytest.param(*case, marks=full)
            for case in [
                ("global-secret", "fantosoc.toml", '"device_key"', '"key"', 2, "no object 'key'"),
                ("global-secret", "devkey.c", "uint8_t dev", "const uint8_t dev", 1, "devkey.c:5"),
                ("mixed-struct", "fantosoc.toml", "[32, 36]", "[33, 36]", 1, "ctxupd.c:5"),
                ("chance-line", "sbox4.c", "static", "_Alignas(16) static", 0, "No leak"),
                ("valgrind", "f.c", "MEM_DEFINED", "MEM_UNDEFINED", 1, "decides a branch"),
            ]
        ),
    ],
)
def test_an_edited_case(fantosoc, tmp_path, folder, file, old, new, status, words):
    found, text = checked(fantosoc, edited(tmp_path, folder, file, old, new))
    assert (found, words in text) == (status, True), text


def examined(function, folder=CASES / "idioms", cpu="vexriscv"):
    (row,) = leak_timing(
        lab=open_lab(folders=folder), function=function, cpu=cpu, quick=True, seed=1
    )
    return row


UNREACHABLE = ("behind-a-hash", "late-rekey")
IDIOMS = [
    pytest.param(
        impl["function"],
        None if impl["function"] in UNREACHABLE else impl["name"] == "flawed",
        marks=full if impl["function"] in ("magic-loop", "bounded-tail", "scan-bytes") else long,
    )
    for impl in tomllib.loads((CASES / "idioms/fantosoc.toml").read_text())["impl"]
]


@pytest.mark.parametrize(("function", "leaks"), IDIOMS)
def test_idiom(cpu, function, leaks):
    row = examined(function, cpu=cpu)
    if (cpu, function) == ("nios2", "magic-string"):
        leaks = None  # the search does not get through this C library's memcmp, so it stays open
    assert row["leaks"] is leaks, row["coverage"]
    assert bool(row["unreached"]) == (leaks is None)


@full
def test_an_open_path_names_the_line_that_closes_it(tmp_path):
    (found,) = (o for o in examined("behind-a-hash")["coverage"] if o["status"] == "open")
    line, old = (
        re.search("`(assume_unreachable.*)`", found["detail"])[1],
        'function = "behind-a-hash"',
    )
    row = examined(
        "behind-a-hash", edited(tmp_path, "idioms", "fantosoc.toml", old, f"{old}\n{line}")
    )
    assert row["leaks"] is False
    assert [o["what"].split("/")[-1] for o in row["coverage"] if o["status"] == "assumed"] == [
        found["what"].split("/")[-1]
    ]


@full
def test_a_secret_that_is_never_read_is_open(tmp_path):
    row = examined("taglen", edited(tmp_path, "silent", "taglen.c", "memcmp(k,", "memcmp(pkt,"))
    assert [o["what"] for o in row["coverage"] if o["status"] == "open"] == ["the secret `k`"]


@full
def test_a_forced_run_gets_through_rejection_sampling():
    row = examined("sound", CASES / "sampler")
    assert row["leaks"] is False, row["coverage"]


@full
@pytest.mark.parametrize("function", ["leaks-afterwards", "leaks-after-a-runaway"])
def test_a_forced_run_sees_the_leak_beyond_a_long_streak(function):
    row = examined(function, CASES / "sampler")
    (found,) = (o for o in row["coverage"] if o["status"] == "open")
    assert row["leaks"] is None
    assert "cache line" in found["detail"]
