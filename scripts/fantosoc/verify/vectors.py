"""Reads a file of test vectors."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fantosoc.catalog.cipher import Cipher
from fantosoc.catalog.manifest import Catalog
from fantosoc.errors import BadInput, unknown_name
from fantosoc.support import files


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


class _CaseReader:
    def __init__(self, values: Any, where: str) -> None:
        if not isinstance(values, dict):
            raise BadInput(f"{where} must be an object, in braces")
        self._values, self._where = values, where

    def error(self, name: str, problem: str) -> BadInput:
        return BadInput(f"{self._where}, field {name!r}: {problem}")

    def _text(self, name: str, required: bool = True) -> str:
        value = self._values.get(name)
        if value is None and required:
            raise self.error(name, "it is missing")
        if not isinstance(value, str | None):
            raise self.error(name, "it must be text in quotes")
        return value or ""

    def choice(self, name: str, valid: list[str]) -> str:
        value = self._text(name).strip().lower()
        if value not in valid:
            raise self.error(name, str(unknown_name(name, value, valid)))
        return value

    def hex(self, name: str, size: int | None = None) -> bytes:
        try:
            value = files.parse_hex(self._text(name, required=size != 0))
        except ValueError as problem:
            raise self.error(name, f"it {problem}") from problem
        if size is not None and len(value) != size:
            raise self.error(name, f"it has {len(value)} bytes and must have {size}")
        return value


def _read_case(values: Any, number: int, file: str, catalog: Catalog) -> Case:
    reader = _CaseReader(values, f"{file}, case {number}")
    primitive = "primitive" in values
    kind, first, second = (
        ("primitive", "input", "output") if primitive else ("cipher", "plaintext", "ciphertext")
    )
    cipher = catalog.ciphers[reader.choice(kind, list(catalog.ciphers))]
    mode = "ecb" if primitive else reader.choice("mode", list(cipher.modes))
    key = reader.hex("key", cipher.key_bytes)
    plaintext = reader.hex(first)
    if mode != "ctr" and len(plaintext) % cipher.block_bytes:
        raise reader.error(
            first, f"it has {len(plaintext)} bytes; {mode} takes blocks of {cipher.block_bytes}"
        )
    return Case(
        number=number,
        cipher=cipher,
        mode=mode,
        key=key,
        tweak=reader.hex("tweak", cipher.tweak_bytes),
        iv=b"" if mode == "ecb" else reader.hex("iv", cipher.block_bytes),
        plaintext=plaintext,
        ciphertext=reader.hex(second, len(plaintext)),
    )


def read_vectors(path: str | Path, catalog: Catalog) -> list[Case]:
    name = files.display_name(path)
    try:
        document = json.loads(files.read_text(path))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{name} is not valid JSON: {error}") from error
    cases = document.get("cases") if isinstance(document, dict) else None
    if not isinstance(cases, list) or not cases:
        raise BadInput(f'{name} has no cases; it must look like {{"cases": [{{...}}, ...]}}')
    return [_read_case(values, number, name, catalog) for number, values in enumerate(cases, 1)]
