"""Lists every API. A new one is a module of this package, and a line in `APIS`."""

import re
from collections.abc import Iterable

from fantosoc.functions import aead, block_cipher, hash, kem, plain, sign
from fantosoc.functions.function import Function
from fantosoc.functions.known_answers import Fields

Api = type[Function]

# By their names in a manifest. A file of known answers is for the first that recognises it.
APIS: dict[str, Api] = {
    "crypto_sign": sign.Signature,
    "crypto_kem": kem.Kem,
    "crypto_hash": hash.Hash,
    "crypto_aead": aead.Aead,
}


def all_apis() -> list[Api]:
    return [*APIS.values(), block_cipher.Cipher, plain.PlainFunction]


def operation_names() -> list[str]:
    apis: list[Api] = [*(APIS[name] for name in sorted(APIS)), plain.PlainFunction]
    return list(dict.fromkeys(name for api in apis for name in api.operation_names))


def field_spellings() -> dict[str, tuple[str, ...]]:
    """Return what files of known answers call each field, of any API."""
    found: dict[str, tuple[str, ...]] = {}
    for api in all_apis():
        for field, spellings in api.field_spellings.items():
            found[field] = tuple(dict.fromkeys([*found.get(field, ()), *spellings]))
    return found


def api_of_fields(fields: Fields) -> Api:
    return next((api for api in all_apis() if api.recognises(fields)), plain.PlainFunction)


def api_of_published_tests(name: str) -> Api | None:
    """Return the API for an algorithm as ACVP names it, or a type of test as Wycheproof does."""
    listed = (api for api in all_apis() if api.published_tests)
    return next((api for api in listed if re.search(api.published_tests, name.upper())), None)


def having_api(functions: Iterable[Function], api: Api, plain_too: bool = False) -> list[Function]:
    apis = (api, plain.PlainFunction) if plain_too else (api,)
    return [function for function in functions if isinstance(function, apis)]
