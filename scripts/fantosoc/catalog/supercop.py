"""What SUPERCOP's interfaces share. Each is a module: aead.py, hash.py and kem.py."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from fantosoc.catalog.api_header import ApiHeader
from fantosoc.catalog.c_function import RETURN, CallOperation, CFunction
from fantosoc.catalog.function import Values
from fantosoc.errors import BadInput
from fantosoc.support.user_python import ModelReference

if TYPE_CHECKING:
    from fantosoc.catalog.impl import Impl

SUCCESS: Values = {RETURN: bytes(4)}
FAILURE: Values = {RETURN: b"\xff" * 4}  # stands for every status but 0


@dataclass(frozen=True)
class ApiFunction(CFunction):
    header: ApiHeader | None  # that of its first implementation

    api: ClassVar[str]
    size_names: ClassVar[tuple[str, ...]]
    symbols: ClassVar[Mapping[str, str]]  # by operation
    usual_random_bytes: ClassVar[int] = 0

    def size(self, name: str) -> int:
        if self.header is None:
            raise BadInput(f"{self.name} has no implementation; add an [[impl]].")
        return self.header.sizes[name]

    def check_sizes(self, impl: "Impl") -> None:
        assert impl.header and self.header
        for name, size in impl.header.sizes.items():
            if size != self.size(name):
                raise BadInput(
                    f"CRYPTO_{name} is {size} in {impl.header.path} and {self.size(name)} in "
                    f"{self.header.path}; give each parameter set a [[function]] of its own."
                )

    def source_flags(self) -> list[str]:
        return [f"-D{self.api}_{name}={self.size(name)}" for name in self.size_names]


@dataclass(frozen=True)
class ApiCall(CallOperation):
    function: ApiFunction

    def entry_point(self, impl: "Impl") -> str:
        assert impl.header
        return impl.header.symbol(self.function.symbols[self.name])

    def exports(self, impl: "Impl") -> dict[str, str]:
        self.function.check_sizes(impl)
        advice = "add its file to `sources`, set `prefix`, or narrow `directions` in the [[impl]]"
        return {self.entry_point(impl): advice}

    def meaningful(self, written: dict[str, bytes]) -> Values:
        return FAILURE if any(written[RETURN]) else written

    def ask(self, model: ModelReference, *arguments: bytes) -> Any:
        """Calls the model's function for this operation."""
        alone = model.attribute and callable(model.loaded) and not hasattr(model.loaded, self.name)
        function = model.loaded if alone else model.function(self.name)
        with model.blamed():
            return function(*arguments)
