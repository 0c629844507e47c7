"""The fields of one case, whatever the file's format, and the checks that they make."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fantosoc.catalog.aead import Aead
from fantosoc.catalog.c_function import COINS, DRAWS
from fantosoc.catalog.cipher import Cipher, crypt
from fantosoc.catalog.function import Function, Values
from fantosoc.catalog.hash import Hash
from fantosoc.catalog.kem import SIZE_NAMES, Kem
from fantosoc.catalog.plain_function import CALL, PlainFunction
from fantosoc.catalog.supercop import FAILURE, SUCCESS
from fantosoc.errors import BadInput
from fantosoc.models import ctr_drbg, padding
from fantosoc.support.table import Table
from fantosoc.vectors import seeded_coins
from fantosoc.vectors.case import Check, LazyReference, Unfit, expecting, holding

# What files call each field, in lower case.
_NAMES = {
    "key": ("key", "keys"),
    "nonce": ("nonce", "iv"),
    "ad": ("ad", "aad"),
    "plaintext": ("plaintext", "pt", "msg", "input"),
    "ciphertext": ("ciphertext", "ct", "c", "output"),
    "message": ("message", "msg"),
    "digest": ("digest", "md", "output"),
    "public_key": ("public_key", "pk", "ek"),
    "secret_key": ("secret_key", "sk", "dk"),
    "shared_secret": ("shared_secret", "ss", "k"),
}


class Fields(Table):
    """Names match in any case, and a message gives the file's own spelling and line."""

    def __init__(self, values: Any, where: str, lines: Mapping[str, int] | None = None) -> None:
        super().__init__(values, where, label="field '{}': it")
        self._spellings = {name.lower(): name for name in values}
        self._lines = lines or {}
        self.declared: Mapping[str, int] = {}  # sizes that its group announces, in bytes
        self.is_invalid = False
        self.is_padded = False  # with PKCS#7

    @property
    def line(self) -> int | None:
        return min(self._lines.values(), default=None)

    def _own(self, key: str) -> str:
        names = (key.lower(), *_NAMES.get(key, ()))
        return next((self._spellings[it] for it in names if it in self._spellings), key)

    def __contains__(self, key: str) -> bool:
        return super().__contains__(self._own(key))

    def problem(self, key: str, text: str) -> BadInput:
        if not self._lines:
            return super().problem(self._own(key), text)
        line = self._lines.get(own := self._own(key), self.line)
        if own not in self._lines:
            text = "is missing from the case that starts here; the file is cut short or damaged"
        return BadInput(f"{self._where}, line {line}: field '{own}': it {text}")

    def get(self, key: str, kind: type[Any], default: Any = None) -> Any:
        if self._lines and kind is int and key in self:
            try:
                return int(super().get(self._own(key), str))
            except ValueError as error:
                raise self.problem(key, "must be a whole number") from error
        return super().get(self._own(key), kind, default)

    def sized(self, key: str, size: int) -> bytes:
        """Another size is damage, unless the file says that it means it."""
        if key in self and (found := len(self.hex(key))) != size:
            if self.declared.get(key) == found:
                raise Unfit(f"another size of {key}")
            if self.is_invalid:
                raise Unfit("an input of a wrong size, which the C interface cannot be given")
        return self.hex(key, size)

    def kind(self) -> type[Function]:
        """The kind of function that such fields are for."""
        if any(name in self for name in ("public_key", "secret_key", "shared_secret", "seed")):
            return Kem
        if "key" not in self and ("digest" in self or "message" in self):
            return Hash
        if "ad" in self or "nonce" in self._spellings:
            return Aead
        return Cipher if "plaintext" in self and "tag" not in self else PlainFunction


def _badly_padded(cipher: Cipher, mode: str, inputs: Values) -> Check:
    def is_right(outputs: Values) -> bool:
        key, iv, data, tweak = (inputs[name] for name in ("key", "iv", "data", "tweak"))
        if outputs["data"] != crypt(cipher, mode, "decrypt", key, iv, data, tweak):
            return False
        try:
            padding.removed(outputs["data"], cipher.block_bytes)
        except BadInput:
            return True
        return False

    return Check("decrypt", lambda reference: inputs, is_right, is_invalid=True)


def cipher_checks(fields: Fields, cipher: Cipher, mode: str) -> list[Check]:
    block, key = cipher.block_bytes, fields.sized("key", cipher.key_bytes)
    plaintext = fields.hex("plaintext")
    if fields.is_padded:
        plaintext = padding.added(plaintext, block)
    if mode != "ctr" and len(plaintext) % block:
        raise fields.problem(
            "plaintext", f"has {len(plaintext)} bytes; {mode} takes blocks of {block}"
        )
    inputs = {"key": key, "tweak": fields.hex("tweak", cipher.tweak_bytes)}
    inputs["iv"] = b"" if mode == "ecb" else fields.sized("iv", block)
    if fields.is_invalid:
        if not (ciphertext := fields.hex("ciphertext")) or len(ciphertext) % block:
            raise Unfit("an input of a wrong size, which the C interface cannot be given")
        return [_badly_padded(cipher, mode, inputs | {"data": ciphertext})]
    ciphertext = fields.hex("ciphertext", len(plaintext))
    return [
        expecting("encrypt", inputs | {"data": plaintext}, {"data": ciphertext}),
        expecting("decrypt", inputs | {"data": ciphertext}, {"data": plaintext}),
    ]


