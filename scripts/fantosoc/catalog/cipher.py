"""A block cipher in a mode, as one kind of function. Its stub is sw/apps/runner/cipher_call.h."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fantosoc.catalog.function import Argument, Function, Operation, Values
from fantosoc.errors import BadInput
from fantosoc.models import modes
from fantosoc.soc.protocol import Request
from fantosoc.support.user_python import ModelReference

if TYPE_CHECKING:
    from fantosoc.catalog.impl import Impl

MODES = ("ecb", "cbc", "ctr")
DIRECTIONS = ("encrypt", "decrypt")


@dataclass(frozen=True)
class Cipher(Function):
    """Its model has `encrypt(key, block)` and `decrypt(key, block)`, on bytes."""

    block_bytes: int
    key_bytes: int
    tweak_bytes: int
    modes: tuple[str, ...]
    model: ModelReference

    def operations(
        self, modes: Sequence[str], names: Sequence[str], ad_lengths: Sequence[int] = (0,)
    ) -> list["CipherOperation"]:
        chosen = [mode for mode in modes or MODES if mode in self.modes]
        ways = [name for name in names or DIRECTIONS if name in self.directions]
        found = [(mode, way) for mode in chosen for way in ways if mode != "ctr"]
        # CTR decrypts by encrypting, so it is measured once.
        if "ctr" in chosen and (modes or "encrypt" in (names or DIRECTIONS)):
            found.append(("ctr", "encrypt"))
        return [CipherOperation(self, *each) for each in found]


def _block_function(cipher: Cipher, name: str, key: bytes, tweak: bytes) -> modes.BlockFunction:
    function = cipher.model.function(name)
    more = {"tweak": tweak} if cipher.tweak_bytes else {}

    def checked(block: bytes) -> bytes:
        with cipher.model.blamed():
            result = function(key, block, **more)
        if not isinstance(result, bytes | bytearray) or len(result) != cipher.block_bytes:
            raise BadInput(
                f"{cipher.model}: `{name}` must return one block, as {cipher.block_bytes} bytes."
            )
        return bytes(result)

    return checked


@functools.lru_cache(maxsize=32)  # every implementation gets the same inputs
def crypt(
    cipher: Cipher, mode: str, direction: str, key: bytes, iv: bytes, data: bytes, tweak: bytes
) -> bytes:
    block = _block_function(cipher, "encrypt" if mode == "ctr" else direction, key, tweak)
    if mode == "ecb":
        return modes.ecb(block, cipher.block_bytes, data)
    if mode == "ctr":
        return modes.ctr(block, iv, data)
    return (modes.cbc_encrypt if direction == "encrypt" else modes.cbc_decrypt)(block, iv, data)


@dataclass(frozen=True)
class CipherOperation(Operation):
    function: Cipher

    def __str__(self) -> str:
        return "ctr" if self.mode == "ctr" else f"{self.mode} {self.name}"

    def fields(self) -> dict[str, str]:
        return {"cipher": self.function.name, "mode": self.mode, "direction": self.name}

    def serves(self, direction: str) -> bool:
        return direction == self.name or self.mode == "ctr"

    def usable_length(self, length: int) -> int:
        if length < (block := self.function.block_bytes):
            raise BadInput(
                f"--bytes {length} is less than one block of {self.function.name}; "
                f"give at least {block}."
            )
        return length - length % block

    def short_lengths(self) -> list[int]:
        block = self.function.block_bytes
        return [block, *(count * block - (self.mode == "ctr") for count in (2, 3, 7))]

    def arguments(self, length: int) -> list[Argument]:
        return [
            Argument("key", self.function.key_bytes, secret=True),
            Argument("tweak", self.function.tweak_bytes, secret=True),
            Argument("iv", self.function.block_bytes, secret=False),
            Argument("data", length, secret=True, direction="in place"),
        ]

    def reference(self, inputs: Values, warm_ups: int = 0) -> Values:
        """The runner works in place, and XORs the passes left into the IV's first byte."""
        key, tweak, start, data = (inputs[name] for name in ("key", "tweak", "iv", "data"))
        for passes_left in range(warm_ups, -1, -1):
            iv = bytes(byte ^ passes_left for byte in start[:1]) + start[1:]
            data = crypt(self.function, self.mode, self.name, key, iv, data, tweak)
        return {"data": data}

    @property
    def _suffix(self) -> str:
        names = {"ecb": f"{self.name}_blocks", "cbc": f"cbc_{self.name}", "ctr": "ctr"}
        return names[self.mode]

    def entry_point(self, impl: "Impl") -> str:
        return f"{impl.symbol}_{self._suffix}"

    def exports(self, impl: "Impl") -> dict[str, str]:
        prefix = impl.symbol
        return {
            f"{prefix}_setup": f"define IMPL_NAME as {prefix}, and end the file with "
            '#include "modes.h"',
            self.entry_point(impl): "drop its FORWARD_ONLY or ECB_ONLY, or narrow the "
            f"`directions` or `modes` of {self.function.name} in the manifest",
        }

    def stub_macros(self, impl: "Impl") -> Mapping[str, object]:
        return {
            "IMPL": impl.symbol,
            "BLOCK_BYTES": self.function.block_bytes,
            "KEY_BYTES": self.function.key_bytes,
            "TWEAK_BYTES": self.function.tweak_bytes,
            f"OPERATION_{self.mode.upper()}": self._suffix,
        }

    def request(self, inputs: Values) -> Request:
        return Request(inputs["key"], inputs["iv"], inputs["data"], inputs["tweak"])

    def outputs(self, reply: bytes) -> Values:
        return {"data": reply}

    def in_pieces(self, inputs: Values, room: int, call: Callable[[Values], Values]) -> Values:
        step = max(1, room // self.function.block_bytes) * self.function.block_bytes
        iv, parts = inputs["iv"], []
        for start in range(0, max(1, len(inputs["data"])), step):
            piece = inputs["data"][start : start + step]
            parts.append(call({**inputs, "iv": iv, "data": piece})["data"])
            iv = modes.next_iv(self.mode, self.name, iv, piece, parts[-1])
        return {"data": b"".join(parts)}
