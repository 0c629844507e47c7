"""Reads `fantosoc.toml` manifests into a catalog."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fantosoc.catalog.component_entry import read_component
from fantosoc.catalog.function_entry import read_cipher, read_function
from fantosoc.catalog.impl import Impl
from fantosoc.catalog.impl_entry import read_impl
from fantosoc.catalog.schema import FORMAT, MAX_NAME_LENGTH, ImplEntry, Index, Manifest, NamedEntry
from fantosoc.catalog.unit_entry import read_unit
from fantosoc.functions.block_cipher import Cipher, ciphers_among
from fantosoc.functions.function import Function
from fantosoc.soc.components import Component
from fantosoc.support.resources import resource
from fantosoc.units.unit import Unit, c_name

MANIFEST_NAME = "fantosoc.toml"


@dataclass
class Catalog:
    units: dict[str, Unit] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    impls: list[Impl] = field(default_factory=list)
    components: list[Component] = field(default_factory=list)
    folders: tuple[Path, ...] = ()  # users' folders, whose entries follow ours

    @property
    def ciphers(self) -> dict[str, Cipher]:
        return {cipher.name: cipher for cipher in ciphers_among(self.functions.values())}

    def impls_of(self, function: Function) -> list[Impl]:
        return [impl for impl in self.impls if impl.function is function]


def read_manifest(path: Path) -> Manifest:
    return Manifest.read(path, FORMAT)


@functools.cache
def _index() -> Index:
    return Index.read(resource("sw/catalog.toml"))


@functools.cache
def builtin_catalog() -> Catalog:
    """Return everything that the project itself describes."""
    return read_catalog(resource(folder) / MANIFEST_NAME for folder in _index().folders)


def read_catalog(paths: Iterable[Path]) -> Catalog:
    return fill(Catalog(), list(map(read_manifest, paths)))


def _new_name(entry: NamedEntry, taken: Iterable[str]) -> str:
    if len(entry.name) > MAX_NAME_LENGTH:
        raise entry.error(f"`name` is too long; the limit is {MAX_NAME_LENGTH} characters")
    if c_name(entry.name) in map(c_name, taken):
        raise entry.error(f"the name {entry.name!r} is taken; choose another")
    return entry.name


def _function_of(catalog: Catalog, entry: ImplEntry) -> Function:
    if entry.function is not None:
        if entry.cipher is not None:
            raise entry.error("give a `cipher` or a `function`, not both")
        return catalog.functions[entry.check_choice("function", entry.function, catalog.functions)]
    if (name := entry.cipher) is None:
        raise entry.error("`cipher` is missing; add it, or `function`, as text in quotes")
    if name in catalog.functions.keys() - catalog.ciphers:
        raise entry.error(f'{name} is a [[function]]; write `function = "{name}"`')
    return catalog.ciphers[entry.check_choice("cipher", name, catalog.ciphers)]


def fill(catalog: Catalog, manifests: Sequence[Manifest]) -> Catalog:
    """Implementations come last, since they may name a unit or function from any manifest."""
    impls = [entry for manifest in manifests for entry in manifest.impl]
    for unit in (entry for manifest in manifests for entry in manifest.unit):
        name = _new_name(unit, [*catalog.units, "none"])
        catalog.units[name] = read_unit(
            unit, catalog.units.values(), unit.folder in catalog.folders
        )
    for component in (entry for manifest in manifests for entry in manifest.component):
        catalog.components.append(read_component(component, catalog.components))
    for cipher in (entry for manifest in manifests for entry in manifest.cipher):
        name = _new_name(cipher, catalog.functions)
        catalog.functions[name] = read_cipher(cipher)
    for entry in (entry for manifest in manifests for entry in manifest.function):
        name = _new_name(entry, catalog.functions)
        first_impl = next((impl for impl in impls if impl.function == name), None)
        catalog.functions[name] = read_function(entry, first_impl)
    for impl in impls:
        function, added = _function_of(catalog, impl), impl.folder in catalog.folders
        _new_name(impl, (other.name for other in catalog.impls_of(function)))
        catalog.impls.append(read_impl(impl, function, catalog.units, _index().presets, added))
    return catalog
