"""The coins of a post-quantum known answer.

NIST's generator moves on after each request, so its bytes depend on the sizes that a KEM asks for.
The reference shows those sizes.
"""

from fantosoc.catalog.c_function import COINS, CallOperation
from fantosoc.catalog.function import Values
from fantosoc.catalog.reference import Reference
from fantosoc.errors import BadInput
from fantosoc.models.ctr_drbg import CtrDrbg

_MOST_ATTEMPTS = 64


def inputs(reference: Reference, step: str, seed: bytes, public_key: bytes) -> Values:
    """Of `keypair`, or of the `enc` that follows it."""
    assert isinstance(reference.operation, CallOperation)
    earlier: list[int] = []
    for name, given in (("keypair", {}), ("enc", {"public_key": public_key})):
        operation, sizes = reference.operation.sibling(name), reference.usual_draws.get(name, [])
        # Each attempt is right for longer than the last, even under rejection sampling.
        for _ in range(_MOST_ATTEMPTS):
            generator = CtrDrbg(seed)
            coins = [generator.draw(size) for size in (*earlier, *sizes)][len(earlier) :]
            found = {**given, COINS: b"".join(coins)}
            if (drawn := reference.draws(operation, found)) == sizes:
                break
            sizes = drawn
        else:
            raise BadInput(
                f"{operation.function.name} {name} does not ask `randombytes` for the same sizes "
                "twice, so a known answer's seed cannot be replayed."
            )
        earlier = reference.usual_draws[name] = sizes
        if name == step:
            break
    return found
