"""Reads `fantosoc.toml` manifests into a catalog."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fantosoc.catalog import unit_table
from fantosoc.catalog.cipher import DIRECTIONS, MODES, Cipher
from fantosoc.catalog.function import Function
from fantosoc.catalog.impl import (
    CONSTANT_TIME_CLAIMS,
    DESCRIPTION_SUFFIX,
    NO_RNG,
    RNGS,
    USUAL_BATCH_BLOCKS,
    Impl,
)
from fantosoc.cpus import CPUS, ISAS
from fantosoc.soc.unit import Unit, c_name
from fantosoc.support.resources import resource
from fantosoc.support.table import Table
from fantosoc.support.user_python import ModelReference

MANIFEST_NAME = "fantosoc.toml"
FORMAT = 1
MAX_SHARES = 10
_LONGEST_NAME = 40

_KEYS = {
    "unit": unit_table.KEYS,
    "cipher": "name summary block_bytes key_bytes tweak_bytes directions modes model baseline",
    "impl": "name summary cipher sources cpus units shares min_shares max_shares rng "
    "constant_time stack_bytes cflags cpu_features batch_blocks",
}


@dataclass
class Catalog:
    units: dict[str, Unit] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    impls: list[Impl] = field(default_factory=list)
    folders: tuple[Path, ...] = ()  # users' folders, whose entries follow ours

    @property
    def ciphers(self) -> dict[str, Cipher]:
        return {name: it for name, it in self.functions.items() if isinstance(it, Cipher)}

    def owner(self, folder: Path) -> Path | None:
        return folder if folder in self.folders else None


class Manifest:
    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        self._document = Table.read(path, [*_KEYS, "format"], newest_format=FORMAT)

    def tables(self, kind: str) -> list[Table]:
        return self._document.tables(kind, _KEYS[kind].split())


@functools.cache
def _index() -> Table:
    return Table.read(resource("sw/catalog.toml"), ["folders", "presets"])


@functools.cache
def builtin_catalog() -> Catalog:
    """Everything that the project itself describes."""
    return read_catalog(resource(folder) / MANIFEST_NAME for folder in _index().texts("folders"))


def read_catalog(manifests: Iterable[Path]) -> Catalog:
    return fill(Catalog(), [Manifest(path) for path in manifests])


def fill(catalog: Catalog, manifests: Sequence[Manifest]) -> Catalog:
    # Implementations come last, since they may name a unit or cipher from any manifest.
    for kind, add in (("unit", _add_unit), ("cipher", _add_cipher), ("impl", _add_impl)):
        for manifest in manifests:
            for table in manifest.tables(kind):
                add(catalog, table, manifest.folder)
    return catalog


def _new_name(table: Table, taken: Iterable[str]) -> str:
    name = table.get("name", str)
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
        raise table.error("`name` must be lower-case letters, digits, - and _, a letter first")
    if len(name) > _LONGEST_NAME:
        raise table.error(f"`name` is too long; the limit is {_LONGEST_NAME} characters")
    if c_name(name) in map(c_name, taken):
        raise table.error(f"the name {name!r} is taken; choose another")
    return name


def _files(table: Table, key: str, folder: Path) -> tuple[Path, ...]:
    paths = tuple(folder / name for name in table.texts(key))
    if not paths:
        raise table.error(f"`{key}` is empty; list at least one file")
    for path in paths:
        if not path.is_file():
            raise table.error(f"`{key}` names {path}, which does not exist")
        if path.suffix == ".h":
            raise table.error(f"`{key}` names {path}; leave out headers, which #include finds")
    return paths


def _model(table: Table, folder: Path) -> ModelReference:
    place, _, attribute = table.get("model", str).partition(":")
    if place.endswith(".py"):
        if not (folder / place).is_file():
            raise table.error(f"`model` names {folder / place}, which does not exist")
        return ModelReference.to_file(folder / place, attribute)
    if (folder / f"{place}.py").is_file():
        raise table.error(f'to name a file in `model`, give its suffix: "{place}.py"')
    if not all(part.isidentifier() for part in place.split(".")):
        raise table.error('`model` must name a file, as in "model.py:function", or a module')
    return ModelReference(place, attribute)


def _add_unit(catalog: Catalog, table: Table, folder: Path) -> None:
    name = _new_name(table, [*catalog.units, "none"])
    rtl, model = _files(table, "rtl", folder), _model(table, folder) if "model" in table else None
    others, added = catalog.units.values(), folder in catalog.folders
    catalog.units[name] = unit_table.read_unit(table, name, rtl, model, folder, others, added)


def _add_cipher(catalog: Catalog, table: Table, folder: Path) -> None:
    name = _new_name(table, catalog.functions)
    for key in ("directions", "modes"):
        if key in table and not table.texts(key):
            raise table.error(f"`{key}` is empty; list at least one, or leave it out")
    catalog.functions[name] = Cipher(
        name=name,
        summary=table.get("summary", str, ""),
        block_bytes=table.number("block_bytes", 1, 256),
        key_bytes=table.number("key_bytes", 0, 256),
        tweak_bytes=table.number("tweak_bytes", 0, 256, 0),
        directions=table.texts("directions", DIRECTIONS, DIRECTIONS),
        modes=table.texts("modes", MODES, MODES),
        model=_model(table, folder),
        baseline=table.get("baseline", str, ""),
    )


def _is_description(table: Table, sources: Sequence[Path], cipher: Cipher) -> bool:
    if not any(path.suffix == DESCRIPTION_SUFFIX for path in sources):
        return False
    if sources[1:]:
        raise table.error("a description must be the only file in `sources`")
    if "decrypt" in cipher.directions:
        raise table.error(
            f'generated code only runs forward; {cipher.name} needs `directions = ["encrypt"]`'
        )
    return True


def _flags(cflags: Table, isa: str, generated: bool) -> tuple[str, ...]:
    presets = _index().table("presets")
    if cflags.holds_text(isa):
        return presets.texts(cflags.choice(isa, _index().get("presets", dict)))
    return cflags.texts(isa, presets.texts("generated") if generated and CPUS[isa].in_soc else ())


def _add_impl(catalog: Catalog, table: Table, folder: Path) -> None:
    cipher = catalog.ciphers[table.choice("cipher", catalog.ciphers)]
    units = tuple(catalog.units[name] for name in table.texts("units", (), catalog.units))
    cflags = table.table("cflags", ISAS)
    isas = table.texts("cpus", [isa for isa in ISAS if CPUS[isa].in_soc or not units], ISAS)
    sources = _files(table, "sources", folder)
    generated = _is_description(table, sources, cipher)
    shares = table.number("shares", 1, MAX_SHARES, 2 if generated else 1)
    fewest = table.number("min_shares", 1, shares, 1 if generated else shares)
    most = table.number("max_shares", shares, MAX_SHARES, MAX_SHARES if generated else shares)
    rngs = RNGS if generated else (*RNGS, NO_RNG)
    catalog.impls.append(
        Impl(
            name=_new_name(table, (impl.name for impl in catalog.impls if impl.function is cipher)),
            summary=table.get("summary", str, ""),
            function=cipher,
            sources=sources,
            cpus=tuple(name for name, cpu in CPUS.items() if cpu.isa.name in isas),
            units=units,
            shares=shares,
            share_range=range(fewest, most + 1),
            rng=table.choice("rng", rngs, RNGS[0] if most > 1 or generated else NO_RNG),
            constant_time=table.choice("constant_time", CONSTANT_TIME_CLAIMS),
            folder=catalog.owner(folder),
            cpu_features=table.texts("cpu_features", ()),
            batch_blocks=table.number("batch_blocks", 1, 512, USUAL_BATCH_BLOCKS),
            stack_bytes=table.number("stack_bytes", 256, 65536, 4096),
            cflags={isa: _flags(cflags, isa, generated) for isa in ISAS},
        )
    )
