import pytest

from functions import specimens

toy = specimens.toy
LONG = "for (volatile int i = 0; i < 75000; i++) {}"
# Twice the default instruction cache, three times over.
UNROLLED = 'for (volatile int i = 0; i < 3; i++) __asm__ volatile(".rept 2048\\nnop\\n.endr");'


def words(outcome):
    assert outcome.status == 0, outcome.err
    return " ".join(outcome.out.split())


def test_a_count_that_varies_says_so(fantosoc, toy):
    folder = toy("one-sample")
    assert "depends on the input" in words(fantosoc("bench", folder.flag))
    folder.edit("f.c", "while (s >> 28)", "while (0)")
    assert "depends on the input" not in words(fantosoc("bench", folder.flag))


def test_inputs_are_those_of_the_next_seeds(fantosoc, toy):
    command = ("bench", toy("one-sample").flag, "--json=-")
    counts = [fantosoc(*command, f"--seed={seed}").rows[0]["cycles"] for seed in (4, 5, 6)]
    (row,) = fantosoc(*command, "--seed=4", "--inputs=3").rows
    assert [row[f"cycles_{name}"] for name in ("min", "median", "max")] == sorted(counts)
    assert (row["cycles"], row["varies"], row["cache_state"]) == (counts[0], True, "warm")
    assert fantosoc(*command, "--inputs=3", "--cpu=host").status == 2


@pytest.mark.parametrize(("condition", "varies"), [("s >> 28", True), ("0", None)])
def test_a_long_call_is_simulated_once(fantosoc, toy, tmp_path, condition, varies):
    folder = toy("one-sample").edit("f.c", "s |= 1;", LONG).edit("f.c", "s >> 28", condition)
    (row,) = fantosoc("bench", folder.flag, "--json=-", "--log", log := tmp_path / "log").rows
    assert (row["cache_state"], row["varies"]) == ("cold", varies)
    assert row["cycles"] > 1_000_000 and row["stack_bytes"]
    assert log.read_text().count("@F1 ready") == log.read_text().count("@F1 result") == 1


def test_cache_misses_name_the_flag_to_try(fantosoc, toy):
    folder = toy("one-sample")
    assert "cache misses" not in words(fantosoc("bench", folder.flag))
    folder.edit("f.c", "s |= 1;", UNROLLED)
    assert "cache misses, mostly of code; try --icache 16384" in words(
        fantosoc("bench", folder.flag)
    )
    (row,) = fantosoc("profile", folder.flag, "--json=-").rows
    exact = row["causes"]["instruction_miss"] / row["cycles"]
    assert row["icache_miss_share"] == pytest.approx(exact, abs=0.03)
