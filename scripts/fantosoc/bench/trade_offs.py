"""What a page of results needs besides its rows: other message lengths, and areas."""

from collections.abc import Sequence

from fantosoc.catalog.variant import Variant
from fantosoc.bench.measure import bench
from fantosoc.bench.measure import measure
from fantosoc.errors import DoesNotFit
from fantosoc.lab import Lab
from fantosoc.report.document import Row
from fantosoc.synth.yosys import estimate
from fantosoc.hdl.isolation import for_area
from fantosoc.support.parallel import parallel_map

LENGTHS = (16, 64, 256, 1024, 4096, 16_384)


def one_operation(variants: Sequence[Variant]) -> list[Variant]:
    """For each cipher, CTR if it is selected, or else the first operation that is."""
    chosen: dict[str, tuple[str, str]] = {}
    for variant in sorted(variants, key=lambda variant: variant.mode != "ctr"):
        chosen.setdefault(variant.cipher.name, (variant.mode, variant.direction))
    return [v for v in variants if (v.mode, v.direction) == chosen[v.cipher.name]]


def sweep(lab: Lab, variants: Sequence[Variant], known: Sequence[Row], seed: int) -> list[Row]:
    """Each variant at each length that fits. Rows in `known` are not measured again."""

    def curve(variant: Variant) -> list[Row]:
        rows = {row["bytes"]: row for row in known if variant.fields().items() <= row.items()}
        whole_blocks = {length - length % variant.cipher.block_bytes for length in LENGTHS}
        for length in sorted(whole_blocks - {0, *rows}):
            try:
                rows[length] = measure(lab, variant, length, seed)
            except DoesNotFit:
                break
        return [rows[length] for length in sorted(rows)]

    on_socs = [v for v in variants if v.cpu != "host" and v not in lab.skipped]
    swept = [row for rows in lab.each(curve, on_socs, "Varying the length") for row in rows]
    for length in LENGTHS:  # the host's rivals are timed together, so all of them anew
        rivals = [v for v in variants if v.cpu == "host" and v.cipher.block_bytes <= length]
        swept += bench(lab, rivals, length, seed)
    return swept


def added_aluts(variants: Sequence[Variant]) -> dict[tuple[str, str], int]:
    """By cipher and implementation, the estimated area of the units that it needs."""
    impls = {variant.impl for variant in variants if variant.cpu != "host"}
    units = list({unit for impl in impls for unit in impl.units})
    rows = parallel_map(lambda u: estimate(u.name, for_area(u)), units, "Synthesizing")
    aluts = {row["unit"]: row["aluts"] for row in rows}
    return {(i.cipher.name, i.name): sum(aluts[unit.name] for unit in i.units) for i in impls}
