"""Reads from a cipher's model which bits of the key reach which S-box in its first rounds."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fantosoc.commands.leakage.attack.correlation import Bytes
from fantosoc.errors import BadInput
from fantosoc.functions.block_cipher import Cipher

_NAMES = ("first_round", "second_round", "third_round", "fourth_round")
_MAX_GUESSED_BITS = 8
_TRIALS = 32
_ADVICE = (
    "It must return the S-boxes' inputs, once the key is XORed in: a list of numbers below 256. "
    "Each byte of its arguments is a NumPy array of many, so index them and use operators."
)


class Round(NamedTuple):
    """Takes keys and blocks as rows. A guess is a little-endian number, with other bits zero."""

    inputs: Callable[[Bytes, Bytes], Bytes]  # a row for each S-box
    classes: int  # the values of an input
    guesses: list[list[int]]  # for each S-box, at the key bits that no earlier round took
    earlier: Bytes  # the other bits, as a key


class Intermediates(NamedTuple):
    rounds: list[Round]
    leftovers: list[int]  # guesses at the bits that no round took
    key_bytes: int
    block_bytes: int

    def as_rows(self, keys: Sequence[int]) -> Bytes:
        return np.array([list(key.to_bytes(self.key_bytes, "little")) for key in keys], np.uint8)


def _inputs(cipher: Cipher, name: str, tweak: bytes, keys: Bytes, blocks: Bytes) -> Bytes:
    function, tweaked = cipher.model.function(name), {"tweak": tweak} if tweak else {}
    keys = np.broadcast_to(keys, (len(blocks), cipher.key_bytes))
    arguments = (list(rows.T.astype(np.int64, order="C")) for rows in (keys, blocks))
    try:
        with cipher.model.blamed():
            values = np.array(function(*arguments, **tweaked), np.int64)
            if values.shape[1:] != (len(blocks),) or not 0 <= values.min() <= values.max() < 256:
                raise ValueError(f"`{name}` returned something else")
    except BadInput as error:
        raise BadInput(f"{error}. {_ADVICE}") from error
    return values.astype(np.uint8)


def _subsets(bits: Bytes) -> list[int]:
    subsets = [0]
    for bit in np.flatnonzero(bits).tolist():
        subsets += [subset | 1 << bit for subset in subsets]
    return subsets


def intermediates_of(cipher: Cipher, tweak: bytes) -> Intermediates:
    """Flip each bit of some random keys, and see which inputs change."""
    if not cipher.key_bytes:
        raise BadInput(f"{cipher.name} has no key to recover; use `leak power`.")
    source, rounds = np.random.default_rng(0), list[Round]()
    keys = source.integers(0, 256, (_TRIALS, cipher.key_bytes), np.uint8)
    blocks = source.integers(0, 256, (_TRIALS, cipher.block_bytes), np.uint8)
    unknown = np.ones(8 * cipher.key_bytes, np.uint8)
    flips = np.packbits(np.diag(unknown), axis=1, bitorder="little")
    for name in _NAMES:
        if not hasattr(cipher.model.loaded, name):
            break
        inputs = functools.partial(_inputs, cipher, name, tweak)
        values, earlier = inputs(keys, blocks), ~np.packbits(unknown, bitorder="little")
        changes = [(inputs(keys ^ flip, blocks) != values).any(axis=1) for flip in flips]
        reached = np.array(changes).T & unknown
        added = values ^ inputs(keys & earlier, blocks)
        if (added != inputs(keys, ~blocks) ^ inputs(keys & earlier, ~blocks)).any():
            raise BadInput(f"{cipher.model}: `{name}` does more than XOR the key. {_ADVICE}")
        if reached.sum(axis=0).max() != 1 or reached.sum(axis=1).max() > _MAX_GUESSED_BITS:
            raise BadInput(
                f"{cipher.model}: each value of `{name}` must take its own bits of the key, "
                f"and at most {_MAX_GUESSED_BITS} that no earlier round took."
            )
        classes = 1 << int(values.max()).bit_length()
        rounds.append(Round(inputs, classes, list(map(_subsets, reached)), earlier))
        unknown = unknown & ~reached.any(axis=0)
        if unknown.sum() <= _MAX_GUESSED_BITS:
            return Intermediates(rounds, _subsets(unknown), cipher.key_bytes, cipher.block_bytes)
    raise BadInput(
        f"the power attack on {cipher.name} cannot reach {unknown.sum()} bits of the key: "
        f"{cipher.model} needs a function `{name}(key, block)` that takes them. {_ADVICE}"
    )
