"""Turns the user's SELECT flags into the list of variants to run."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from fantosoc.cpus import CPUS
from fantosoc.catalog.cipher import DIRECTIONS
from fantosoc.catalog.cipher import MODES
from fantosoc.catalog.entries import NO_RNG
from fantosoc.catalog.entries import RNGS
from fantosoc.catalog.cipher import Cipher
from fantosoc.catalog.entries import Impl
from fantosoc.soc.unit import Unit
from fantosoc.catalog.entries import form_name
from fantosoc.catalog.entries import isa_of
from fantosoc.catalog.manifest import Catalog
from fantosoc.errors import BadInput, unknown_name

CACHE_SETTINGS = ("on", "off")


@dataclass(frozen=True)
class Selection:
    """What the user asked for. An empty field means all that apply."""

    cpus: Sequence[str] = ("vexriscv",)
    ciphers: Sequence[str] = ()
    impls: Sequence[str] = ()
    modes: Sequence[str] = ()
    directions: Sequence[str] = ()
    caches: Sequence[str] = ("on",)
    shares: Sequence[int] = ()  # if empty, each implementation's own
    rngs: Sequence[str] = ()  # likewise
    added_only: bool = False  # leaves out our own implementations


@dataclass(frozen=True)
class Variant:
    """One operation of one implementation on one target; it becomes one ELF."""

    cpu: str
    impl: Impl
    mode: str
    direction: str
    cache: str = "on"

    @property
    def cipher(self) -> Cipher:
        return self.impl.cipher

    def fields(self) -> dict[str, str | int]:
        """The selection, as result rows carry it."""
        return {
            "cpu": self.cpu,
            "cipher": self.cipher.name,
            "impl": self.impl.name,
            "mode": self.mode,
            "direction": self.direction,
            "cache": self.cache,
            "shares": self.impl.shares,
            "rng": self.impl.rng,
        }

    def firmware_fields(self) -> dict[str, str | int]:
        """The same for result lines, which come from one ELF on either Nios II core."""
        return self.fields() | {"cpu": isa_of(self.cpu)}

    def __str__(self) -> str:
        cache = "" if self.cache == "on" else ", cache off"
        operation = f"{self.mode} {self.direction}"
        impl = form_name(self.impl.name, self.impl.shares, self.impl.rng)
        return f"{self.cipher.name} {impl} {operation} on {self.cpu}{cache}"


def _chosen(what: str, names: Iterable[str], valid: Collection[str]) -> list[str]:
    for name in names:
        if name not in valid:
            raise unknown_name(what, name, valid)
    return list(dict.fromkeys(names or valid))


def select_units(catalog: Catalog, lists: Sequence[str] | None) -> tuple[Unit, ...]:
    """The units named in comma-separated `--units` values; all of them if there is no value."""
    names = [name.strip() for text in lists or () for name in text.split(",")]
    chosen = _chosen("unit", names, [*catalog.units, "none"])
    return tuple(unit for unit in catalog.units.values() if unit.name in chosen)


def _operations(cipher: Cipher, selection: Selection) -> list[tuple[str, str]]:
    modes = _chosen("mode", selection.modes, MODES)
    directions = _chosen("direction", selection.directions, DIRECTIONS)
    operations = [
        (mode, direction)
        for mode, direction in itertools.product(modes, directions)
        if mode in cipher.modes and direction in cipher.directions and mode != "ctr"
    ]
    # CTR decrypts by encrypting, so it is measured once.
    if "ctr" in modes and "ctr" in cipher.modes and ("encrypt" in directions or selection.modes):
        operations.append(("ctr", "encrypt"))
    return operations


def _forms(impl: Impl, cpu: str, selection: Selection) -> list[Impl]:
    """The implementation with each number of shares and generator asked for that it can take."""
    rngs = _chosen("generator", selection.rngs, RNGS) if selection.rngs else [impl.rng]
    return [
        replace(impl, shares=shares, rng=rng)
        for shares in dict.fromkeys(selection.shares or [impl.shares])
        for rng in ([NO_RNG] if impl.rng == NO_RNG else rngs)
        if shares in impl.share_range and (rng, cpu) != ("slow", "host")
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


def own_kernels(catalog: Catalog, selection: Selection) -> Selection:
    """Narrowed to what users' folders implement, if anything. Ours may still be named."""
    ciphers = list(dict.fromkeys(impl.cipher.name for impl in catalog.impls if impl.folder))
    if not ciphers:
        return selection
    return replace(selection, ciphers=ciphers, added_only=not selection.impls)


def select(catalog: Catalog, selection: Selection) -> list[Variant]:
    ciphers = _chosen("cipher", selection.ciphers, catalog.ciphers)
    candidates = [impl for impl in catalog.impls if impl.cipher.name in ciphers]
    if selection.added_only:
        candidates = [impl for impl in candidates if impl.folder]
    names = _chosen("implementation", selection.impls, [impl.name for impl in candidates])
    caches = _chosen("cache setting", selection.caches, CACHE_SETTINGS)
    _check_shares([impl for impl in candidates if impl.name in names], selection)
    variants = [
        Variant(cpu, form, mode, direction, cache)
        for cpu in _chosen("CPU", selection.cpus, CPUS)
        for cache in caches
        if cache == "on" or cpu != "host"
        for cipher in ciphers
        for mode, direction in _operations(catalog.ciphers[cipher], selection)
        for impl in candidates
        if impl.cipher.name == cipher and impl.name in names and cpu in impl.cpus
        for form in _forms(impl, cpu, selection)
    ]
    if set(selection.rngs) == {"slow"} and set(selection.cpus) == {"host"}:
        raise BadInput("the host has no slow random source; use `--rng fast` or `--rng drbg`.")
    if "on" not in caches and "host" in selection.cpus and not variants:
        raise BadInput("the host's cache cannot be turned off; leave out `--cache off`.")
    for name in selection.impls or (names if selection.added_only and not variants else ()):
        cpus = {cpu for impl in candidates if impl.name == name for cpu in impl.cpus}
        if selection.cpus and not cpus & set(selection.cpus):
            raise BadInput(
                f"{name} does not run on {' or '.join(selection.cpus)}; "
                f"use --cpu {' or '.join(cpu for cpu in CPUS if cpu in cpus)}."
            )
    if not variants:
        raise BadInput("nothing matches this selection; `fantosoc list` shows what exists.")
    return variants
