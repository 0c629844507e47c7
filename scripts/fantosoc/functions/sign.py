"""SUPERCOP's `crypto_sign`, with the signature attached to the message or detached from it.

Its model has `keypair(coins)`, and `sign(secret_key, message, coins)`. If attached, that gives the
signed message, and `open(public_key, signed_message)` gives the message or None. If detached, it
gives the signature, and `open(public_key, message, signature)` tells whether that is valid.
"""

import functools
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from fantosoc.errors import CheckFailed
from fantosoc.functions.call import (
    COINS,
    NULL,
    SIZE_T_BYTES,
    Argument,
    Parameter,
    Values,
    flip_bit,
    pointer,
    size_of,
    size_t_output,
)
from fantosoc.functions.cases import Forgery
from fantosoc.functions.function import Linkage, model_bytes
from fantosoc.functions.key_pair import KEYS, KeyPairFunction, KeyPairOperation
from fantosoc.functions.known_answers import Check, Fields, Unfit, expecting
from fantosoc.functions.oracle import Oracle
from fantosoc.functions.supercop import FAILURE, SUCCESS
from fantosoc.support.user_python import ModelReference

_ATTACHED = {"keypair": "crypto_sign_keypair", "sign": "crypto_sign", "open": "crypto_sign_open"}
_DETACHED = _ATTACHED | {"sign": "crypto_sign_signature", "open": "crypto_sign_verify"}
_EMPTY_CONTEXT = (NULL, Parameter("size_t", "constant", "0"))  # FIPS 204's and 205's `ctx`
_PARAMETERS_WITH_CONTEXT = 7
_TRIAL_FORGERIES = 4  # places in a signature, besides its ends


@dataclass(frozen=True, kw_only=True)
class Signature(KeyPairFunction):
    api: ClassVar = "crypto_sign"
    noun: ClassVar = "a signature scheme"
    operation_names: ClassVar = tuple(_ATTACHED)
    size_macros: ClassVar = {"public_key": "PUBLICKEYBYTES", "secret_key": "SECRETKEYBYTES"}
    size_names: ClassVar = (*size_macros.values(), "BYTES")
    symbols: ClassVar = _ATTACHED
    default_stack_bytes: ClassVar = 65_536
    field_spellings: ClassVar = {"signed_message": ("sm",), "signature": ("sig",)}

    def operation(self, name: str, ad_bytes: int = 0) -> "SignatureOperation":
        return SignatureOperation(self, name)

    @functools.cached_property
    def is_detached(self) -> bool:
        """NIST's known answers are attached, so that form is taken if the sources have both."""
        assert self.header
        forms = [form[name] for form in (_ATTACHED, _DETACHED) for name in ("sign", "open")]
        return self.header.prototype(self.api, *forms).name not in _ATTACHED.values()

    @property
    def sealed(self) -> str:
        """Return the name of what `sign` writes and `open` reads."""
        return "signature" if self.is_detached else "signed_message"

    @classmethod
    def recognises(cls, fields: Fields) -> bool:
        return any(name in fields for name in ("signed_message", "signature", "mlen"))

    def _sealed_of(self, fields: Fields, message: bytes) -> bytes:
        if not fields.file_has("signed_message"):
            return fields.hex("signature") + (b"" if self.is_detached else message)
        signed = fields.counted("signed_message", "smlen")
        if not self.is_detached:
            return signed
        if not (signed.endswith(message) or signed.startswith(message)):
            raise Unfit("a signed message from which no signature can be detached")
        return (signed.removesuffix if signed.endswith(message) else signed.removeprefix)(message)

    def checks(self, fields: Fields, mode: str) -> list[Check]:
        """With no `seed`, the coins are `rnd`, or zeros as in FIPS 204's deterministic variant."""
        message = fields.counted("message", "mlen")
        sealed = self._sealed_of(fields, message)
        sign, opening = self.operation("sign"), self.operation("open")
        sent = opening.opening_inputs(self.given(fields, "public_key"), message, sealed)
        if fields.is_invalid or (fields.line is None and not fields.get("valid", bool, True)):
            return [expecting("open", sent, FAILURE, is_invalid=True)]
        checks = []
        if fields.file_has("secret_key"):
            inputs = self.given(fields, "secret_key") | {"message": message}
            if fields.file_has("seed"):
                checks = self.seeded_checks(fields, "sign", inputs, sign.result(sealed))
            else:
                coins = fields.hex("rnd") if fields.file_has("rnd") else bytes(self.random_bytes)
                checks = [expecting("sign", inputs | {COINS: coins}, sign.result(sealed))]
        return [*checks, expecting("open", sent, opening.result(message))]


