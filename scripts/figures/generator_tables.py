"""Measures the generated primitives: their verdicts, speeds and cost of hardening."""

import tomllib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from fantosoc import mask_check
from fantosoc.catalog.selection import Selection
from fantosoc.catalog.variant import Variant
from fantosoc.commands.bench.measure import measure
from fantosoc.commands.bench.result import Measurement
from fantosoc.cores import OPEN_CPUS
from fantosoc.masking import lookup
from figure_tables import full_table, lab, markdown

SHARES = (1, 2, 4, 8)
HARDENED, HARDENED_SHARES = ("ascon", "xoodoo", "gimli"), (2, 4)
TORNADO = tomllib.loads(Path(__file__).with_name("tornado.toml").read_text("utf-8"))


def _measured(variant: Variant) -> Measurement:
    """Measure one batch, since every batch takes the same time."""
    blocks = 32 if variant.cipher.model.loaded.width == 1 else 2
    return measure(lab, variant, blocks * variant.cipher.block_bytes, seed=0)


def _published(name: str) -> str:
    figure, note = TORNADO["cycles_per_byte"][name], TORNADO["notes"].get(name)
    return f"{figure:,} ({note})" if note else f"{figure:,}"


def speeds() -> str:
    variants = lab.select(Selection(["vexriscv"], list(TORNADO["cycles_per_byte"]), shares=SHARES))
    lab.prepare(variants)
    rows = {
        (row.variant.impl.function.name, row.variant.impl.shares): row
        for row in lab.map(_measured, variants, "Measuring")
    }
    return full_table(
        [
            "Primitive",
            *(f"Order {count - 1}" for count in SHARES),
            *(f"Code bytes, order {count - 1}" for count in SHARES),
            "Tornado, order 3",
        ],
        (
            [
                f"`{name}`",
                *(f"{rows[name, count].cycles_per_byte:,.0f}" for count in SHARES),
                *(str(rows[name, count].code_bytes) for count in SHARES),
                _published(name),
            ]
            for name in TORNADO["cycles_per_byte"]
        ),
    )


def _hardening_cells(name: str, shares: int, cpu: str) -> list[str]:
    (hardened,) = lab.select(Selection([cpu], [name], shares=[shares]))
    plain = replace(hardened, impl=replace(hardened.impl, harden=False))
    before, after = (_measured(variant).cycles_per_byte for variant in (plain, hardened))
    return [f"{before:,.0f}", f"{after:,.0f} ({after / before - 1:+.1%})"]


def hardening() -> str:
    columns = (heading for cpu in OPEN_CPUS for heading in (f"Plain C, `{cpu}`", "Hardened"))
    lines = (
        [f"`{name}`", str(shares)]
        + [cell for cpu in OPEN_CPUS for cell in _hardening_cells(name, shares, cpu)]
        for name in HARDENED
        for shares in HARDENED_SHARES
    )
    return markdown(["Primitive", "Shares", *columns], lines)


def verdicts() -> str:
    def line(name: str) -> list[str]:
        bit, register = (mask_check(name, model=model) for model in ("bit", "register"))
        counts = (register[key] for key in ("width", "multiplications", "refreshes_needed"))
        return [f"`{name}`", bit["verdict"], register["verdict"], *(f"{n:,}" for n in counts)]

    header = ["Name", "Bit model", "Register model", "Width", "Multiplications", "Refreshes"]
    return full_table(header, map(line, lookup.our_descriptions()))


TABLES: dict[str, Callable[[], str]] = {
    "generator-verdicts": verdicts,
    "generator-speeds": speeds,
    "hardening": hardening,
}
