"""SUPERCOP's `crypto_kem`.

Its model has `keypair(coins)`, which gives the public and the secret key; `enc(public_key, coins)`,
which gives the ciphertext and the shared secret; and `dec(secret_key, ciphertext)`.
"""

import random
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from fantosoc.catalog.c_function import COINS, Parameter, model_bytes, pointer
from fantosoc.catalog.function import Argument, Forgery, Values, flipped
from fantosoc.catalog.supercop import FAILURE, SUCCESS, ApiCall, ApiFunction
from fantosoc.errors import BadInput, CheckFailed
from fantosoc.support.user_python import ModelReference

if TYPE_CHECKING:
    from fantosoc.catalog.reference import Reference

SIZE_NAMES = {
    "public_key": "PUBLICKEYBYTES",
    "secret_key": "SECRETKEYBYTES",
    "ciphertext": "CIPHERTEXTBYTES",
    "shared_secret": "BYTES",
}
_SECRET = ("secret_key", "shared_secret")
# What each operation writes and reads, in the order of its parameters.
WRITES = {
    "keypair": ("public_key", "secret_key"),
    "enc": ("ciphertext", "shared_secret"),
    "dec": ("shared_secret",),
}
READS = {"keypair": (), "enc": ("public_key",), "dec": ("ciphertext", "secret_key")}


@dataclass(frozen=True)
class Kem(ApiFunction):
    api: ClassVar = "crypto_kem"
    size_names: ClassVar = tuple(SIZE_NAMES.values())
    symbols: ClassVar = {name: f"crypto_kem_{name}" for name in WRITES}
    usual_stack_bytes: ClassVar = 32_768
    usual_random_bytes: ClassVar = 64

    def operation(self, name: str, ad_bytes: int = 0) -> "KemCall":
        return KemCall(self, "", name)


@dataclass(frozen=True)
class KemCall(ApiCall):
    @property
    def needs(self) -> set[str]:
        return set(WRITES)

    @property
    def takes_coins(self) -> bool:
        return self.name != "dec"

    def own_arguments(self, length: int) -> list[Argument]:
        def argument(name: str) -> Argument:
            return Argument(name, self.function.size(SIZE_NAMES[name]), secret=name in _SECRET)

        written = [argument(name)._replace(direction="out") for name in WRITES[self.name]]
        return [*map(argument, READS[self.name]), *written]

    def parameters(self) -> list[Parameter]:
        return list(map(pointer, (*WRITES[self.name], *READS[self.name])))

    def modelled(self, model: ModelReference, inputs: Values) -> Values:
        given = [*reversed(READS[self.name]), *[COINS] * self.takes_coins]
        result, names = self.ask(model, *(inputs[name] for name in given)), WRITES[self.name]
        if result is None:
            return FAILURE
        values = result if isinstance(result, tuple | list) else [result]
        if len(values) != len(names):
            raise BadInput(f"{model}: `{self.name}` must return {' and '.join(names)}.")
        return {
            name: model_bytes(model, f"`{name}`", value, self.function.size(SIZE_NAMES[name]))
            for name, value in zip(names, values, strict=True)
        } | dict(SUCCESS)

    def valid_inputs(self, length: int, source: random.Random, reference: "Reference") -> Values:
        """From a whole exchange, whose two sides must agree."""
        known: dict[str, bytes] = {}
        inputs = {}
        for step in map(self.sibling, WRITES):
            given = {**step.random_inputs(0, source), **{it: known[it] for it in READS[step.name]}}
            inputs[step.name] = given = dict(reference.with_enough_coins(step, given, source))
            sent = known.get("shared_secret")
            known |= reference.succeeding(step, given)
        if known["shared_secret"] != sent:
            raise CheckFailed(
                f"the two sides of {self.function.name} do not agree: in {reference.description}, "
                "`dec` gives another shared secret than `enc`."
            )
        return inputs[self.name]

    def forgeries(self, inputs: Values) -> list[Forgery]:
        if self.name != "dec":
            return []
        return [Forgery("a changed ciphertext", flipped(inputs, "ciphertext", 0))]
