"""Reads the user's choice of cache sizes, and of the size and kind of RAM."""

import re
from dataclasses import dataclass

from fantosoc.errors import BadInput
from fantosoc.soc.memory_map import MAX_RAM_BYTES

CACHE_SIZES = tuple(512 << step for step in range(7))
MAX_WAIT_STATES = 255
_MIN_RAM_BYTES = 1024

SDRAM_ROW_BYTES = 2048  # in the IS42S16320 of the DE0-CV, DE10-Lite and DE10-Standard
_SDRAM_LATENCY = 10  # about what a lone read of an open row adds


@dataclass(frozen=True, order=True)
class Memory:
    sdram: bool = False
    wait_states: int = 0

    @classmethod
    def named(cls, name: object) -> "Memory":
        text = str(name).strip().lower()
        if text in ("onchip", "sdram"):
            return cls(sdram=text == "sdram")
        if (wait := re.fullmatch(r"wait:([0-9]{1,6})", text)) and int(wait[1]) <= MAX_WAIT_STATES:
            return cls(wait_states=int(wait[1]))
        raise BadInput(
            f"--memory cannot be {str(name)[:40]!r}; give onchip, sdram, or wait:N with N from 0 "
            f"to {MAX_WAIT_STATES}."
        )

    @property
    def latency(self) -> int:
        """Estimate the cycles that an access takes beyond on-chip RAM's, for limits."""
        return _SDRAM_LATENCY if self.sdram else self.wait_states

    def __str__(self) -> str:
        if self.sdram:
            return "sdram"
        return f"wait:{self.wait_states}" if self.wait_states else "onchip"


ON_CHIP = Memory()


def _byte_count(size: object) -> int | None:
    """Parse a size such as 8192, "8k" or "1 MiB"."""
    text = re.sub("[,_]", "", str(size).strip().lower())
    number = re.fullmatch(r"([0-9]{1,12}) ?(?:([km])(?:i?b)?)?", text)
    return int(number[1]) << {"k": 10, "m": 20}.get(number[2], 0) if number else None


def ram_size(size: object) -> int:
    """Parse the value of `--ram`, and round it down to whole words."""
    if (count := _byte_count(size)) and _MIN_RAM_BYTES <= count <= MAX_RAM_BYTES:
        return count // 4 * 4
    raise BadInput(
        f"--ram cannot be {str(size)[:40]!r}; give a size from {size_label(_MIN_RAM_BYTES)} to "
        f"{size_label(MAX_RAM_BYTES)}, such as 262144, 256k or 1M."
    )


def cache_bytes(flag: str, size: object) -> int:
    """Parse the size of a cache. Only `--dcache` may be "none", which gives 0."""
    text, optional = str(size).strip().lower(), flag == "dcache"
    if optional and text in ("none", "0"):
        return 0
    if (count := _byte_count(size)) and count in CACHE_SIZES:
        return count
    allowed = [str(choice) for choice in CACHE_SIZES]
    if optional:
        allowed.append("none")
    raise BadInput(
        f"--{flag} cannot be {str(size)[:40]!r}; give {', '.join(allowed[:-1])} or {allowed[-1]}."
    )


def size_label(count: int) -> str:
    if not count:
        return "none"
    if count % 1024:
        return f"{count:,} B"
    return f"{count >> 10} KiB" if count % (1 << 20) else f"{count >> 20} MiB"
