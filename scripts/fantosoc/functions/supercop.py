"""Holds what SUPERCOP's APIs share: sizes from `api.h`, and a status that is 0 for success."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from fantosoc.errors import BadInput
from fantosoc.functions.call import RETURN, Call, Parameter, Routine, Values
from fantosoc.functions.function import Function, Linkage, Operation
from fantosoc.support.user_python import ModelReference

SUCCESS: Values = {RETURN: bytes(4)}
FAILURE: Values = {RETURN: b"\xff" * 4}  # stands for every status but 0


@dataclass(frozen=True, kw_only=True)
class SupercopFunction(Function):
    api: ClassVar[str]
    # The drivers and random generators of NIST's and PQClean's packages.
    replaced_sources: ClassVar[tuple[str, ...]] = (
        "genkat_*.c",
        "PQCgenKAT_*.c",
        "lwc_crypto_*.c",
        "randombytes.c",
    )

    def size(self, name: str) -> int:
        if self.header is None:
            raise BadInput(f"{self.name} has no implementation; add an [[impl]].")
        return self.header.sizes[name]

    def source_flags(self) -> list[str]:
        return [f"-D{self.api}_{name}={self.size(name)}" for name in self.size_names]


@dataclass(frozen=True)
class SupercopOperation(Operation):
    function: SupercopFunction

    def parameters(self) -> Sequence[Parameter]:
        """Return those of the C function, for an API in which they never vary."""
        raise NotImplementedError

    def routine(self, linkage: Linkage) -> tuple[str, Sequence[Parameter]]:
        """Return what the linker calls the C function, and its parameters."""
        header, name = linkage.header, self.function.symbols[self.name]
        assert header
        if linkage.prefix:  # the name may go without the API's
            return header.prototype(self.function.api, name).symbol, self.parameters()
        return header.symbol(name), self.parameters()

    @property
    def return_bytes(self) -> int:
        return len(SUCCESS[RETURN])

    def call(self, linkage: Linkage) -> Call:
        header, function = linkage.header, self.function
        assert header and function.header
        for name, size in header.sizes.items():
            if size != function.size(name):
                raise BadInput(
                    f"CRYPTO_{name} is {size} in {header} and {function.size(name)} in "
                    f"{function.header}; give each parameter set a [[function]] of its own."
                )
        advice = "add its file to `sources`, set `prefix`, or narrow `directions` in the [[impl]]"
        routine = Routine(*self.routine(linkage), advice)
        return Call(self.arguments(0), routine, "int", self.message)

    def outputs(self, written: Values) -> Values:
        return FAILURE if any(written[RETURN]) else super().outputs(written)

    def ask(self, model: ModelReference, *arguments: bytes) -> Any:
        """Call the model's function for this operation."""
        alone = model.attribute and callable(model.loaded) and not hasattr(model.loaded, self.name)
        function = model.loaded if alone else model.function(self.name)
        with model.blamed():
            return function(*arguments)
