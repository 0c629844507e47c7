"""Implements our reading of Fantomas*: Fantomas with the full-state round constants of Robin*.

We found no constants, code or vectors for Fantomas* itself, so this may not match anyone else's.
"""

import functools

from fantosoc.models import fantomas

_STEP = 2199


def _rotations(word: int) -> tuple[int, ...]:
    return tuple((word << by | word >> 16 - by) & fantomas.WORD_MASK for by in range(8))


SCHEDULE = tuple(
    _rotations(_STEP * number & fantomas.WORD_MASK) for number in range(fantomas.ROUNDS)
)

first_round = functools.partial(fantomas.first_round, schedule=SCHEDULE)
encrypt = functools.partial(fantomas.encrypt, schedule=SCHEDULE)
decrypt = functools.partial(fantomas.decrypt, schedule=SCHEDULE)
