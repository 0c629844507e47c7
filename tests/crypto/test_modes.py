"""Every implementation against the Python model, under the address and UB sanitizers."""

import itertools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crypto.host import Driver, Layout
from crypto.subjects import IMPLEMENTATIONS, SKIPPED, TOYS

OFFSETS = range(4)
LAYOUTS = [Layout(*offsets) for offsets in itertools.product(OFFSETS, (None, *OFFSETS))]
LONGEST_BYTES = 600  # more than two of any subject's stack chunks

layouts = st.builds(
    Layout,
    input=st.sampled_from(OFFSETS),
    output=st.sampled_from((None, *OFFSETS)),
    iv=st.sampled_from(OFFSETS),
    key=st.sampled_from(OFFSETS),
)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((subject, level), id=f"{subject.symbol}{level}", marks=marks)
        for subject in IMPLEMENTATIONS + TOYS
        for level, marks in (("-O0", ()), ("-O2", pytest.mark.long))
    ]
    + SKIPPED,
)
def driver(request):
    with Driver(*request.param) as running:
        yield running


def check_random(driver, rng, function, size, layout, iv=None):
    subject = driver.subject
    if function != "ctr":
        size -= size % subject.block_bytes
    key, iv = rng.randbytes(subject.key_bytes), iv or rng.randbytes(subject.block_bytes)
    driver.check(function, key, iv, rng.randbytes(size), layout)


@pytest.mark.full
@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(data=st.data(), layout=layouts, size=st.integers(0, LONGEST_BYTES), seed=st.integers(0))
def test_any_call_matches_the_model(driver, data, layout, size, seed):
    function = data.draw(st.sampled_from(driver.subject.functions))
    check_random(driver, random.Random(seed), function, size, layout)


def test_lengths_from_zero(driver):
    rng, block = random.Random(1), driver.subject.block_bytes
    for function in driver.subject.functions:
        for size in range(0, 4 * block + 1, 1 if function == "ctr" else block):
            for layout in (Layout(), Layout(iv=1), Layout(1, None)):
                check_random(driver, rng, function, size, layout)


def test_every_alignment_and_in_place(driver):
    rng, size = random.Random(2), 3 * driver.subject.block_bytes + 1
    for function, layout in itertools.product(driver.subject.functions, LAYOUTS):
        check_random(driver, rng, function, size, layout)


def test_chaining_across_stack_chunks(driver):
    rng = random.Random(3)
    for function, offset, in_place in itertools.product(driver.subject.functions, (0, 3), (0, 1)):
        layout = Layout(offset, None if in_place else offset)
        check_random(driver, rng, function, LONGEST_BYTES, layout)


def test_counter_carries_through_every_bit(driver):
    if "ctr" not in driver.subject.functions:
        return
    rng, block = random.Random(4), driver.subject.block_bytes
    for ones in range(2, 8 * block + 1):
        # The carry stops at bit `ones`, and leaves from each of the four blocks in turn.
        counter = (rng.getrandbits(8 * block) << ones + 1 | (1 << ones) - 1) - ones % 4
        iv = (counter % (1 << 8 * block)).to_bytes(block)
        check_random(driver, rng, "ctr", 4 * block - rng.randrange(2), rng.choice(LAYOUTS[:7]), iv)


def test_wipe_erases_the_context(driver):
    key = random.Random(5).randbytes(driver.subject.key_bytes)
    before, after = driver.call("encrypt_blocks", key, b"", b"", Layout()).contexts
    assert any(before)
    assert after == bytes(len(before))
