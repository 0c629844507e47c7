"""`leak power` samples a memory-mapped unit throughout a call, or says that it did not."""

import json
from pathlib import Path

import pytest

FLAGS = ("--with", Path(__file__).with_name("power"), "--units=apart,joining", "--model=value")

pytestmark = pytest.mark.long


@pytest.fixture
def row(fantosoc):
    def run(impl):
        outcome = fantosoc("leak", "power", *FLAGS, "--impl", impl, "--traces=2000", "--json=-")
        assert outcome.out, outcome.err
        return json.loads(outcome.out)["rows"][-1]

    return run


def test_shares_that_stay_apart_are_clean(row):
    assert row("apart")["leaks"] is False


def test_shares_that_are_joined_after_the_window_leak(row):
    assert "joining.joined" in {finding["signal"] for finding in row("joining")["findings"]}


def test_a_unit_that_works_outside_the_window_is_open(row):
    outside = row("outside")
    assert outside["leaks"] is None
    assert any(o["status"] == "open" and o["what"].startswith("apart") for o in outside["coverage"])