def growth(fields: Fields) -> int:
    """Of an AEAD's ciphertext over its plaintext."""
    return len(fields.hex("ciphertext")) - len(fields.hex("plaintext"))


def aead_checks(fields: Fields, function: Aead, grows_evenly: bool = True) -> list[Check]:
    size = function.size
    inputs = {"key": fields.sized("key", size("KEYBYTES"))}
    inputs |= {"nonce": fields.sized("nonce", size("NPUBBYTES")), "ad": fields.hex("ad")}
    tag = fields.sized("tag", size("ABYTES")) if "tag" in fields else b""
    ciphertext = fields.hex("ciphertext") + tag
    if fields.is_invalid:
        return [expecting("decrypt", inputs | {"ciphertext": ciphertext}, FAILURE, is_invalid=True)]
    plaintext = fields.hex("plaintext")
    if grows_evenly or len(ciphertext) > len(plaintext) + size("ABYTES"):
        fields.hex("ciphertext", len(plaintext) + size("ABYTES") - len(tag))
    encrypt, decrypt = function.operation("encrypt"), function.operation("decrypt")
    return [
        expecting("encrypt", inputs | {"plaintext": plaintext}, encrypt.result(ciphertext)),
        expecting("decrypt", inputs | {"ciphertext": ciphertext}, decrypt.result(plaintext)),
    ]


def hash_checks(fields: Fields, function: Hash) -> list[Check]:
    message = fields.hex("message")
    if "len" in fields:
        bits = fields.number("len", 0, 1 << 40)
        if bits % 8:
            raise Unfit("a message that is not whole bytes")
        message = fields.hex("message", bits // 8) if bits else b""  # NIST writes no bytes as 00
    digest = fields.sized("digest", function.size("BYTES"))
    return [expecting("hash", {"message": message}, {"digest": digest, **SUCCESS})]


def _kem_values(fields: Fields, function: Kem, names: Sequence[str]) -> dict[str, bytes]:
    return {name: fields.sized(name, function.size(SIZE_NAMES[name])) for name in names}


def kem_checks(fields: Fields, function: Kem) -> list[Check]:
    """Of NIST's known-answer files, in which `seed` starts the generator of all coins."""
    values = _kem_values(fields, function, list(SIZE_NAMES))
    seed = fields.hex("seed", ctr_drbg.SEED_BYTES)

    def some(*names: str) -> dict[str, bytes]:
        return {name: values[name] for name in names}

    def seeded(step: str) -> Callable[[LazyReference], Values]:
        return lambda reference: seeded_coins.inputs(reference(), step, seed, values["public_key"])

    return [
        Check("keypair", seeded("keypair"), holding(some("public_key", "secret_key"))),
        Check("enc", seeded("enc"), holding(some("ciphertext", "shared_secret"))),
        expecting("dec", some("ciphertext", "secret_key"), some("shared_secret")),
    ]


def ml_kem_checks(fields: Fields, function: Kem) -> list[Check]:
    """Of Wycheproof's files, in which `seed` and `m` are the coins themselves."""

    def wanted(*names: str) -> Values:
        given = [name for name in names if name in fields] or names
        return FAILURE if fields.is_invalid else _kem_values(fields, function, given)

    if "m" in fields:
        inputs = _kem_values(fields, function, ["public_key"]) | {COINS: fields.sized("m", 32)}
        return [expecting("enc", inputs, wanted("ciphertext", "shared_secret"), fields.is_invalid)]
    if "seed" not in fields:
        inputs = _kem_values(fields, function, ["ciphertext", "secret_key"])
        return [expecting("dec", inputs, wanted("shared_secret"), fields.is_invalid)]
    coins = {COINS: fields.sized("seed", 64)}
    if "ciphertext" not in fields:
        return [expecting("keypair", coins, wanted("public_key", "secret_key"), fields.is_invalid)]
    sent = _kem_values(fields, function, ["ciphertext"])

    def with_its_key(reference: LazyReference) -> Values:
        pair = reference().succeeding(function.operation("keypair"), coins)
        return sent | {"secret_key": pair["secret_key"]}

    checks = [Check("dec", with_its_key, holding(wanted("shared_secret")), fields.is_invalid)]
    if "public_key" in fields and not fields.is_invalid:
        checks.append(expecting("keypair", coins, wanted("public_key")))
    return checks


def plain_checks(fields: Fields, function: PlainFunction) -> list[Check]:
    """An in-place argument's value after the call is the field NAME_out."""
    arguments = [it for it in function.operation(CALL).arguments(0) if it.name != DRAWS]
    inputs = {it.name: function.read(fields, it.name) for it in arguments if it.direction != "out"}
    keys = {
        each.name: each.name + "_out" * (each.direction == "in place")
        for each in arguments
        if each.direction != "in"
    }
    given = {name: key for name, key in keys.items() if key in fields} or keys
    wanted = {name: function.read(fields, name, key) for name, key in given.items()}
    function.check_lengths(fields, inputs)
    return [expecting(CALL, inputs, wanted)]
