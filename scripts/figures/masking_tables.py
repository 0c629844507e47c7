"""Measures hand-written masked code, and the ciphers that are there for comparison."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from fantosoc.catalog.impl import RNGS, Impl
from fantosoc.catalog.selection import Selection
from fantosoc.catalog.variant import Variant
from fantosoc.commands.bench.measure import bench
from fantosoc.commands.bench.result import Measurement
from fantosoc.cores import OPEN_CPUS
from fantosoc.soc.system import System
from figure_tables import full_table, lab, markdown

SHARES = (1, 2, 3, 4, 5, 10)
OTHER_CIPHERS = ("present80", "present128", "baseking", "doubleking")
# Short messages, since a byte can take 20,000 cycles; but whole batches of every kernel.
FANTOMAS_BYTES, OTHER_BYTES = 512, 96

_measured: dict[Variant, Measurement] = {}


def _length(impl: Impl) -> int:
    return OTHER_BYTES if impl.cipher.name in OTHER_CIPHERS else FANTOMAS_BYTES


def _short_ctr(cpu: str, forms: Mapping[str, Impl]) -> dict[str, float]:
    """Return the cycles per byte of each form. The two tables share the default ones."""
    variants = {
        name: Variant(System.named(cpu), form, *form.function.operations(["ctr"], []))
        for name, form in forms.items()
    }
    if new := [variant for variant in variants.values() if variant not in _measured]:
        _measured.update(zip(new, bench(lab, new, _length(new[0].impl)), strict=True))
    return {name: _measured[variant].cycles_per_byte for name, variant in variants.items()}


def _figure(speed: float) -> str:
    return f"{speed:,.{1 if speed < 100 else 0}f}"


def _masked_table(columns: Sequence[str], cells: Callable[[str, Impl], list[str]]) -> str:
    ciphers = sorted(lab.catalog.ciphers, key=lambda name: name in OTHER_CIPHERS)
    lines = [
        [f"`{cipher}`", f"`{impl.name}`", f"`{cpu}`", str(_length(impl)), *cells(cpu, impl)]
        for cipher in ciphers
        for impl in lab.catalog.impls
        for cpu in OPEN_CPUS
        if impl.function.name == cipher
        and impl.masking
        and not impl.is_generated
        and cpu in impl.cpus
    ]
    return full_table(["Cipher", "Implementation", "CPU", "Bytes", *columns], lines)


def by_shares() -> str:
    def cells(cpu: str, impl: Impl) -> list[str]:
        forms = {str(n): replace(impl, shares=n) for n in SHARES if n in impl.share_range}
        speeds = _short_ctr(cpu, forms)
        return [_figure(speeds[str(n)]) if str(n) in speeds else "" for n in SHARES]

    return _masked_table(["1 share", *map(str, SHARES[1:])], cells)


def by_generator() -> str:
    def cells(cpu: str, impl: Impl) -> list[str]:
        speeds = _short_ctr(cpu, {rng: replace(impl, rng=rng) for rng in RNGS})
        lost = 1 - speeds["fast"] / speeds["drbg"]
        return [str(impl.shares), *map(_figure, speeds.values()), f"{lost:.0%}"]

    return _masked_table(["Shares", *(f"`{rng}`" for rng in RNGS), "Time lost to `drbg`"], cells)


def other_ciphers() -> str:
    def line(rows: Sequence[Measurement]) -> list[str]:
        first, paper = rows[0], rows[0].paper
        return [
            f"`{first.variant.impl.function.name}`",
            f"`{first.variant.impl.name}`",
            *(f"{row.cycles_per_byte:.2f}" for row in rows),
            f"{paper.cycles_per_byte:.1f} ({paper.source.cpu})" if paper else "",
            " / ".join(f"{row.code_bytes:,}" for row in rows),
        ]

    cpus = [f"`{cpu}`" for cpu in OPEN_CPUS]
    selections = (Selection([cpu], OTHER_CIPHERS, modes=["ctr"]) for cpu in OPEN_CPUS)
    by_impl = zip(*(bench(lab, lab.select(chosen)) for chosen in selections), strict=True)
    header = ["Cipher", "Implementation", *cpus, "Published", "Code bytes"]
    return markdown(header, map(line, by_impl), text_columns=2)


TABLES: dict[str, Callable[[], str]] = {
    "masking-shares": by_shares,
    "masking-generators": by_generator,
    "other-ciphers": other_ciphers,
}
