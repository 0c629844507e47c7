"""A custom-instruction unit: its ports, its opcodes and its model."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fantosoc.support.user_python import ModelReference

UNIT_ID_BITS = 20  # the low bits of the system ID


def c_name(name: str) -> str:
    return name.replace("-", "_")


@dataclass(frozen=True)
class Unit:
    """A custom-instruction unit. Its model is a function `(n, dataa, datab) -> result`."""

    name: str
    summary: str
    rtl: tuple[Path, ...]
    top: str
    model: ModelReference
    opcodes: int
    first_opcode: int
    latency: int  # clock edges from `start` to `done`; 0 is combinational, with no clock at all
    id_bit: int
    # It remembers earlier instructions. Then `latency` is the longest, and the model is a class
    # whose instances are such functions.
    stateful: bool = False
    folder: Path | None = None  # the user's folder that it comes from; None if it is ours

    def new_model(self) -> Callable[[int, int, int], int]:
        """The model as it is after reset."""
        model: Callable[[int, int, int], int] = (
            self.model.loaded() if self.stateful else self.model.loaded
        )
        return model

    @property
    def selector_bits(self) -> int:
        """Width of the `n` port; 0 means that there is none."""
        return (self.opcodes - 1).bit_length()

    @property
    def ports(self) -> dict[str, tuple[str, int]]:
        """The direction and width of each."""
        ports = {"dataa": ("input", 32), "datab": ("input", 32), "result": ("output", 32)}
        if self.selector_bits:
            ports["n"] = ("input", self.selector_bits)
        if self.latency:
            ports |= dict.fromkeys(("clk", "clk_en", "reset", "start"), ("input", 1))
            ports["done"] = ("output", 1)
        return ports

    @property
    def opcode_range(self) -> range:
        return range(self.first_opcode, self.first_opcode + (1 << self.selector_bits))

    @property
    def instance(self) -> str:
        """Its name in a system, from which Intel's tools derive the C macro's name."""
        return f"{c_name(self.name)}_0"
