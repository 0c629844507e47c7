"""What exists, and what it costs in cycles and area."""

from collections.abc import Callable, Mapping
from typing import Any, Unpack

from fantosoc.catalog.keywords import Select
from fantosoc.catalog.keywords import count
from fantosoc.catalog.keywords import selection
from fantosoc.catalog.keywords import simulating
from fantosoc.catalog.variant import Variant
from fantosoc.bench import measure as benchmark
from fantosoc.bench import paper as papers_table
from fantosoc.bench.measure import DEFAULT_BYTES
from fantosoc.errors import BadInput
from fantosoc.lab import Lab
from fantosoc.report.document import Row


def implementations(*, lab: Lab | None = None, **select: Unpack[Select]) -> list[Row]:
    """The rows of `fantosoc list`: each implementation's modes and constant-time claim."""
    lab = lab or Lab()
    variants = lab.select(selection(lab, select, ciphers=()))
    return [
        {
            "cpu": cpu,
            "cipher": impl.cipher.name,
            "impl": impl.name,
            "modes": list(impl.cipher.modes),
            "constant_time": impl.constant_time,
            "shares": impl.shares,
            "min_shares": impl.share_range[0],
            "max_shares": impl.share_range[-1],
            "rng": impl.rng,
            "units": [unit.name for unit in impl.units],
            "summary": impl.summary,
        }
        for cpu, impl in dict.fromkeys((variant.cpu, variant.impl) for variant in variants)
    ]


def benched_variants(
    lab: Lab, select: Mapping[str, Any], length: int, paper: bool
) -> list[Variant]:
    if not paper:
        return lab.select(selection(lab, select))
    return papers_table.select(lab, selection(lab, select, [papers_table.CPU], caches=()), length)


def bench(
    *,
    lab: Lab | None = None,
    bytes: int = DEFAULT_BYTES,
    seed: int = 0,
    paper: bool = False,
    on_row: Callable[[Row], None] = lambda row: None,
    **select: Unpack[Select],
) -> list[Row]:
    """The rows of `fantosoc bench`. `on_row` gets each as soon as it is measured."""
    lab, length = lab or Lab(), count("bytes", bytes)
    variants = benched_variants(lab, select, length, paper)
    if not (rows := benchmark.bench(lab, variants, length, seed, on_row)):
        raise BadInput("nothing selected fits this board's RAM; lower --bytes, or choose others.")
    return rows


def profile(
    *,
    lab: Lab | None = None,
    bytes: int = DEFAULT_BYTES,
    seed: int = 0,
    inlined: bool = False,
    **select: Unpack[Select],
) -> list[Row]:
    """The rows of `fantosoc profile`: those of `bench`, split by function and by cause."""
    from fantosoc.profile import command

    lab = simulating(lab, "profile")
    variants = lab.select(selection(lab, select))
    return command.profile(lab, variants, count("bytes", bytes), seed, inlined)


def area(*, lab: Lab | None = None) -> list[Row]:
    """The rows of `fantosoc area`: Yosys' Cyclone V estimate for each unit and CPU."""
    from fantosoc.synth.yosys import estimate_all

    lab = lab or Lab()
    lab.lint_units()
    return estimate_all(lab.units)
