"""Turns the user's SELECT flags into the list of variants to run."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from fantosoc.catalog.impl import NO_RNG, RNGS, Impl
from fantosoc.catalog.manifest import Catalog
from fantosoc.catalog.variant import Variant
from fantosoc.cores import CPUS, DEFAULT_CPU
from fantosoc.cores.core import Core
from fantosoc.errors import BadInput, unknown_name
from fantosoc.functions import registry
from fantosoc.functions.block_cipher import DIRECTIONS, MODES
from fantosoc.functions.function import Function
from fantosoc.isa import rv32_options
from fantosoc.soc.system import CACHE_SETTINGS, System
from fantosoc.units.unit import Unit


@dataclass(frozen=True)
class Selection:
    """Holds what the user asked for. An empty field means all that apply."""

    cpus: Sequence[str] = (DEFAULT_CPU,)
    ciphers: Sequence[str] = ()
    impls: Sequence[str] = ()
    modes: Sequence[str] = ()
    directions: Sequence[str] = ()
    caches: Sequence[str] = ("on",)
    shares: Sequence[int] = ()  # if empty, each implementation's own
    rngs: Sequence[str] = ()  # likewise
    added_only: bool = False  # leaves out our own implementations
    icaches: Sequence[str] = ()  # if empty, the default system's
    dcaches: Sequence[str] = ()
    memories: Sequence[str] = ()
    functions: Sequence[str] = ()  # with `ciphers` empty too: every cipher, and users' functions
    operations: Sequence[str] = ()
    ad_lengths: Sequence[int] = (0,)
    rams: Sequence[str] = ()
    isas: Sequence[str] = ()
    with_any_isa: bool = False  # with no `isas`, also takes our own code that needs extensions


def _chosen(what: str, names: Iterable[str], valid: Collection[str]) -> list[str]:
    for name in names:
        if name not in valid:
            raise unknown_name(what, name, valid)
    return list(dict.fromkeys(names or valid))


def select_units(catalog: Catalog, lists: Sequence[str] | None) -> tuple[Unit, ...]:
    """Return the units that comma-separated `--units` values name, or all if there is no value."""
    names = [name.strip() for text in lists or () for name in text.split(",")]
    chosen = _chosen("unit", names, [*catalog.units, "none"])
    return tuple(unit for unit in catalog.units.values() if unit.name in chosen)


def _forms(impl: Impl, cpu: Core, selection: Selection) -> list[Impl]:
    """Return the implementation with each chosen number of shares and RNG that it can take."""
    rngs = _chosen("RNG", selection.rngs, RNGS) if selection.rngs else [impl.rng]
    return [
        impl.with_masking(shares, rng)
        for shares in dict.fromkeys(selection.shares or [impl.shares])
        for rng in ([NO_RNG] if impl.rng == NO_RNG else rngs)
        if shares in impl.share_range and (rng != "slow" or cpu.in_soc)
    ]


def _check_shares(impls: Sequence[Impl], selection: Selection) -> None:
    for shares in selection.shares:
        if impls and not any(shares in impl.share_range for impl in impls):
            counts = sorted({count for impl in impls for count in impl.share_range})
            subject = " or ".join(selection.impls) or "this selection"
            valid = " or ".join(map(str, counts))
            if len(counts) > 2 and counts[-1] - counts[0] == len(counts) - 1:
                valid = f"{counts[0]} to {counts[-1]}"
            raise BadInput(f"--shares {shares} does not suit {subject}; give {valid}.")


def _systems(cpus: Sequence[Core], caches: Sequence[str], selection: Selection) -> list[System]:
    """Return every combination. Beside a soft CPU, the host runs once, as it is."""
    systems = []
    for cpu, cache in itertools.product(cpus, caches):
        dcaches = selection.dcaches if cache == "on" or "on" not in caches else ()
        asked = (selection.icaches, dcaches, selection.memories, selection.rams)
        choices: list[Sequence[str | None]] = [values or (None,) for values in asked]
        if not cpu.in_soc and any(other.in_soc for other in cpus):
            choices = []
        elif cpu.extended_isa or not any(other.extended_isa for other in cpus):
            choices.append(selection.isas or (None,))
        if cache == "on" or cpu.in_soc:
            combinations = itertools.product(*choices)
            systems += [System.named(cpu.name, cache, *options) for options in combinations]
    return list(dict.fromkeys(systems))


def _home(system: System, impl: Impl, rivals: Sequence[Impl], asked: Selection) -> System | None:
    """Return the system that runs it, if any. With no --isa, it may bring its own extensions."""
    if set(impl.extensions) <= set(system.extensions):
        return system
    is_only_kind = all(rival.extensions for rival in rivals if rival.function is impl.function)
    is_named = asked.impls or (is_only_kind and (asked.ciphers or asked.functions))
    is_wanted = is_named or asked.with_any_isa or impl.folder
    return replace(system, extensions=impl.extensions) if is_wanted and not asked.isas else None


def own_kernels(catalog: Catalog, selection: Selection, ciphers_only: bool = False) -> Selection:
    """Narrow a selection to what users' folders implement, if anything. Ours may still be named."""
    own = (impl for impl in catalog.impls if impl.folder and not impl.is_indirect)
    names = list(dict.fromkeys(impl.function.name for impl in own))
    ciphers = [name for name in names if name in catalog.ciphers]
    functions = [name for name in names if name not in ciphers and not ciphers_only]
    if not ciphers and not functions:
        return selection
    return replace(selection, ciphers=ciphers, functions=functions, added_only=not selection.impls)


