"""What no output of masked-avx2 can show: its masks are fresh, and its XORs keep their order."""

import itertools
import math
import operator
import re
from pathlib import Path

import pytest

from crypto.host import INCLUDES, WARNINGS, run
from crypto.subjects import needs_features
from crypto.test_gadget import xor
from fantosoc.catalog.manifest import builtin_catalog
from host.machines import installed

(IMPL,) = (impl for impl in builtin_catalog().impls if impl.symbol == "fantomas_masked_avx2")
pytestmark = needs_features(IMPL)

GADGET = """
#include "vector/avx2.h"
#include "fantomas/host/vector_masking.h"
void gadget(vector *restrict sum, const vector *restrict inputs)
{
    multiply_vectors(sum, inputs, inputs + SHARES, EITHER, inputs + 2 * SHARES);
}
"""
OPERATIONS = {"and": operator.and_, "or": operator.or_, "xor": operator.xor, "mov": int}


@pytest.mark.parametrize(("shares", "rng"), [(2, "RNG_FAST"), (3, "RNG_FAST"), (2, "RNG_DRBG")])
def test_every_product_has_masks_of_its_own(tmp_path, shares, rng):
    flags = ("-mavx2", f"-DSHARES={shares}", f"-DRNG={rng}", *WARNINGS, *INCLUDES)
    run("gcc", *flags, Path(__file__).parent / "c/print_masks.c", cwd=tmp_path)
    masks = run(tmp_path / "a.out").split()
    bits = 4 * 32 * 12 * 16 * 11 * math.comb(shares, 2)
    assert len(masks) == bits // 32
    assert len(set(masks)) >= len(masks) - 2  # by chance; one reused vector would repeat eight
    assert set(run(tmp_path / "a.out", "zeros").split()) == {"0"}


def leaks(source, compiler, shares, either, *flags):
    """Follows the compiled gadget on truth tables, as crypto/test_gadget.py does on the SoCs."""
    flags = ("-mavx2", f"-DSHARES={shares}", f"-DEITHER={either:d}", *flags, *INCLUDES)
    listing = run(installed(compiler), *flags, "-S", "-o-", source)
    count = 2 * shares + math.comb(shares, 2)
    inputs = [sum(1 << row for row in range(1 << count) if row >> n & 1) for n in range(count)]
    sums = [f"{32 * n or ''}(%rdi)" for n in range(shares)]
    places = {f"{32 * n or ''}(%rsi)": table for n, table in enumerate(inputs)}
    places |= dict.fromkeys(sums, 0)
    values = set(inputs)
    for name, fields in re.findall(r"^\tvp?(and|or|xor|mov)\w*\t([^#\n]*)", listing, re.M):
        *operands, result = fields.strip().split(", ")
        places[result] = OPERATIONS[name](*map(places.get, operands))
        values.add(places[result])
    a, b = xor(inputs[:shares]), xor(inputs[shares : 2 * shares])
    assert xor(map(places.get, sums)) == (a | b if either else a & b)
    return any(
        len({(xor(probes) & case).bit_count() for case in (a & b, a & ~b, ~a & b, ~(a | b))}) > 1
        for order in range(1, shares)
        for probes in itertools.combinations(values, order)
    )


@pytest.mark.parametrize("either", [False, True], ids=["and", "or"])
@pytest.mark.parametrize(("compiler", "shares"), [("gcc", 2), ("gcc", 3), ("clang", 2)])
def test_the_compiled_multiplication_hides_its_operands(c_file, compiler, shares, either):
    assert not leaks(c_file(GADGET), compiler, shares, either, "-O2")


def test_without_the_barriers_the_compiler_breaks_it(c_file):
    assert leaks(c_file(GADGET), "gcc", 2, False, "-O2", "-DVECTOR_BARRIER(variable)=")
