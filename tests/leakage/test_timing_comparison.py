"""Paths that differ between calls: public state excuses them, and a secret must not."""

import itertools
from types import SimpleNamespace

import pytest

from fantosoc.commands.leakage.timing.comparison import Comparison


@pytest.mark.parametrize(
    ("path", "repeats", "is_blamed"),
    [
        pytest.param(lambda secret, turn: turn == 0, 1, False, id="set up once"),
        pytest.param(lambda secret, turn: turn % 2, 6, False, id="alternating"),
        pytest.param(lambda secret, turn: secret, 6, True, id="secret"),
        pytest.param(lambda secret, turn: (secret, turn == 0), 6, True, id="both"),
    ],
)
def test_differing_paths_are_explained_or_blamed(path, repeats, is_blamed):
    turns, comparison = itertools.count(), Comparison()

    def called(trial):
        same = {"released": (), "cycles": 1, "timing": 0, "first_divergence": lambda _: ("k", 4)}
        return SimpleNamespace(path=path(trial.secret, next(turns)), **same)

    for secret in (0, 1):
        trial = SimpleNamespace(frame="frame", state="cold", secret=secret)
        comparison.add([(trial, called(trial))])
    comparison.explain_paths(lambda groups: [called(group[-1]) for group in groups])
    assert (next(turns) - 2, bool(comparison.differences)) == (repeats, is_blamed)
