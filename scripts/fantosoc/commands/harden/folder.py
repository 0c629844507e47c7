"""Writes hardened assembly, with a manifest that leans on the user's own folders."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fantosoc.catalog.impl import Impl, SourceRange
from fantosoc.catalog.manifest import MANIFEST_NAME
from fantosoc.catalog.variant import Variant
from fantosoc.support import files, folders


def operations_of(variants: Sequence[Variant]) -> dict[str, Any]:
    """Return the fields of an `Impl` that offers only the operations that were tested."""
    return {
        "directions": tuple(dict.fromkeys(variant.operation.name for variant in variants)),
        "modes": tuple(dict.fromkeys(v.operation.mode for v in variants if v.operation.mode)),
    }


def _keys(values: dict[str, object]) -> list[str]:
    wanted = {key: value for key, value in values.items() if value or value is False}
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in wanted.items()]


def _entry(home: Path, impl: Impl, cpu: str, sources: Iterable[str]) -> list[str]:
    def near(path: str | Path) -> str:
        return os.path.relpath(path, home.resolve())

    def lines(ranges: Iterable[SourceRange]) -> list[str]:
        return [f"{near(file)}:{span[0]}-{span[-1]}" for file, span in ranges]

    values: dict[str, object] = {
        "name": impl.name,
        impl.function.table: impl.function.name,
        "sources": list(sources),
        "cpus": [cpu],
        "units": [unit.name for unit in impl.units],
        "isa": impl.extensions and "_".join(["rv32im", *impl.extensions]),
        "order": impl.max_order,
        "header": impl.header and impl.header.path and near(impl.header.path),
        "include_dirs": [near(flag[2:]) for flag in impl.source_flags if flag.startswith("-I")],
        "defines": [flag[2:] for flag in impl.source_flags if flag.startswith("-D")],
        "declassify": lines(impl.declassify),
        "assume_unreachable": lines(impl.assume_unreachable),
    }
    same = """directions modes prefix constant_time shares rng key_shared window secret_globals
        batch_blocks stack_bytes heap_bytes"""
    values |= {key: getattr(impl, key) for key in same.split()}
    values |= dict.fromkeys(impl.function.inapplicable_keys)
    sizes = impl.header.given_sizes if impl.header else ()
    return ["", "[[impl]]", *_keys(values | {f"sizes.{name}": size for name, size in sizes})]


def write(
    home: Path, used: Sequence[Path], hardened: Iterable[tuple[str, Impl, str, dict[str, str]]]
) -> None:
    """Take the new name, the implementation, the CPU and the files of each."""
    manifest = ["# Written by `fantosoc harden`. After a change to the source, run that again."]
    manifest += _keys({"uses": [os.path.relpath(folder, home.resolve()) for folder in used]})
    contents: dict[str, str] = {}
    for name, old, cpu, texts in hardened:
        impl = replace(old, name=name)
        own = {
            f"{impl.symbol}/{file}": re.sub(rf"\b{old.symbol}_", f"{impl.symbol}_", text)
            for file, text in texts.items()
        }
        manifest += _entry(home, impl, cpu, own)
        contents |= own
    contents[MANIFEST_NAME] = "\n".join([*manifest, ""])
    folders.write_new(home, {name: files.encode_text(text) for name, text in contents.items()})
