"""Turns the keywords of the Python functions into a selection."""

import numbers
import secrets
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from fantosoc.catalog.manifest import Catalog
from fantosoc.catalog.selection import Selection, own_kernels
from fantosoc.cores import DEFAULT_CPU
from fantosoc.errors import BadInput, unknown_name

MAX_AD_BYTES = 65_536

Names = str | Iterable[str] | None
Sizes = int | str | Iterable[int | str] | None
Paths = str | Path | Iterable[str | Path] | None


class Select(TypedDict, total=False):
    """Names the SELECT flags as keywords. Each takes one value or several."""

    cpu: Names
    cipher: Names
    function: Names
    impl: Names
    mode: Names
    direction: Names
    operation: Names
    ad_bytes: int | Iterable[int] | None
    cache: Names
    icache: Sizes
    dcache: Sizes
    memory: Names
    ram: Sizes
    isa: Names
    shares: int | Iterable[int] | None
    rng: Names


def several(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def count(name: str, value: Any, least: int = 1) -> int:
    """Return the value, once it is known to be a whole number. NumPy's integers count as such."""
    if not isinstance(value, numbers.Integral) or int(value) < least:
        kind = "a positive whole number" if least else "0 or a positive whole number"
        raise BadInput(f"{name} must be {kind}, not {value!r}.")
    return int(value)


def selection(
    catalog: Catalog,
    select: Mapping[str, Any],
    cpus: Sequence[str] = (DEFAULT_CPU,),
    ciphers: Sequence[str] = ("fantomas",),
    caches: Sequence[str] = ("on",),
    ciphers_only: bool = False,
) -> Selection:
    """Check the keywords, and fill in the caller's default `cpus`, `ciphers` and `caches`."""
    for keyword in select:
        if keyword not in Select.__annotations__:
            raise unknown_name("keyword", keyword, Select.__annotations__)

    def names(keyword: str) -> list[str]:
        return [str(name) for name in several(select.get(keyword))]

    if ciphers_only and (names("function") or names("operation")):
        raise BadInput("this command takes only block ciphers; use --cipher and --mode.")
    ad_lengths = [count("ad_bytes", number, 0) for number in several(select.get("ad_bytes"))]
    if max(ad_lengths, default=0) > MAX_AD_BYTES:
        raise BadInput(f"--ad-bytes is too large; give at most {MAX_AD_BYTES}.")
    asked = Selection(
        cpus=names("cpu") or cpus,
        ciphers=names("cipher") or (() if names("function") else ciphers),
        functions=names("function"),
        operations=names("operation"),
        ad_lengths=ad_lengths or (0,),
        impls=names("impl"),
        modes=names("mode"),
        directions=names("direction"),
        caches=names("cache") or caches,
        icaches=names("icache"),
        dcaches=names("dcache"),
        memories=names("memory"),
        rams=names("ram"),
        isas=names("isa"),
        shares=[count("shares", number) for number in several(select.get("shares"))],
        rngs=names("rng"),
    )
    is_named = names("cipher") or names("function")
    return asked if is_named else own_kernels(catalog, asked, ciphers_only)


def random_unless_given(seed: int | None) -> int:
    return secrets.randbits(32) if seed is None else seed
