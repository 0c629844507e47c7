"""Wycheproof's JSON files."""

from collections.abc import Iterator
from typing import NamedTuple

from fantosoc.catalog.aead import Aead
from fantosoc.catalog.cipher import Cipher
from fantosoc.catalog.function import Function
from fantosoc.catalog.kem import Kem
from fantosoc.errors import BadInput
from fantosoc.support.table import Table
from fantosoc.vectors.fields import Fields

_KINDS: dict[str, type[Function]] = {"AeadTest": Aead, "IndCpaTest": Cipher, "MLKEM": Kem}
_SIZES_IN_BITS = {"keySize": ["key"], "ivSize": ["iv", "nonce"], "tagSize": ["tag"]}
_RESULTS = ("valid", "invalid", "acceptable")


class Test(NamedTuple):
    number: int
    fields: Fields
    kind: type[Function]
    is_optional: bool  # an implementation may take it or refuse it


def _kind(group: Table, name: str) -> type[Function]:
    found = group.get("type", str)
    if kinds := [kind for start, kind in _KINDS.items() if found.startswith(start)]:
        return kinds[0]
    raise BadInput(
        f"{name} holds tests of the type {found[:40]!r}; those that can be read are AeadTest, "
        "IndCpaTest and ML-KEM's."
    )


def mode(document: Table) -> str:
    words = document.get("algorithm", str, "").lower().split("-")
    return next((word for word in words[1:] if word in ("ecb", "cbc", "ctr", "xts")), "")


def tests(document: Table, name: str) -> Iterator[Test]:
    is_padded, count = "PKCS" in document.get("algorithm", str, "").upper(), 0
    for index, values in enumerate(document.get("testGroups", list), 1):
        group = Table(values, f"{name}, group {index}")
        kind = _kind(group, name)
        sizes = {key: group.get(key, int) // 8 for key in _SIZES_IN_BITS if key in group}
        for test in group.get("tests", list):
            count += 1
            number = Table(test, f"{name}, test {count}").get("tcId", int, count)
            fields = Fields(test, f"{name}, tcId {number}")
            result = fields.choice("result", _RESULTS)
            fields.declared = {
                it: size for key, size in sizes.items() for it in _SIZES_IN_BITS[key]
            }
            fields.is_invalid, fields.is_padded = result == "invalid", is_padded
            yield Test(number, fields, kind, result == "acceptable")
    if not count:
        raise BadInput(f"{name} has no cases.")
