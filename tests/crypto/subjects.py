"""What runs on the host: the catalog's implementations, and toys with other shapes."""

import itertools

import pytest

from crypto.host import C_FOLDER, FUNCTIONS, Subject
from fantosoc.catalog.impl import Impl
from fantosoc.catalog.manifest import builtin_catalog
from fantosoc.functions.block_cipher import Cipher

UNITS_WITH_TWINS = {"parity", "lbox", "round"}
TOY_KEY_BYTES = 5


def _runs_on_host(impl: Impl) -> bool:
    all_c = all(source.suffix == ".c" for source in impl.sources)
    has_twins = {unit.name for unit in impl.units} <= UNITS_WITH_TWINS
    return ("host" in impl.cpus and not impl.is_generated) or (
        all_c and has_twins and not impl.extensions
    )


def _toy_encrypt(key: bytes, block: bytes) -> bytes:
    terms = map(sum, zip(block, itertools.cycle(key)))
    return bytes(total % 256 for total in itertools.accumulate(terms))


def _toy_decrypt(key: bytes, block: bytes) -> bytes:
    columns = zip(block, b"\0" + block, itertools.cycle(key))
    return bytes((total - previous - byte) % 256 for total, previous, byte in columns)


def toy(block_bytes: int, *options: str) -> Subject:
    symbol = f"toy{block_bytes}"
    defines = (f"IMPL_NAME={symbol}", f"BLOCK_BYTES={block_bytes}", *options)
    functions = tuple(
        function
        for (mode, direction), function in FUNCTIONS.items()
        if (mode == "ecb" or "ECB_ONLY" not in options)
        and (direction == "encrypt" or "FORWARD_ONLY" not in options)
    )
    return Subject(
        symbol,
        (C_FOLDER / "toy.c",),
        tuple(f"-D{define}" for define in defines),
        block_bytes,
        TOY_KEY_BYTES,
        functions,
        _toy_encrypt,
        _toy_decrypt,
    )


def needs_features(impl: Impl) -> pytest.MarkDecorator:
    missing = impl.lacking_features
    return pytest.mark.skipif(bool(missing), reason=f"this CPU lacks {' and '.join(missing)}")


_ALL = [
    impl
    for impl in builtin_catalog().impls
    if isinstance(impl.function, Cipher) and _runs_on_host(impl)
]
_ON_HOST = [impl for impl in _ALL if not impl.lacking_features]
IMPLEMENTATIONS = [Subject.of(impl) for impl in _ON_HOST]
PORTABLE = [Subject.of(impl) for impl in _ALL if impl.cpus != ("host",)]
SKIPPED = [
    pytest.param(None, id=impl.symbol, marks=needs_features(impl))
    for impl in _ALL
    if impl.lacking_features
]
MASKED = [impl for impl in _ON_HOST if impl.masking]

# Fantomas brings its own inner loops, so only these reach the generic ones.
TOYS = [
    toy(4, "FORWARD_ONLY"),
    toy(8, "BATCH_BLOCKS=32"),
    toy(48, "BATCH_BLOCKS=3"),
    toy(7, "ECB_ONLY", "FORWARD_ONLY"),
]
