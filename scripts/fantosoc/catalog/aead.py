"""SUPERCOP's `crypto_aead`.

Its model has `encrypt(key, nonce, ad, plaintext)`, which gives the ciphertext with its tag, and
`decrypt(key, nonce, ad, ciphertext)`, which gives the plaintext, or None for a forgery.
"""

import random
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from fantosoc.catalog.c_function import NULL, Parameter, model_bytes, pointer, size_of
from fantosoc.catalog.function import Argument, Forgery, Values, flipped
from fantosoc.catalog.supercop import FAILURE, SUCCESS, ApiCall, ApiFunction
from fantosoc.errors import BadInput, CheckFailed
from fantosoc.support.user_python import ModelReference

if TYPE_CHECKING:
    from fantosoc.catalog.reference import Reference

_LENGTH_BYTES = 8
_SHORT_AD_LENGTHS = (0, 1, 8, 15, 16, 35)


@dataclass(frozen=True)
class Aead(ApiFunction):
    api: ClassVar = "crypto_aead"
    size_names: ClassVar = ("KEYBYTES", "NPUBBYTES", "ABYTES", "NSECBYTES")
    symbols: ClassVar = {"encrypt": "crypto_aead_encrypt", "decrypt": "crypto_aead_decrypt"}

    def operation(self, name: str, ad_bytes: int = 0) -> "AeadCall":
        return AeadCall(self, "", name, ad_bytes)


@dataclass(frozen=True)
class AeadCall(ApiCall):
    ad_bytes: int

    def __str__(self) -> str:
        return self.name + f" with {self.ad_bytes:,} bytes of AD" * bool(self.ad_bytes)

    def settings(self) -> dict[str, int]:
        return {"ad_bytes": self.ad_bytes}

    @property
    def needs(self) -> set[str]:
        return {"encrypt", self.name}

    @property
    def _texts(self) -> tuple[str, str]:
        """The one that it reads, and the one that it writes."""
        return (
            ("plaintext", "ciphertext") if self.name == "encrypt" else ("ciphertext", "plaintext")
        )

    def own_arguments(self, length: int) -> list[Argument]:
        size, (read, written) = self.function.size, self._texts
        if size("NSECBYTES"):
            raise BadInput(
                f"{self.function.name} has a secret message number (CRYPTO_NSECBYTES), which "
                '`api = "crypto_aead"` does not pass; describe its `args` instead.'
            )
        texts = {
            "plaintext": Argument("plaintext", length, secret=True),
            "ciphertext": Argument("ciphertext", length + size("ABYTES"), secret=False),
        }
        # SUPERCOP lets decryption use as much room as the ciphertext takes.
        slack = size("ABYTES") * (self.name == "decrypt")
        return [
            Argument("key", size("KEYBYTES"), secret=True),
            Argument("nonce", size("NPUBBYTES"), secret=False),
            Argument("ad", self.ad_bytes, secret=False),
            texts[read],
            texts[written]._replace(direction="out", slack=slack),
            Argument("length", _LENGTH_BYTES, secret=False, direction="out"),
        ]

    def parameters(self) -> list[Parameter]:
        read, written = self._texts
        texts = [pointer(read), size_of(read), pointer("ad"), size_of("ad")]
        middle = [*texts, NULL] if self.name == "encrypt" else [NULL, *texts]
        return [pointer(written), pointer("length"), *middle, pointer("nonce"), pointer("key")]

    def message_expression(self) -> Parameter:
        return size_of("plaintext")

    def message_length(self, inputs: Values) -> int:
        if self.name == "encrypt":
            return len(inputs["plaintext"])
        return max(0, len(inputs["ciphertext"]) - self.function.size("ABYTES"))

    def result(self, text: bytes | None) -> Values:
        """The outputs of a call that gives this text; None is a refusal."""
        if text is None:
            return FAILURE
        length = len(text).to_bytes(_LENGTH_BYTES, "little")
        return {self._texts[1]: text, "length": length, **SUCCESS}

    def outputs(self, reply: bytes) -> Values:
        """A ciphertext may grow by less than ABYTES, so `length` says where a text ends."""
        if (found := super().outputs(reply)) is FAILURE:
            return found
        frame, name = self.frame_of(reply), self._texts[1]
        length = int.from_bytes(found["length"], "little")
        return {**found, name: reply[frame.offsets[name] :][:length]}

    def modelled(self, model: ModelReference, inputs: Values) -> Values:
        read, written = self._texts
        text = self.ask(model, *(inputs[name] for name in ("key", "nonce", "ad", read)))
        refused = text is None and self.name == "decrypt"
        return self.result(None if refused else model_bytes(model, f"the {written}", text))

    def valid_inputs(self, length: int, source: random.Random, reference: "Reference") -> Values:
        if self.name == "encrypt":
            return super().valid_inputs(length, source, reference)
        encrypt = self.sibling("encrypt")
        given = dict(encrypt.valid_inputs(length, source, reference))
        sealed, plaintext = reference.succeeding(encrypt, given), given.pop("plaintext")
        given["ciphertext"] = sealed["ciphertext"]
        if reference.of(self, given) != self.result(plaintext):
            raise CheckFailed(
                f"{reference.description} does not decrypt its own ciphertext of a message of "
                f"{length:,} bytes."
            )
        return given

    def trial_inputs(self, source: random.Random, reference: "Reference") -> list[Values]:
        return [
            self.function.operation(self.name, source.choice(_SHORT_AD_LENGTHS)).valid_inputs(
                length, source, reference
            )
            for length in self.short_lengths()
        ]

    def forgeries(self, inputs: Values) -> list[Forgery]:
        if self.name != "decrypt" or not (tag := self.function.size("ABYTES")):
            return []
        tag = min(tag, len(inputs["ciphertext"]))
        changes = [
            ("a forged tag, wrong in its last byte", "ciphertext", -1),
            ("a forged tag, wrong in its first byte", "ciphertext", -tag),
            *[("a changed ciphertext", "ciphertext", 0)] * bool(self.message_length(inputs)),
            *[("changed associated data", "ad", -1)] * bool(inputs["ad"]),
        ]
        return [Forgery(what, flipped(inputs, name, at)) for what, name, at in changes]

    def trial_forgeries(self, inputs: Values) -> list[Forgery]:
        """A comparison may skip a byte, or let two differences cancel."""
        if not (usual := self.forgeries(inputs)):
            return []
        tag = min(self.function.size("ABYTES"), len(inputs["ciphertext"]))

        def wrong(inputs: Values, byte: int, bit: int = 0) -> Values:
            return flipped(inputs, "ciphertext", byte - tag, bit)

        singles = {f"byte {at}": wrong(inputs, at, at % 8) for at in range(1, tag - 1)}
        pairs = {
            f"the same bit of bytes 0 and {at}": wrong(wrong(inputs, 0), at)
            for at in (1, 2, 4, 8, 16)
            if at < tag
        }
        more = (singles | pairs).items()
        return usual + [Forgery(f"a forged tag, wrong in {place}", each) for place, each in more]

    def accepts(self, outputs: Values) -> bool:
        return outputs != FAILURE