@dataclass(frozen=True)
class SignatureOperation(KeyPairOperation):
    function: Signature

    max_cycles: ClassVar = 4_000_000_000  # a hash-based scheme takes billions

    @property
    def takes_coins(self) -> bool:
        return self.name != "open"

    @property
    def is_public(self) -> bool:
        return self.name == "open"

    @property
    def message(self) -> str:
        return "" if self.name == "keypair" else "message"

    @property
    def _written(self) -> str:
        """Return the output whose size the call gives in `length`; empty if there is none."""
        opened = "" if self.function.is_detached else "message"
        return {"sign": self.function.sealed, "open": opened}.get(self.name, "")

    def own_arguments(self, length: int) -> list[Argument]:
        if self.name == "keypair":
            return self.written_arguments(*KEYS)
        function, overhead = self.function, self.function.size("BYTES")
        message = Argument("message", length, secret=False)
        sealed = Argument(
            function.sealed, overhead + (0 if function.is_detached else length), False
        )
        if self.name == "sign":
            read, written = [function.argument("secret_key"), message], sealed
        else:  # SUPERCOP lets `open` use as much room as the signed message takes
            read = [function.argument("public_key"), sealed]
            written = message._replace(slack=overhead)
        if not self._written:
            return [*read, message]
        return [*read, written._replace(direction="out"), size_t_output("length")]

    def buffer_names(self) -> frozenset[str]:
        return super().buffer_names() - {"length"}

    def routine(self, linkage: Linkage) -> tuple[str, Sequence[Parameter]]:
        """Lengths are as wide as the prototype has them, and a context in it is left empty."""
        assert linkage.header
        name = (_DETACHED if self.function.is_detached else _ATTACHED)[self.name]
        found = linkage.header.prototype(self.function.api, name)
        if self.name == "keypair":
            return found.symbol, list(map(pointer, KEYS))
        width = "size_t" if any(found.are_narrow[3:4]) else "unsigned long long"
        key, *texts = (arg.name for arg in self.own_arguments(0) if arg.direction == "in")
        return found.symbol, [
            *(map(pointer, (self._written, "length")) if self._written else ()),
            *(part for text in texts for part in (pointer(text), size_of(text, width))),
            *(_EMPTY_CONTEXT if len(found.are_narrow) == _PARAMETERS_WITH_CONTEXT else ()),
            pointer(key),
        ]

    def message_length(self, inputs: Values) -> int:
        if "signed_message" in inputs:
            return max(0, len(inputs["signed_message"]) - self.function.size("BYTES"))
        return super().message_length(inputs)

    def short_lengths(self) -> Sequence[int]:
        """They are few, since each call is long and only hashes its message."""
        return [0, 33, 137] if self.message else super().short_lengths()

    def result(self, text: bytes) -> Values:
        """Return the outputs of a call that succeeds with this text."""
        length = len(text).to_bytes(SIZE_T_BYTES, "little")
        return {self._written: text, "length": length, **SUCCESS} if self._written else SUCCESS

    def outputs(self, written: Values) -> Values:
        """A signature may be shorter than BYTES, so `length` says where a text ends."""
        if (found := super().outputs(written)) is FAILURE or not self._written:
            return found
        length = found["length"][:SIZE_T_BYTES]
        text = found[self._written][: int.from_bytes(length, "little")]
        return {**self.result(text), "length": length}

    def opening_inputs(self, keys: Values, message: bytes, sealed: bytes) -> Values:
        inputs = {"public_key": keys["public_key"], "message": message}
        if not self.function.is_detached:
            del inputs["message"]
        return inputs | {self.function.sealed: sealed}

    def modelled(self, model: ModelReference, inputs: Values) -> Values:
        order = (*KEYS, "message", self.function.sealed, COINS)
        result = self.ask(model, *(inputs[name] for name in order if name in inputs))
        if result is None or result is False:
            return FAILURE
        if self.name == "keypair":
            return self.model_outputs(model, result, *KEYS)
        return self.result(model_bytes(model, self._written, result) if self._written else b"")

    def valid_inputs(self, length: int, source: random.Random, oracle: Oracle) -> Values:
        """They come from its own `keypair` and `sign`, whose signature `open` must accept."""
        if self.name == "keypair":
            return super().valid_inputs(0, source, oracle)
        coins = self.sibling("keypair").valid_inputs(0, source, oracle)
        keys = oracle.successful_outputs_of("keypair", coins)
        given = self.sibling("sign").random_bytes(length, source)
        signing = oracle.with_enough_coins(
            "sign", given | {"secret_key": keys["secret_key"]}, source
        )
        sealed = oracle.successful_outputs_of("sign", signing)[self.function.sealed]
        sent = self.opening_inputs(keys, given["message"], sealed)
        if oracle.outputs_of("open", sent) != self.sibling("open").result(given["message"]):
            raise CheckFailed(
                f"{self.function.name}, in {oracle.description}, does not open its own signature "
                f"of a message of {length:,} bytes."
            )
        return signing if self.name == "sign" else sent

    def forgeries(self, inputs: Values) -> list[Forgery]:
        """An attached message lies at the start, in the middle or at the end."""
        if self.name != "open" or not (size := len(inputs[name := self.function.sealed])):
            return []
        changes = [
            (f"a {name.replace('_', ' ')} changed in its {place} byte", name, byte)
            for place, byte in {"last": -1, "first": 0, "middle": size // 2}.items()
        ]
        if inputs.get("message"):
            changes.append(("a changed message", "message", -1))
        return [Forgery(what, flip_bit(inputs, name, byte)) for what, name, byte in changes]

    def trial_forgeries(self, inputs: Values) -> list[Forgery]:
        if not (found := self.forgeries(inputs)):
            return []
        sealed = inputs[name := self.function.sealed]
        size, noun = min(len(sealed), self.function.size("BYTES")), name.replace("_", " ")
        for step in range(1, _TRIAL_FORGERIES + 1):
            byte = (size - 1) * step // _TRIAL_FORGERIES
            found.append(Forgery(f"a {noun} changed in byte {byte}", flip_bit(inputs, name, byte)))
        return [*found, Forgery(f"an empty {noun}", {**inputs, name: b""})]

    def accepts(self, outputs: Values) -> bool:
        return outputs != FAILURE
