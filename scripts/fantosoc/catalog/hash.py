"""SUPERCOP's `crypto_hash`. Its model has `hash(message)`."""

from dataclasses import dataclass
from typing import ClassVar

from fantosoc.catalog.c_function import Parameter, model_bytes, pointer, size_of
from fantosoc.catalog.function import Argument, Values
from fantosoc.catalog.supercop import SUCCESS, ApiCall, ApiFunction
from fantosoc.support.user_python import ModelReference


@dataclass(frozen=True)
class Hash(ApiFunction):
    api: ClassVar = "crypto_hash"
    size_names: ClassVar = ("BYTES",)
    symbols: ClassVar = {"hash": "crypto_hash"}

    def operation(self, name: str, ad_bytes: int = 0) -> "HashCall":
        return HashCall(self, "", name)


@dataclass(frozen=True)
class HashCall(ApiCall):
    def own_arguments(self, length: int) -> list[Argument]:
        digest = Argument("digest", self.function.size("BYTES"), secret=True, direction="out")
        return [Argument("message", length, secret=True), digest]

    def parameters(self) -> list[Parameter]:
        return [pointer("digest"), pointer("message"), size_of("message")]

    def message_expression(self) -> Parameter:
        return size_of("message")

    def message_length(self, inputs: Values) -> int:
        return len(inputs["message"])

    def modelled(self, model: ModelReference, inputs: Values) -> Values:
        digest, size = self.ask(model, inputs["message"]), self.function.size("BYTES")
        return {"digest": model_bytes(model, "the digest", digest, size), **SUCCESS}
