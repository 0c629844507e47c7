"""Tells the formats apart by their content, and finds the function that a file is for."""

import functools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from fantosoc.catalog.aead import Aead
from fantosoc.catalog.c_function import CFunction
from fantosoc.catalog.cipher import MODES, Cipher
from fantosoc.catalog.function import Function
from fantosoc.catalog.hash import Hash
from fantosoc.catalog.kem import Kem
from fantosoc.catalog.manifest import Catalog
from fantosoc.catalog.plain_function import PlainFunction
from fantosoc.errors import BadInput, unknown_name
from fantosoc.support import files
from fantosoc.support.table import Table
from fantosoc.vectors import fields as rules
from fantosoc.vectors import response_file, wycheproof
from fantosoc.vectors.case import Case, Check, Unfit
from fantosoc.vectors.fields import Fields

_KIND_NAMES: dict[type, str] = {Cipher: "a block cipher", Aead: "an AEAD", Hash: "a hash"}
_KIND_NAMES |= {Kem: "a KEM", PlainFunction: "a plain function"}


def _lists(function: Function, path: str | Path) -> bool:
    listed = function.vectors if isinstance(function, CFunction) else ()
    return Path(path).resolve() in (each.resolve() for each in listed)


@dataclass(frozen=True)
class _Reader:
    path: str | Path
    catalog: Catalog
    named: Sequence[Function]
    modes: Sequence[str]

    @property
    def name(self) -> str:
        return files.display_name(self.path)

    def functions(self, kind: type[Function], plain_too: bool = False) -> Sequence[Function]:
        """Those that are named; or whose manifest lists the file; or the only one that can be."""
        kinds = (kind, PlainFunction) if plain_too else (kind,)
        if self.named:
            if fitting := [function for function in self.named if isinstance(function, kinds)]:
                return fitting
            raise BadInput(
                f"{self.name} is for {_KIND_NAMES[kind]}, which {self.named[0].name} is not."
            )
        known = list(self.catalog.functions.values())
        if listing := [it for it in known if isinstance(it, kinds) and _lists(it, self.path)]:
            return listing
        fitting = [function for function in known if isinstance(function, kind)]
        added = [impl.function for impl in self.catalog.impls if impl.folder]
        fitting = [function for function in fitting if function in added] or fitting
        if len(fitting) == 1:
            return fitting
        flag = "--cipher" if kind is Cipher else "--function"
        names = ", ".join(function.name for function in fitting)
        advice = f"give {flag} one of: {names}" if fitting else "add your folder with --with"
        raise BadInput(f"{self.name} is for {_KIND_NAMES[kind]}, and does not say which; {advice}.")

    def mode(self, function: Function, stated: str, has_iv: bool) -> str:
        if not isinstance(function, Cipher):
            return ""
        if stated and stated not in MODES:
            raise BadInput(f"{self.name} is for {stated.upper()}; the modes are ECB, CBC and CTR.")
        possible = [mode for mode in MODES if (mode != "ecb") == has_iv]
        chosen = [mode for mode in self.modes if mode in possible]
        found = chosen if len(chosen) == 1 and not stated else [stated] if stated else possible
        if len(found) > 1:
            raise BadInput(f"{self.name} does not name its mode; give --mode cbc or --mode ctr.")
        if found[0] not in function.modes:
            raise BadInput(f"{self.name} is for {found[0]}, which {function.name} lacks.")
        return found[0]

    def published(self, text: str) -> list[Case]:
        cases, stated = response_file.parse(text, self.name, Path(self.path).name)
        # By the most, so that a damaged case does not decide.
        kinds = [fields.kind() for fields in cases]
        found = []
        for function in self.functions(max(kinds, key=kinds.count), plain_too=True):
            mode = self.mode(function, stated, any("iv" in fields for fields in cases))
            evenly = not isinstance(function, Aead) or _grow_evenly(cases, function)
            for number, fields in enumerate(cases, 1):
                checks = functools.partial(_checks, fields, function, mode, evenly)
                found.append(_case(number, fields, function, mode, checks))
        return found

    def wycheproof(self, document: Table) -> list[Case]:
        found, functions = [], functools.cache(self.functions)
        for number, fields, kind, is_optional in wycheproof.tests(document, self.name):
            for function in functions(kind):
                mode = self.mode(function, wycheproof.mode(document), "iv" in fields)
                checks = functools.partial(_checks, fields, function, mode)
                if isinstance(function, Kem):
                    checks = functools.partial(rules.ml_kem_checks, fields, function)
                if is_optional:
                    found.append(Case(number, function, mode, unfit="either result is allowed"))
                else:
                    found.append(_case(number, fields, function, mode, checks))
        return found

    def own_case(self, number: int, values: object) -> Case:
        fields = Fields(values, f"{self.name}, case {number}")

        def choice(key: str, valid: Collection[str]) -> str:
            if (value := fields.get(key, str).strip().lower()) not in valid:
                raise fields.error(str(unknown_name(key, value, valid)))
            return str(value)

        key = next((it for it in ("primitive", "cipher", "function") if it in fields), "")
        implied = self.named or [
            each for each in self.catalog.functions.values() if _lists(each, self.path)
        ]
        function: Function
        if not key and len(implied) == 1:
            function = implied[0]
        elif key == "function":
            function = self.catalog.functions[choice(key, self.catalog.functions)]
        else:
            function = self.catalog.ciphers[choice(key or "cipher", self.catalog.ciphers)]
        mode = ""
        if isinstance(function, Cipher):
            mode = "ecb" if key == "primitive" else choice("mode", function.modes)
        fields.is_invalid = isinstance(function, Aead) and not fields.get("valid", bool, True)
        checks = functools.partial(_checks, fields, function, mode)
        return _case(number, fields, function, mode, checks)


def _grow_evenly(cases: Sequence[Fields], function: Aead) -> bool:
    """Unless the function pads, a ciphertext of another length is damage."""
    whole = [it for it in cases if "plaintext" in it and "ciphertext" in it and "tag" not in it]
    return 2 * sum(rules.growth(it) == function.size("ABYTES") for it in whole) >= len(whole)


def _checks(fields: Fields, function: Function, mode: str, evenly: bool = True) -> list[Check]:
    match function:
        case Cipher():
            return rules.cipher_checks(fields, function, mode)
        case Aead():
            return rules.aead_checks(fields, function, evenly)
        case Hash():
            return rules.hash_checks(fields, function)
        case Kem():
            return rules.kem_checks(fields, function)
    assert isinstance(function, PlainFunction)
    return rules.plain_checks(fields, function)


def _case(
    number: int, fields: Fields, function: Function, mode: str, checks: Callable[[], list[Check]]
) -> Case:
    try:
        return Case(number, function, mode, checks(), fields.line)
    except Unfit as reason:
        return Case(number, function, mode, line=fields.line, unfit=str(reason))


def read_vectors(
    path: str | Path, catalog: Catalog, named: Sequence[Function] = (), modes: Sequence[str] = ()
) -> list[Case]:
    """`named` and `modes` are the user's choices, for a file that does not name its own."""
    reader, text = _Reader(path, catalog, named, modes), files.read_text(path)
    if not text.strip():
        raise BadInput(f"{reader.name} is empty.")
    is_section = text.lstrip().startswith("[") and text.lstrip()[1:].lstrip()[:1].isalpha()
    if is_section or not text.lstrip().startswith(("{", "[")):
        return reader.published(text)
    if '"testGroups"' in text:
        return reader.wycheproof(Table.of_json(text, reader.name))
    cases = Table.cases_of_json(text, reader.name)
    return [reader.own_case(number, values) for number, values in enumerate(cases, 1)]
