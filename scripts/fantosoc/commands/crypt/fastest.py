"""Finds the fastest constant-time implementation.

`ranking.json` holds the measured order of ours, so that a first run builds one kernel and not all.
Any that it does not know, such as a user's, race once against the best that it does.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from fantosoc.catalog.impl import NO_RNG
from fantosoc.catalog.variant import Variant
from fantosoc.commands.bench.measure import bench, workload
from fantosoc.commands.crypt import channel
from fantosoc.errors import BadInput, DoesNotFit
from fantosoc.lab import Lab
from fantosoc.support.cache import KeyPart, cached_value
from fantosoc.support.progress import notice

RANKING = Path(__file__).with_name("ranking.json")

_HOST_SAMPLE_BYTES = 64 * 1024
_HOST_SAMPLES = 15  # the best counts, since noise only ever adds time


def heading(variant: Variant) -> str:
    """Return the key under which the ranking lists this variant's rivals."""
    return " ".join([variant.cpu.firmware_name, *variant.operation.fields().values()])


def candidates(variants: Sequence[Variant], masked: bool = False) -> list[Variant]:
    """Keep the constant-time variants and, given a choice, the masked or the unmasked."""
    safe = [variant for variant in variants if variant.impl.constant_time == "yes"]
    return [variant for variant in safe if (variant.impl.rng != NO_RNG) == masked] or safe


def _host_nanoseconds(lab: Lab, variant: Variant) -> int:
    inputs, _ = workload(variant.operation, _HOST_SAMPLE_BYTES, seed=0)
    times = []
    with channel.on_host(lab, variant) as running:
        channel.self_test(running, variant)
        for _ in range(_HOST_SAMPLES):
            running.compute(inputs)
            times.append(running.nanoseconds)
    return min(times)


def race(lab: Lab, variants: Sequence[Variant]) -> list[str]:
    """Time the implementations and return their names, fastest first."""
    if not lab.target(variants[0].system).exact:
        lab.prepare(variants, channel.HOST_JOB)
        costs = {variant.impl.name: _host_nanoseconds(lab, variant) for variant in variants}
    else:
        costs = {row.variant.impl.name: row.cycles for row in bench(lab, variants)}
    if not costs:
        raise DoesNotFit("no constant-time implementation fits this board's RAM; raise --ram.")
    return sorted(costs, key=costs.__getitem__)


def _entry_key(lab: Lab, variants: Sequence[Variant]) -> Iterator[KeyPart]:
    """Yield a cache key that needs no compiling. A stale winner would cost only time."""
    yield repr((lab.cflags, lab.board and lab.board.name))
    for variant in variants:
        yield f"{variant} {variant.impl.cflags}"
        yield from variant.impl.sources
        yield from (path for unit in variant.impl.units for path in unit.rtl)


def _winner(lab: Lab, variants: Sequence[Variant]) -> str:
    def first_place(_scratch: Path) -> str:
        names = ", ".join(variant.impl.name for variant in variants)
        notice(f"Timing {names}, once, to find the fastest; --impl skips this")
        return race(lab, variants)[0]

    return cached_value("race-winner", _entry_key(lab, variants), first_place)


def fastest(lab: Lab, variants: Sequence[Variant], masked: bool = False) -> Variant:
    """Choose among variants of one operation on one CPU."""
    named = {variant.impl.name: variant for variant in candidates(variants, masked)}
    if not named:
        names = ", ".join(variant.impl.name for variant in variants)
        raise BadInput(f"nothing here is constant time; give --impl one of: {names}.")
    ranked = json.loads(RANKING.read_bytes()).get(heading(variants[0]), [])
    known = [named[name] for name in ranked if name in named and not named[name].impl.folder]
    racing = known[:1] + [variant for variant in named.values() if variant not in known]
    return named[_winner(lab, racing)] if racing[1:] else racing[0]
