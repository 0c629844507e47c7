"""Runs the prime-and-probe spy against one implementation, until it has the key or runs out."""

import contextlib
import functools
import random

import numpy as np

from fantosoc.catalog.variant import Variant
from fantosoc.errors import CheckFailed
from fantosoc.lab import Lab
from fantosoc.leakage.attack import key_search
from fantosoc.leakage.attack.key_search import Sightings
from fantosoc.models import fantomas
from fantosoc.report.document import Row
from fantosoc.support.parallel import parallel_map
from fantosoc.support.progress import Progress
from fantosoc.targets.session import Call, Session

_SPY = ("sw/apps/spy/spy.c", "sw/apps/spy/victim.c")
_BATCH = 250
_SPIES = 2  # not the number of cores, so that a seed gives the same run on every machine
_BLOCK_BYTES = 16
_SIGHTING = np.dtype([("ciphertext", "<u2", 8), ("evicted", "u1", key_search.WATCHED_LINES // 8)])


def _watch(key: bytes, batch: tuple[Session, bytes, int]) -> Sightings:
    session, first, count = batch
    reply = session.call(Call(key, first, bytes([count])))
    records = np.frombuffer(reply.data, _SIGHTING)
    ciphertexts = records["ciphertext"]
    plaintexts = np.vstack([np.frombuffer(first, "<u2"), ciphertexts[:-1]])
    if any(
        fantomas.encrypt(key, plaintext.tobytes()) != ciphertext.tobytes()
        for plaintext, ciphertext in zip(plaintexts, ciphertexts, strict=True)
    ):
        variant = session.runner.variant
        raise CheckFailed(f"{variant} gave an output that differs from the Python model's.")
    evicted = np.unpackbits(records["evicted"], axis=1, bitorder="little")
    return Sightings(plaintexts, ciphertexts, evicted == 0)


def _joined(parts: list[Sightings]) -> Sightings:
    return Sightings(
        np.vstack([part.plaintexts for part in parts]),
        np.vstack([part.ciphertexts for part in parts]),
        np.vstack([part.unused for part in parts]),
    )


def attack(lab: Lab, variant: Variant, budget: int, seed: int) -> Row:
    """The key goes to the victim, to the check of its outputs and to the score; nowhere else."""
    source = random.Random(seed)
    key = source.randbytes(variant.cipher.key_bytes)
    parts: list[Sightings] = []
    history: list[tuple[int, int]] = []
    done = bits = 0
    with contextlib.ExitStack() as stack:
        spies = [stack.enter_context(lab.session(variant, _SPY)) for _ in range(_SPIES)]
        progress = stack.enter_context(Progress(f"Attacking {variant.impl.name} on {variant.cpu}"))
        while done < budget:
            counts = [min(_BATCH, budget - start) for start in range(done, budget, _BATCH)]
            batches = [
                (spy, source.randbytes(_BLOCK_BYTES), count)
                for spy, count in zip(spies, counts, strict=False)
            ]
            parts += parallel_map(functools.partial(_watch, key), batches)
            seen = _joined(parts)
            deduction = key_search.deduce(seen)
            done, bits = len(seen.unused), key_search.score(deduction, key)
            history.append((done, bits))
            progress.show(f"{bits} key bits after {done:,} of at most {budget:,} encryptions")
            if deduction.key is not None:
                break
    return {
        **variant.fields(),
        "test": "attack",
        "seed": seed,
        "leaks": bits > 0,
        "key_bits_recovered": bits,
        "traces": done,
        "distinct_sightings": len(np.unique(seen.unused, axis=0)),
        "progress": history,
        "cflags": spies[0].runner.cflags,
        "source": "simulation",
    }
