"""The three kinds of catalog entry."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fantosoc.support.user_python import ModelReference

CPUS = ("vexriscv", "nios2", "nios2f", "host")
ISAS = ("vexriscv", "nios2", "host")  # the CPUs that firmware is written and built for
MODES = ("ecb", "cbc", "ctr")
DIRECTIONS = ("encrypt", "decrypt")
CONSTANT_TIME_CLAIMS = ("yes", "no", "heuristic")
RNGS = ("fast", "slow", "drbg")
NO_RNG = "none"
USUAL_BATCH_BLOCKS = 32
DESCRIPTION_SUFFIX = ".py"
UNIT_ID_BITS = 20  # the low bits of the system ID


def isa_of(cpu: str) -> str:
    """Intel's Nios II/f runs the very firmware that our `nios2` does."""
    return "nios2" if cpu == "nios2f" else cpu


def _masking(shares: int, rng: str) -> str:
    return f"{shares} share{'s' * (shares != 1)}, {rng}"


def form_name(impl: str, shares: int, rng: str) -> str:
    """What tables call an implementation with these shares and this generator."""
    return impl if rng == NO_RNG else f"{impl} ({_masking(shares, rng)})"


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


@dataclass(frozen=True)
class Cipher:
    """A block cipher. Its model has `encrypt(key, block)` and `decrypt(key, block)`, on bytes."""

    name: str
    summary: str
    block_bytes: int
    key_bytes: int
    tweak_bytes: int
    directions: tuple[str, ...]
    modes: tuple[str, ...]
    model: ModelReference
    baseline: str  # the implementation that speed-ups are measured against


@dataclass(frozen=True)
class Impl:
    """One way to compute a cipher, in C or assembly.

    In the catalog `shares` and `rng` are its defaults; a selection makes copies with others.
    """

    name: str
    summary: str
    cipher: Cipher
    sources: tuple[Path, ...]
    cpus: tuple[str, ...]
    units: tuple[Unit, ...]
    shares: int
    constant_time: str
    stack_bytes: int
    cflags: Mapping[str, tuple[str, ...]] = field(compare=False)
    share_range: range = range(1, 2)
    rng: str = NO_RNG
    folder: Path | None = None  # as for a unit
    cpu_features: tuple[str, ...] = ()  # that the host's processor must have
    batch_blocks: int = USUAL_BATCH_BLOCKS  # the most that it takes at once

    @property
    def masking(self) -> str:
        """Its shares and generator in words; empty if it uses no random numbers."""
        return "" if self.rng == NO_RNG else _masking(self.shares, self.rng)

    @property
    def is_generated(self) -> bool:
        """Its one source is a description, from which its C is written when it is first built."""
        return self.sources[0].suffix == DESCRIPTION_SUFFIX

    @property
    def symbol(self) -> str:
        """The prefix of every function that it exports."""
        return c_name(f"{self.cipher.name}_{self.name}")
