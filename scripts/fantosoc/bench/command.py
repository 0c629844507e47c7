"""`bench` as a Python function."""

from collections.abc import Callable, Mapping
from typing import Any, Unpack

from fantosoc.bench import measure
from fantosoc.bench import paper as table
from fantosoc.bench.result import Measurement
from fantosoc.catalog.keywords import Select, count, selection
from fantosoc.catalog.variant import Variant
from fantosoc.errors import BadInput
from fantosoc.lab import Lab
from fantosoc.report.document import Row, as_rows


def chosen(lab: Lab, select: Mapping[str, Any], length: int, paper: bool) -> list[Variant]:
    if not paper:
        return lab.variants(select)
    return table.select(lab, selection(lab.catalog, select, [table.CPU], caches=()), length)


def measured(
    lab: Lab, variants: list[Variant], length: int, seed: int, each: Callable[[Measurement], None]
) -> list[Measurement]:
    if not (results := measure.bench(lab, variants, length, seed, each)):
        raise BadInput("nothing selected fits this board's RAM; lower --bytes, or choose others.")
    return results


@as_rows
def bench(
    *,
    lab: Lab | None = None,
    bytes: int = measure.DEFAULT_BYTES,
    seed: int = 0,
    paper: bool = False,
    on_row: Callable[[Row], None] = lambda row: None,
    **select: Unpack[Select],
) -> list[Measurement]:
    """The rows of `fantosoc bench`. `on_row` gets each as soon as it is measured."""
    lab, length = lab or Lab(), count("bytes", bytes)
    variants = chosen(lab, select, length, paper)
    return measured(lab, variants, length, seed, lambda result: on_row(result.row()))
