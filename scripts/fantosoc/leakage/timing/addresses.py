"""Judges a secret address: which of its bits can change the time on this SoC."""

from fantosoc.leakage.timing.kinds import Kind
from fantosoc.soc import memory_map
from fantosoc.soc.config import SocConfig


def is_cached(soc: SocConfig, bypassed: bool) -> bool:
    return bool(soc.dcache_bytes) and not bypassed


def judge(soc: SocConfig, varying: int, bypassed: bool) -> Kind:
    """`varying` has the address bits that follow a secret. `bypassed` accesses pass any cache."""
    if not is_cached(soc, bypassed):
        return Kind.UNCACHED  # on-chip RAM answers every address in the same time
    return Kind.CACHE_LINE if varying >= memory_map.CACHE_LINE_BYTES else Kind.WITHIN_LINE
