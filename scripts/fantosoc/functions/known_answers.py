"""Holds a known answer's fields, whatever its file's format, and the checks that they make."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fantosoc.errors import BadInput
from fantosoc.functions.call import Values
from fantosoc.functions.oracle import Oracle
from fantosoc.support.json_object import JsonObject

WRONG_SIZE = "an input of a wrong size, which the C interface cannot be given"
LazyOracle = Callable[[], Oracle]  # most checks need none


@dataclass(frozen=True, repr=False)  # no repr, which keeps keys out of logs
class Check:
    direction: str  # the name of an operation
    inputs: Callable[[LazyOracle], Values]  # a KEM's depend on how it draws its coins
    is_right: Callable[[Values], bool]  # of the outputs
    is_invalid: bool = False  # the call must refuse its input


def expecting(direction: str, inputs: Values, wanted: Values, is_invalid: bool = False) -> Check:
    return Check(direction, lambda oracle: inputs, holding(wanted), is_invalid)


def holding(wanted: Values) -> Callable[[Values], bool]:
    """Return a test of the outputs. A file need not give every one."""
    return lambda outputs: all(outputs.get(name) == value for name, value in wanted.items())


class Unfit(Exception):
    """The case is sound, but not for this function: it has another size of key, for example."""


class Fields(JsonObject):
    """Names match in any case, and a message gives the file's own spelling and line."""

    def __init__(
        self,
        values: Any,
        where: str,
        synonyms: Mapping[str, Sequence[str]],
        lines: Mapping[str, int] | None = None,
    ) -> None:
        super().__init__(values, where, label="field '{}': it")
        self._spellings = {name.lower(): name for name in values}
        self._synonyms, self._lines = synonyms, lines or {}
        self.line: int | None = None  # where the case starts, in a text file
        self.siblings: Sequence[Fields] = [self]  # all the cases of a text file
        self.declared_bits: dict[str, int] = {}  # the sizes that the file announces
        self.is_invalid = False
        self.is_padded = False  # with PKCS#7, or as an AEAD chooses
        self.is_xof = False  # so a shorter digest is the start of a longer one

    def _own(self, key: str) -> str:
        names = (key.lower(), *self._synonyms.get(key, ()))
        return next((self._spellings[name] for name in names if name in self._spellings), key)

    def __contains__(self, key: str) -> bool:
        return super().__contains__(self._own(key))

    def spells(self, key: str) -> bool:
        """Tell whether it has the field under this very name, and not under a synonym."""
        return key in self._spellings

    def file_has(self, key: str) -> bool:
        return any(key in case for case in self.siblings)

    def problem(self, key: str, text: str) -> BadInput:
        if not self._lines:
            return super().problem(self._own(key), text)
        line = self._lines.get(own := self._own(key), self.line)
        if own not in self._lines:
            text = "is missing from the case that starts here; the file is cut short or damaged"
            if not self.file_has(key):
                text = "is in no case. Give a file that has the answers, and is for this function"
        return BadInput(f"{self._where}, line {line}: field '{own}': it {text}")

    def get(self, key: str, kind: type[Any], default: Any = None) -> Any:
        if self._lines and kind is int and key in self:
            try:
                return int(super().get(self._own(key), str))
            except ValueError as error:
                raise self.problem(key, "must be a whole number") from error
        return super().get(self._own(key), kind, default)

    def sized(self, key: str, size: int) -> bytes:
        """Return a field of this size. Another size is damage, unless the file means it."""
        if key in self and (found := len(self.hex(key))) != size:
            if (self.declared_bits.get(key, -8) + 7) // 8 == found or self._mixes(key, size, found):
                raise Unfit(f"another size of {key}")
            if self.is_invalid:
                raise Unfit(WRONG_SIZE)
        return self.whole_bytes(key, size)

    def _mixes(self, key: str, size: int, other_size: int) -> bool:
        """Tell whether the file has the right size of a field, and the other more than once."""
        right, others = False, set()
        for case in self.siblings:
            if key in case:
                right = right or len(case.hex(key)) == size
                if len(case.hex(key)) == other_size:
                    others.add(case._lines[case._own(key)] if case._lines else 0)
            if right and len(others) > 1:
                return True
        return False

    def counted(self, key: str, length_key: str) -> bytes:
        """Return a field, of which another may give the size in bytes."""
        if length_key not in self:
            return self.hex(key)
        size = self.number(length_key, 0, 1 << 32)
        return self.hex(key, size) if size else b""  # which NIST writes as 00

    def whole_bytes(self, key: str, size: int | None = None) -> bytes:
        """Return a field, of which the file may announce the size in bits."""
        if (bits := self.declared_bits.get(key)) == 0:
            return b""  # which NIST writes as 00
        if bits and bits % 8:
            raise Unfit(f"a size of {key} that is not whole bytes")
        return self.hex(key, size)
