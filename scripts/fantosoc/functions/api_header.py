"""Reads the sizes and the names in an implementation's `api.h`, and its prototypes."""

import ast
import functools
import itertools
import operator
import os
import re
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fantosoc.cores.host import HOST
from fantosoc.errors import BadInput
from fantosoc.support import files, process, tools
from fantosoc.support.resources import resource

MAX_SIZE = 1 << 24
_MARK = "@fantosoc"
_OPERATORS: Mapping[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.LShift: lambda value, count: value << min(count, 64),
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
}


def supercop_flags() -> list[str]:
    """Return what SUPERCOP's build gives to every source. A user's headers come first."""
    namespaces = ("CRYPTO_NAMESPACE", "CRYPTO_SHARED_NAMESPACE")
    return [f"-I{resource('sw/supercop')}", *(f"-D{macro}(name)=name" for macro in namespaces)]


def _value(node: ast.expr) -> int:
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value
    if isinstance(node, ast.BinOp):
        return _OPERATORS[type(node.op)](_value(node.left), _value(node.right))
    raise ValueError


def evaluate(expression: str) -> int | None:
    """Return the value of C's integer arithmetic; None if it is anything else."""
    text = re.sub(r"\(\s*(?:(?:unsigned|long|int|size_t|u?int\d+_t)\s*)+\)", "", expression)
    text = re.sub(r"\b(0[xX][0-9a-fA-F]+|\d+)[uUlL]+\b", r"\1", text)
    try:
        return _value(ast.parse(re.sub(r"\b0(?=\d)", "0o", text).strip(), mode="eval").body)
    except (SyntaxError, ValueError, KeyError, ZeroDivisionError, RecursionError):
        return None


class Prototype(NamedTuple):
    name: str  # as the API has it
    symbol: str
    are_narrow: tuple[bool, ...] = ()  # for each parameter, unless it has 64 bits on every target


def _is_narrow(parameter: str, text: str) -> bool:
    """Judge a parameter of this preprocessed C by its type, through any `typedef`."""
    if re.search(r"long\s+(unsigned\s+)?long|int64", parameter):
        return False
    for name in set(re.findall(r"\w+", parameter)) - {"size_t"}:
        if alias := re.search(rf"\btypedef\s([\w\s]+)\s{name}\s*;", text):
            return _is_narrow(alias[1], text[: alias.start()])
    return True


@dataclass(frozen=True)
class ApiHeader:
    path: Path | None  # None if the manifest gives every size
    given_sizes: tuple[tuple[str, int | None], ...]  # by their macros, without the CRYPTO_
    symbol_names: tuple[str, ...]  # the interface's functions
    sources: tuple[Path, ...]
    flags: tuple[str, ...]  # the implementation's -I and -D
    prefix: str  # as in PQCLEAN_MLKEM512_CLEAN_CRYPTO_BYTES; if empty, it is found

    def __str__(self) -> str:
        return str(self.path or "`sizes`")

    def _preprocessed(self, text: str, *flags: str) -> str:
        with tempfile.TemporaryDirectory() as folder:
            (source := Path(folder, "sizes.c")).write_bytes(files.encode_text(text))
            command = [tools.require(HOST.isa.compiler), "-E", "-P", "-w", *flags, *self.flags]
            command += [*supercop_flags(), "-include", str(self.path or os.devnull), str(source)]
            return process.run_or_raise(command, None, BadInput, f"{self} cannot be read")

    def _prefix_of(self, macro: str) -> str:
        defined = self._preprocessed("", "-dM")
        found = re.findall(rf"^#define (\w*){macro} ", defined, re.MULTILINE)
        if not found or "" in found:
            return ""
        if len(found) > 1:
            raise BadInput(
                f"{self.path} defines {macro} with several prefixes; set `prefix` in the [[impl]] "
                f"to one of: {', '.join(sorted(found))}."
            )
        return str(found[0])

    @functools.cached_property
    def _expansions(self) -> tuple[str, dict[str, str]]:
        """Return the prefix, and what each name stands for."""
        prefix = self.prefix or self._prefix_of(f"CRYPTO_{self.given_sizes[0][0]}")
        names = [f"{start}CRYPTO_{size}" for size, _ in self.given_sizes for start in (prefix, "")]
        names += [prefix + symbol for symbol in self.symbol_names]
        text = self._preprocessed("".join(f"{_MARK} {name}\n" for name in names))
        return prefix, dict(zip(names, text.split(_MARK)[1:], strict=True))

    def _size(self, name: str) -> int:
        prefix, expansions = self._expansions
        for start in (prefix, ""):
            value = evaluate(expansions[f"{start}CRYPTO_{name}"])
            if value is not None and 0 <= value <= MAX_SIZE:
                return value
        raise BadInput(
            f"{self.path} does not define {prefix}CRYPTO_{name} as a number of bytes. If another "
            'header does, name it in the [[impl]], as in `header = "ref/kem.h"`; or give '
            f"it there, as in `sizes = {{ {name} = 32 }}`."
        )

    @functools.cached_property
    def sizes(self) -> Mapping[str, int]:
        return {name: self._size(name) if size is None else size for name, size in self.given_sizes}

    def symbol(self, name: str) -> str:
        """Return what the linker calls one of the interface's functions."""
        prefix, expansions = self._expansions
        return expansions.get(prefix + name, prefix + name).strip()

    @functools.cached_property
    def _texts(self) -> list[str]:
        """Return each C file after the preprocessor, and then the header."""
        texts = []
        beside = [f"-iquote{self.path.parent}"] if self.path else []
        for source in (source for source in self.sources if source.suffix == ".c"):
            try:
                texts.append(self._preprocessed("", *beside, "-include", str(source)))
            except BadInput:  # it may need the headers of a soft CPU
                texts.append(files.decode_text(source.read_bytes()))
        return [*texts, self._preprocessed("")]

    def prototype(self, api: str, *names: str) -> Prototype:
        """Return the first of these functions that is defined, or else declared, or else the first.

        A library may leave the API's name out of a prefixed one, or add `_ctx` for a context.
        """
        prefix, spellings = self._expansions[0], dict[str, str]()
        for name in names:
            spellings |= {self.symbol(name): name, f"{prefix}{name}_ctx": name}
            if prefix:
                spellings[prefix + name.removeprefix(f"{api}_").removeprefix("crypto_")] = name
        for end, symbol, text in itertools.product("{;", spellings, self._texts):
            pattern = rf"\bint\s+{re.escape(symbol)}\s*\(([^;{{]*)\)\s*[{end}]"
            if symbol in text and (found := re.search(pattern, text)):
                narrow = (_is_narrow(parameter, text) for parameter in found[1].split(","))
                return Prototype(spellings[symbol], symbol, tuple(narrow))
        return Prototype(names[0], self.symbol(names[0]))
