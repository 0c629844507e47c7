"""Everything that can be said of one folder: right, how fast, how large, constant time."""

import functools
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fantosoc.catalog.entries import Impl
from fantosoc.soc.unit import Unit
from fantosoc.catalog.folders import catalog_with, find_folder
from fantosoc.catalog.manifest import Catalog
from fantosoc.catalog.selection import Selection
from fantosoc.catalog.variant import Variant
from fantosoc.catalog.selection import own_kernels
from fantosoc.catalog import cipher
from fantosoc.bench.measure import bench
from fantosoc.bench.measure import workload
from fantosoc.errors import BadInput, CheckFailed, unknown_name
from fantosoc.hdl.model_check import verify_against_model
from fantosoc.firmware import nios2_gcc
from fantosoc.lab import Lab
from fantosoc.leakage.timing.command import examine
from fantosoc.report.document import Row
from fantosoc.synth import yosys
from fantosoc.hdl.testbench import DEFAULT_SEED
from fantosoc.hdl.isolation import for_area
from fantosoc.cpus import OPEN_CPUS
from fantosoc.support.parallel import parallel_map

_BLOCK_COUNTS = (1, 2, 3, 7)  # short and odd, which the timed message is not
_NO_COMPILER = (
    "nios2 was NOT checked: its compiler is not built yet. "
    "`--cpu nios2` builds it, once, in some minutes."
)


@dataclass(frozen=True)
class Review:
    units: list[Row]  # as from `area`, with `latency`, `opcodes` and `warnings`
    kernels: list[Row]  # as from `bench`, with `baseline`, `speed_up` and `leaks`
    timing: list[Row]  # as from `leak timing`
    notes: list[str]  # what was left unchecked
    tools: dict[str, str]

    def claiming(self, leaks: bool | None) -> list[Row]:
        """The timing rows with this verdict, of kernels that claim constant time."""
        return [r for r in self.timing if r["constant_time"] == "yes" and r["leaks"] is leaks]


def _baseline(catalog: Catalog, impl: Impl) -> Impl | None:
    """The cipher's, or else its first implementation that needs no unit."""
    rivals = [other for other in catalog.impls if other.cipher is impl.cipher]
    if not (name := impl.cipher.baseline):
        return next((other for other in rivals if not other.units), None)
    if named := [other for other in rivals if other.name == name]:
        return named[0]
    raise unknown_name(f"`baseline` of {impl.cipher.name}", name, (each.name for each in rivals))


def _default_cpus(impls: Sequence[Impl], notes: list[str]) -> list[str]:
    cpus = [cpu for cpu in OPEN_CPUS if any(cpu in impl.cpus for impl in impls)]
    if any(impl.cpus == ("host",) for impl in impls):
        cpus.append("host")
    can_do_without = all(set(impl.cpus) & (set(cpus) - {"nios2"}) for impl in impls)
    if "nios2" in cpus and can_do_without and not nios2_gcc.find_compiler():
        cpus.remove("nios2")
        notes.append(_NO_COMPILER)
    return cpus


def _unit_row(unit: Unit, warnings: list[str]) -> Row:
    return {
        "checked": "unit",
        **yosys.estimate(unit.name, for_area(unit)),
        "first_opcode": unit.first_opcode,
        "opcodes": unit.opcodes,
        "latency": unit.latency,
        "warnings": warnings,
    }


def _compare_with_model(lab: Lab, seed: int, variant: Variant) -> None:
    cipher, source = variant.cipher, random.Random(seed)
    with lab.session(variant) as session:
        for blocks in _BLOCK_COUNTS:
            length = blocks * cipher.block_bytes - (variant.mode == "ctr" and blocks > 1)
            sizes = (cipher.key_bytes, cipher.block_bytes, length, cipher.tweak_bytes)
            key, iv, data, tweak = map(source.randbytes, sizes)
            wanted = cipher.crypt(cipher, variant.mode, variant.direction, key, iv, data, tweak)
            if (got := session.crypt(key, iv, data, tweak)) != wanted:
                shown = {
                    "test key": key,
                    "tweak": tweak,
                    "iv": b"" if variant.mode == "ecb" else iv,
                    "input": data,
                    "got": got,
                    "expected": wanted,
                }
                lines = (f"\n  {name:9}{value.hex()}" for name, value in shown.items() if value)
                raise CheckFailed(
                    f"{variant.impl.sources[0]} disagrees with {cipher.model}, as {variant}:"
                    + "".join(lines)
                )


def _kernel_rows(lab: Lab, own: Sequence[Variant], seed: int) -> dict[Variant, Row]:
    bases = {
        variant: replace(variant, impl=base)
        for variant in own
        if (base := _baseline(lab.catalog, variant.impl)) and variant.cpu in base.cpus
    }
    variants = list(dict.fromkeys([*own, *bases.values()]))
    lab.prepare(variants)
    lab.each(functools.partial(_compare_with_model, lab, seed), own, "Comparing")
    rows = dict(zip(variants, bench(lab, variants, seed=seed), strict=True))
    for variant, base_variant in bases.items():
        rows[variant]["baseline"] = base_variant.impl.name
        rows[variant]["speed_up"] = round(rows[base_variant]["cycles"] / rows[variant]["cycles"], 4)
    return {variant: rows[variant] for variant in own}


def review(
    folder: Path,
    cpus: Sequence[str] = (),
    seed: int = DEFAULT_SEED,
    *,
    beside: Sequence[Path] = (),
    cc: str | None = None,
    cflags: str = "",
) -> Review:
    """Raises at the first thing that is wrong, cheapest first. A leak is a result, not an error.

    `beside` are other folders, whose units or ciphers this one uses.
    """
    catalog, home = catalog_with([*beside, folder]), find_folder(folder)
    units = [unit for unit in catalog.units.values() if unit.folder == home]
    impls = [impl for impl in catalog.impls if impl.folder == home]
    if not units and not impls:
        raise BadInput(f"{folder} has nothing to check; add a [[unit]] or an [[impl]].")
    # With every unit, so that `bench --with` and the others find their simulators built.
    lab = Lab(catalog, cc=cc, cflags=cflags)
    notes: list[str] = []
    cpus = cpus or _default_cpus(impls, notes)
    selected = lab.select(own_kernels(catalog, Selection(cpus=cpus))) if impls else []
    own = [variant for variant in selected if variant.impl.folder == home]
    lab.check_ready([(variant.cpu, variant.cache) for variant in own])
    checked = {variant.impl for variant in own}
    notes += [f"{impl.name} was NOT run on any CPU." for impl in impls if impl not in checked]

    warnings = lab.lint_units()
    for unit in units:
        verify_against_model(unit, seed)
    for variant in own:  # mistakes in C and Python, before a simulator is built
        lab.runner(variant)
        call = workload(variant.cipher, variant.cipher.block_bytes, seed)
        cipher.expected_reply(variant.cipher, variant.mode, variant.direction, call)
    unit_rows = parallel_map(lambda unit: _unit_row(unit, warnings[unit]), units, "Synthesizing")

    kernels = _kernel_rows(lab, own, seed)
    timing = examine(lab, own, seed, quick=True)
    for variant, row in zip(own, timing, strict=True):
        kernels[variant] |= {"checked": "kernel", "leaks": row["leaks"]}
    return Review(unit_rows, list(kernels.values()), timing, notes, lab.tool_versions())
