"""Masked Fantomas, hardened by hand or by the build, beside its plain C."""

import pytest

from fantosoc.catalog.selection import Selection
from fantosoc.commands.leakage.power import command as examine
from fantosoc.commands.leakage.power.settings import PowerSettings
from fantosoc.lab import Lab

# Each kernel, with a message that fills it.
KERNELS = [("masked-lbox", 32), ("masked", 16), ("masked", 512)]


def leaking_signals(lab, cpu, impl, length, direction="encrypt", **settings):
    variants = examine.select(lab, Selection([cpu], ["fantomas"], [impl], ["ecb"], [direction]))
    chosen = PowerSettings("transition", traces=1000, message_bytes=length, **settings)
    (row,) = examine.examine(lab, variants, chosen)
    assert row.verdict.value is not None
    return {finding.samples[0].signal for finding in row.findings}


@pytest.mark.long
@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
@pytest.mark.parametrize(("impl", "length"), KERNELS)
def test_all_rounds_keep_their_shares_apart(lab, cpu, impl, length, direction):
    assert not leaking_signals(lab, cpu, impl, length, direction)


@pytest.mark.parametrize(
    ("impl", "length"),
    [KERNELS[0], *(pytest.param(*kernel, marks=pytest.mark.long) for kernel in KERNELS[1:])],
)
def test_plain_c_does_not(impl, length):
    plain = Lab(cflags="-DMASKED_PLAIN_C")
    assert leaking_signals(plain, "nios2", impl, length) - {"RAM cell"}
