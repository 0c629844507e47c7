import csv
import json

import pytest

QUICK = ("bench", "--impl", "lbox-x2", "--mode", "ctr")
ROW_KEYS = """cpu cipher impl mode direction cache shares bytes cycles cycles_per_byte code_bytes
    cflags units rng board verified source"""


def test_table_json_and_csv_agree(fantosoc, tmp_path):
    files = ("--json", tmp_path / "r.json", "--csv", tmp_path / "r.csv")
    outcome = fantosoc("bench", "--impl", "online", "--impl", "parity", "--mode", "ctr", *files)
    document = json.loads((tmp_path / "r.json").read_text())
    assert (document["format"], document["kind"]) == (1, "bench")
    assert {"verilator", "cc-vexriscv"} <= set(document["tools"])
    online, parity = document["rows"]
    assert set(ROW_KEYS.split()) <= set(parity)
    assert (parity["source"], parity["paper_cycles_per_byte"]) == ("simulation", 340.58)
    (line,) = (line for line in outcome.out.splitlines() if line.startswith("parity"))
    assert line.split() == [
        "parity",
        f"{parity['cycles_per_byte']:.2f}",
        f"{parity['code_bytes']:,}",
        "yes",
        f"{online['cycles'] / parity['cycles']:.2f}x",
        "340.58",
    ]
    assert max(map(len, outcome.out.splitlines())) <= 100
    assert "claims CT" in outcome.out and "claim, not a finding" in outcome.out
    records = list(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))
    assert int(records[1]["cycles"]) == parity["cycles"]
    assert not records[1]["cflags"].startswith("-")


def test_two_runs_count_alike(fantosoc):
    assert fantosoc(*QUICK, "--json", "-").rows == fantosoc(*QUICK, "--json", "-").rows


def test_cache_off_and_flags_take_effect(fantosoc, cpu):
    table = (
        "bench",
        "--cpu",
        cpu,
        "--impl",
        "table",
        "--mode",
        "ctr",
        "--bytes",
        70,
        "--json",
        "-",
    )
    on, off = fantosoc(*table, "--cache", "on", "--cache", "off").rows
    (unoptimised,) = fantosoc(*table, "--cflags", "-O0").rows
    assert on["bytes"] == 64
    assert off["cycles"] > 1.2 * on["cycles"] < unoptimised["cycles"]


def test_host(fantosoc):
    (row,) = fantosoc("bench", "--cpu=host", "--impl=table", "--mode=ctr", "--json=-").rows
    assert (row["source"], row["verified"]) == ("host", True)
    assert row["code_bytes"] > 1024


@pytest.mark.long
def test_largest_message_fits(fantosoc, cpu):
    (row,) = fantosoc(*QUICK, "--cpu", cpu, "--bytes", 126976, "--json", "-").rows
    assert row["bytes"] == 126976


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bench --impl tabel", "did you mean 'table'"),
        ("bench --cpu vexrisc", "did you mean 'vexriscv'"),
        ("bench --mode CTR", "did you mean 'ctr'"),
        ("list --cipher phantomas", "did you mean 'fantomas'"),
        ("bench --units party", "did you mean 'parity'"),
        ("bnch", "did you mean 'bench'"),
        ("bench --bytes 1000000", "limit on vexriscv is 126976"),
        ("bench --bytes 0", "less than one block"),
        ("bench --bytes 7", "at least 16"),
        ("bench --impl lbox --units parity", "add lbox to --units"),
        ("bench --impl parity --cpu host", "does not run on host"),
        ("bench --json /no/such/folder/r.json", "no folder"),
        ("bench --json - --csv -", "same place"),
        ("bench --cflags -fno-such-flag", "-fno-such-flag"),
        ("bench --cflags 'open", "unclosed quote"),
        ("bench --cc gcc", "give --cc a GCC for vexriscv"),
    ],
)
def test_bad_usage(fantosoc, arguments, message):
    outcome = fantosoc(*arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_missing_compiler(fantosoc):
    assert fantosoc(*QUICK, "--cc", "no-such-gcc").status == 3
