"""What a variant must output, by its cipher's Python model."""

import functools

from fantosoc.catalog.cipher import Cipher
from fantosoc.errors import BadInput
from fantosoc.models import modes
from fantosoc.targets.session import Call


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


def crypt(
    cipher: Cipher, mode: str, direction: str, key: bytes, iv: bytes, data: bytes, tweak: bytes
) -> bytes:
    block = _block_function(cipher, "encrypt" if mode == "ctr" else direction, key, tweak)
    if mode == "ecb":
        return modes.ecb(block, cipher.block_bytes, data)
    if mode == "ctr":
        return modes.ctr(block, iv, data)
    return (modes.cbc_encrypt if direction == "encrypt" else modes.cbc_decrypt)(block, iv, data)


@functools.lru_cache(maxsize=16)
def expected_reply(cipher: Cipher, mode: str, direction: str, call: Call) -> bytes:
    """The runner works in place, and XORs the number of passes left into the IV's first byte."""
    data = call.data
    for passes_left in range(call.warm_ups, -1, -1):
        iv = bytes([call.iv[0] ^ passes_left]) + call.iv[1:]
        data = crypt(cipher, mode, direction, call.key, iv, data, call.tweak)
    return data
