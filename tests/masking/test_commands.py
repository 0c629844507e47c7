"""`mask check` and `mask emit`, as a user meets them."""

import json

import pytest

from fantosoc.masking import circuit
from masking.samples import EXAMPLES, text


@pytest.fixture
def example(c_file):
    return lambda name, file="sample.txt": c_file(text(EXAMPLES[name][0]), file)


def test_an_attack_names_its_operand_and_lines_and_the_repair(fantosoc, example):
    path = example("reused")
    outcome = fantosoc("mask", "check", path)
    assert outcome.status == 1
    for part in (
        "2 probes",
        "of `b`",
        f"{path}:3: u = a & b",
        f"{path}:4: v = t & b",
        "1 refresh:",
    ):
        assert part in outcome.out
    assert path.read_text() == text(EXAMPLES["reused"][0])


@pytest.mark.parametrize(
    ("flags", "status", "fields"),
    [((), 1, ("register", "attack", 1)), (("--model", "bit"), 0, ("bit", "secure", 0))],
)
def test_the_row(fantosoc, example, flags, status, fields):
    outcome = fantosoc("mask", "check", example("simeck"), "--json", "-", *flags)
    document = json.loads(outcome.out)
    (row,) = document["rows"]
    assert (outcome.status, document["kind"]) == (status, "mask")
    assert (row["model"], row["verdict"], row["refreshes_needed"]) == fields


def test_a_description_is_reported_in_its_own_words(fantosoc):
    out = fantosoc("mask", "check", "ace").out
    assert "refresh `high.rotl(5)`, 384 times over rounds 0 to 15" in out
    assert ": high.rotl(5) & high  (round 0)" in out


def test_out_of_time_is_undecided_and_writes_no_c(fantosoc, tmp_path):
    hurry = ("ascon", "--max-seconds", "0.000001")
    checked = fantosoc("mask", "check", *hurry)
    assert (checked.status, "undecided" in checked.out, "secure" in checked.out) == (4, True, False)
    assert fantosoc("mask", "emit", *hurry, "-o", tmp_path / "out.c").status == 4
    assert not list(tmp_path.iterdir())


def test_too_many_gates_is_undecided(fantosoc, monkeypatch):
    monkeypatch.setattr(circuit, "MAX_GATES", 100)
    outcome = fantosoc("mask", "check", "ascon", "--json", "-")
    assert (outcome.status, json.loads(outcome.out)["rows"][0]["verdict"]) == (4, "undecided")


def test_emit_puts_the_refreshes_in(fantosoc, example):
    repaired = fantosoc("mask", "emit", example("simeck"), "--shares", 3)
    assert repaired.status == 0
    assert "#define SHARES 3\n" in repaired.out
    assert "1 refresh added" in repaired.err
    assert repaired.out.count("step_refresh(flat") == 1
    assert "step_refresh(flat" not in fantosoc("mask", "emit", example("sum")).out


def test_a_file_name_reaches_the_c_only_as_an_identifier(fantosoc, example):
    out = fantosoc("mask", "emit", example("sum", '1 "é*\n#error.txt')).out
    assert "#define RUN_SHARED circuit_1______error_shared\n" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("check", "gimly"), "did you mean 'gimli'"),
        (("check", "absent.txt"), "cannot read absent.txt"),
        (("check", "absent.py"), "cannot read absent.py"),
        (("check", "empty.txt"), "holds no circuit"),
        (("check", "empty.py"), "describes no cipher"),
        (("check", "subterranean:blanc"), "did you mean 'blank'"),
        (("check", "sample.txt", "--json", "sample.txt"), "would replace the circuit"),
        (("emit", "sample.txt", "-o", "./sample.txt"), "would replace the circuit"),
        (("emit", "sample.txt", "--json", "-"), "the same place"),
        (("emit", "sample.txt", "--shares", "129"), "1 to 128"),
        (("emit", "silent.txt"), "has no outputs"),
    ],
)
def test_refusals(fantosoc, example, c_file, monkeypatch, arguments, message):
    monkeypatch.chdir(example("sum").parent)
    for name, content in (("empty.txt", "# nothing"), ("empty.py", ""), ("silent.txt", "input a")):
        c_file(content, name)
    outcome = fantosoc("mask", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize("limit", ["circuit.MAX_GATES", "flatten.MAX_SHARED_BITS"])
def test_only_the_time_limit_advises_more_time(fantosoc, monkeypatch, example, limit):
    assert "--max-seconds" in fantosoc("mask", "check", "ascon", "--max-seconds", "0.000001").out
    path = example("simeck")
    monkeypatch.setattr(f"fantosoc.masking.{limit}", 2)
    outcome = fantosoc("mask", "check", path)
    assert (outcome.status, "--max-seconds" in outcome.out) == (4, False)
    assert "fewer rounds" in outcome.out
