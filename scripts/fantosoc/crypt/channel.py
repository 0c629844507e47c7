"""A running implementation, on any target, that takes a message piece by piece."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fantosoc.catalog.entries import USUAL_BATCH_BLOCKS
from fantosoc.catalog.variant import Variant
from fantosoc.catalog import cipher
from fantosoc.bench.measure import workload
from fantosoc.crypt import shared_memory
from fantosoc.errors import CheckFailed
from fantosoc.lab import Lab
from fantosoc.targets.session import Session

HOST_PIECE_BYTES = shared_memory.PIECE_BYTES
CONSOLE_PIECE_BYTES = 4096  # small, so that a simulator's progress shows
_SELF_TEST_BLOCKS = 3


@dataclass(frozen=True)
class Channel:
    crypt: Callable[[bytes, bytes, bytes, bytes], bytes]  # of the key, IV, data and tweak
    piece_bytes: int  # whole blocks; `crypt` takes that, and one block of padding


def self_test(running: shared_memory.Window | Session, variant: Variant) -> None:
    """Under a public key: the models are not constant time, so they never see the user's."""
    blocks = _SELF_TEST_BLOCKS
    if variant.cpu == "host":  # which can afford its batches too
        blocks += variant.impl.batch_blocks + USUAL_BATCH_BLOCKS
    call = workload(variant.cipher, blocks * variant.cipher.block_bytes, seed=0)
    inputs = (call.key, call.iv, call.data, call.tweak)
    wanted = cipher.crypt(variant.cipher, variant.mode, variant.direction, *inputs)
    if running.crypt(*inputs) != wanted:
        raise CheckFailed(f"{variant} gave an output that differs from the Python model's.")


@contextlib.contextmanager
def opened(lab: Lab, variant: Variant) -> Iterator[Channel]:
    block_bytes, on_host = variant.cipher.block_bytes, variant.cpu == "host"
    most = HOST_PIECE_BYTES if on_host else CONSOLE_PIECE_BYTES
    with shared_memory.opened(lab, variant) if on_host else lab.session(variant) as running:
        self_test(running, variant)
        yield Channel(running.crypt, most - most % block_bytes)
