"""The vector kernels on this machine, under the sanitizers, on more than tests/crypto's lengths."""

import dataclasses

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crypto.host import Driver, Layout, Subject
from crypto.subjects import needs_features
from fantosoc.catalog.manifest import builtin_catalog
from host import wide_calls

WIDE = (
    "fantomas_sse_x16",
    "fantomas_avx2",
    "fantomas_avx512",
    "fantomas_masked_avx2",
    "fantomas_neon_x16",
    "present80_sse",
    "present80_avx2",
    "present80_neon",
)
offsets = st.integers(0, 31)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((impl, level), id=impl.symbol + level, marks=[needs_features(impl), *marks])
        for impl in builtin_catalog().impls
        if impl.symbol in WIDE
        for level, marks in (("-O0", []), ("-O2", [pytest.mark.long]))
    ],
)
def kernel(request):
    impl, level = request.param
    with Driver(Subject.of(impl), level) as driver:
        driver.subject = wide_calls.with_quick_model(driver.subject)
        yield driver, impl.batch_blocks


def test_lengths_around_each_batch(kernel):
    wide_calls.check_lengths(*kernel)


def test_counters_carry_anywhere(kernel):
    wide_calls.check_carries(*kernel)


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(data=st.data(), layout=st.builds(Layout, offsets, st.none() | offsets, offsets, offsets))
def test_any_length_and_alignment(kernel, data, layout):
    driver, batch = kernel
    function = data.draw(st.sampled_from(driver.subject.functions))
    size = data.draw(st.integers(0, 2 * batch + 35)) * driver.subject.block_bytes
    wide_calls.check(driver, function, size + data.draw(st.integers(0, 15)), layout)


def test_a_counter_that_does_not_carry_is_caught(kernel):
    driver, batch = kernel
    honest = driver.subject
    top = wide_calls.inputs(honest, 0)[1][:1]
    driver.subject = dataclasses.replace(
        honest, encrypt=lambda key, block: honest.encrypt(key, top + block[1:])
    )
    try:
        with pytest.raises(AssertionError, match="ctr of"):
            wide_calls.check_carries(driver, batch)
    finally:
        driver.subject = honest
