"""Offers `leak attack` as a Python function."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from fantosoc.catalog.keywords import Select, count, random_unless_given, selection
from fantosoc.catalog.variant import Variant
from fantosoc.commands.leakage.attack import cache
from fantosoc.commands.leakage.attack.power import AttackSettings, PowerAttack
from fantosoc.commands.leakage.attack.report import DEFAULT_TRACES, AttackResult, PowerAttackResult
from fantosoc.commands.leakage.power import export as trace_files
from fantosoc.commands.leakage.power.pool import open_pool
from fantosoc.errors import BadInput, unknown_name
from fantosoc.lab import Lab, simulating
from fantosoc.report.document import as_rows
from fantosoc.support import files

_MAX_CACHE_TRACES = 1_000_000
_CHANNELS = ("cache", "power")


def single_encryptions(lab: Lab, select: Mapping[str, Any]) -> list[Variant]:
    asked = selection(lab.catalog, select, ciphers_only=True)
    lab.require_traces(lab.select(asked), "will not do: the attacks run on a simulated SoC")
    if set(asked.modes) - {"ecb"} or "decrypt" in asked.directions:
        raise BadInput("the attacker watches single encryptions; leave out --mode and --direction.")
    return lab.select(replace(asked, modes=["ecb"], directions=["encrypt"]))


def settings_of(**given: Any) -> AttackSettings:
    """Leave at its default each setting that is None."""
    given = {name: value for name, value in given.items() if value is not None}
    given.update((name, count(name, given[name])) for name in ("traces", "keys") if name in given)
    return AttackSettings(**given)


def attacks(
    *,
    lab: Lab | None = None,
    channel: str = "cache",
    traces: int | None = None,
    seed: int | None = None,
    noise: float | None = None,
    order: int | None = None,
    model: str | None = None,
    keys: int | None = None,
    scheduler: str | None = None,
    export: str | Path | None = None,
    **select: Unpack[Select],
) -> list[AttackResult] | list[PowerAttackResult]:
    """Return the rows of `fantosoc leak attack`, which watches at most `traces` encryptions."""
    if channel not in _CHANNELS:
        raise unknown_name("channel", channel, _CHANNELS)
    variants = single_encryptions(lab := simulating(lab, "the attack"), select)
    own = {"noise": noise, "order": order, "model": model, "keys": keys}
    if channel == "cache":
        for flag, value in (own | {"scheduler": scheduler, "export": export}).items():
            if value is not None:
                raise BadInput(f"--{flag} needs --channel power.")
        traces = DEFAULT_TRACES if traces is None else count("traces", traces)
        if traces > _MAX_CACHE_TRACES:
            raise BadInput(f"--traces {traces} is too many; give at most {_MAX_CACHE_TRACES}.")
        if refusal := max(map(cache.refusal, variants)):
            raise BadInput(refusal)
        seed = random_unless_given(seed)
        return [cache.attack(lab, variant, traces, seed) for variant in variants]
    settings = settings_of(traces=traces, seed=seed, **own)
    if export:
        if len(variants) > 1:
            raise BadInput("--export takes one implementation on one CPU; narrow the selection.")
        files.check_writable(export)
    destination = (str(export or ""), traces or trace_files.DEFAULT_TRACES)
    with open_pool(scheduler) as pool:
        return [PowerAttack(lab, variant, settings).run(pool, *destination) for variant in variants]


leak_attack = as_rows(attacks)