def _function_names(catalog: Catalog, selection: Selection) -> list[str]:
    for name in selection.ciphers:
        if name in catalog.functions.keys() - catalog.ciphers:
            raise BadInput(f"{name} is not a block cipher; choose it with `--function {name}`.")
    if not selection.ciphers and not selection.functions:
        added = (impl.function.name for impl in catalog.impls if impl.folder)
        return list(dict.fromkeys([*catalog.ciphers, *added]))
    ciphers = selection.ciphers and _chosen("cipher", selection.ciphers, catalog.ciphers)
    others = selection.functions and _chosen("function", selection.functions, catalog.functions)
    return list(dict.fromkeys([*ciphers, *others]))


def named_functions(catalog: Catalog, selection: Selection) -> list[Function]:
    """Return the functions that the selection names, which may be none."""
    names = _function_names(catalog, selection) if selection.ciphers or selection.functions else []
    return [catalog.functions[name] for name in names]


def _operation_names(selection: Selection) -> list[str]:
    """Return what `--operation` names, and `--direction`, which is the same flag for ciphers."""
    directions = selection.directions and _chosen("direction", selection.directions, DIRECTIONS)
    others = selection.operations and _chosen(
        "operation", selection.operations, registry.operation_names()
    )
    return list(dict.fromkeys([*directions, *others]))


def _nothing_matches(impls: Sequence[Impl], asked: Sequence[str]) -> BadInput:
    offered = list(dict.fromkeys(name for impl in impls for name in impl.directions))
    if asked and offered and not set(asked) & set(offered):
        return BadInput(
            f"nothing selected offers {' or '.join(asked)}; choose from: {', '.join(offered)}."
        )
    return BadInput("nothing matches this selection; `fantosoc list` shows what exists.")


def select(catalog: Catalog, selection: Selection) -> list[Variant]:
    ciphers = _function_names(catalog, selection)
    candidates = [impl for impl in catalog.impls if impl.function.name in ciphers]
    candidates = [
        impl for impl in candidates if not impl.is_indirect or impl.name in selection.impls
    ]
    if selection.added_only:
        candidates = [impl for impl in candidates if impl.folder]
    for name in set(selection.impls) - {impl.name for impl in candidates}:
        owners = {impl.function.name for impl in catalog.impls if impl.name == name}
        if owners and not selection.functions and not owners & catalog.ciphers.keys():
            raise BadInput(
                f"{name} implements a function; add --function {' or '.join(sorted(owners))}."
            )
    names = _chosen("implementation", selection.impls, [impl.name for impl in candidates])
    caches = _chosen("cache setting", selection.caches, CACHE_SETTINGS)
    _check_shares([impl for impl in candidates if impl.name in names], selection)
    cpus = [CPUS[name] for name in _chosen("CPU", selection.cpus, CPUS)]
    modes = selection.modes and _chosen("mode", selection.modes, MODES)
    directions = _operation_names(selection)
    variants = [
        Variant(home, form, operation)
        for system in _systems(cpus, caches, selection)
        for cipher in ciphers
        for operation in catalog.functions[cipher].operations(
            modes, directions, selection.ad_lengths
        )
        for impl in candidates
        if impl.function.name == cipher and impl.name in names and system.cpu.name in impl.cpus
        if impl.offers(operation) and (home := _home(system, impl, candidates, selection))
        for form in _forms(impl, system.cpu, selection)
    ]
    if set(selection.rngs) == {"slow"} and not any(cpu.in_soc for cpu in cpus):
        raise BadInput("the host has no slow random source; use `--rng fast` or `--rng drbg`.")
    if "on" not in caches and not all(cpu.in_soc for cpu in cpus) and not variants:
        raise BadInput("the host's cache cannot be turned off; leave out `--cache off`.")
    are_few = selection.added_only or len(names) == 1
    for name in selection.impls or (names if are_few and not variants else ()):
        homes = {cpu for impl in candidates if impl.name == name for cpu in impl.cpus}
        if selection.cpus and not homes & set(selection.cpus):
            raise BadInput(
                f"{name} does not run on {' or '.join(selection.cpus)}; "
                f"use --cpu {' or '.join(cpu for cpu in CPUS if cpu in homes)}."
            )
    absent = set(selection.impls or ([] if variants else names)) - {v.impl.name for v in variants}
    for impl in (impl for impl in candidates if impl.name in absent and selection.isas):
        if not any(set(impl.extensions) <= set(rv32_options.parse(isa)) for isa in selection.isas):
            raise BadInput(f"{impl.name} needs --isa {rv32_options.name(impl.extensions)} or more.")
    if not variants:
        raise _nothing_matches([impl for impl in candidates if impl.name in names], directions)
    if any(selection.ad_lengths) and not any(variant.operation.settings() for variant in variants):
        raise BadInput("nothing selected takes associated data; leave out --ad-bytes.")
    return variants
