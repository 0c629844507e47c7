"""Reads a file of test vectors."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from fantosoc.catalog.cipher import Cipher
from fantosoc.catalog.manifest import Catalog
from fantosoc.errors import BadInput, unknown_name
from fantosoc.support import files
from fantosoc.support.table import Table


@dataclass(frozen=True)
class Case:
    number: int  # from 1
    cipher: Cipher
    mode: str
    key: bytes = field(repr=False)
    tweak: bytes
    iv: bytes
    plaintext: bytes
    ciphertext: bytes


def _read_case(values: object, number: int, file: str, catalog: Catalog) -> Case:
    case = Table(values, f"{file}, case {number}", label="field '{}': it")

    def choice(key: str, valid: Collection[str]) -> str:
        if (value := case.get(key, str).strip().lower()) not in valid:
            raise case.error(str(unknown_name(key, value, valid)))
        return value

    primitive = "primitive" in case
    kind, first, second = (
        ("primitive", "input", "output") if primitive else ("cipher", "plaintext", "ciphertext")
    )
    cipher = catalog.ciphers[choice(kind, catalog.ciphers)]
    mode = "ecb" if primitive else choice("mode", cipher.modes)
    key, plaintext, block = case.hex("key", cipher.key_bytes), case.hex(first), cipher.block_bytes
    if mode != "ctr" and len(plaintext) % block:
        raise case.problem(first, f"has {len(plaintext)} bytes; {mode} takes blocks of {block}")
    tweak, iv = (
        case.hex("tweak", cipher.tweak_bytes),
        b"" if mode == "ecb" else case.hex("iv", block),
    )
    return Case(number, cipher, mode, key, tweak, iv, plaintext, case.hex(second, len(plaintext)))


def read_vectors(path: str | Path, catalog: Catalog) -> list[Case]:
    name = files.display_name(path)
    if not (cases := Table.of_json(files.read_text(path), name).get("cases", list, [])):
        raise BadInput(f'{name} has no cases; it must look like {{"cases": [{{...}}, ...]}}')
    return [_read_case(values, number, name, catalog) for number, values in enumerate(cases, 1)]
