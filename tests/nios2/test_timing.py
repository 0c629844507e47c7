"""The core against the Nios II/f timing table in hw/rtl/nios2/README.md, line by line.

The expected numbers come from that table. Each test also runs on a core with every assumed timing
changed, where the assumed lines must move as documented and Intel's lines must stay.
"""

import itertools
import random

import pytest

from fantosoc.catalog.manifest import builtin_catalog
from fantosoc.cores.nios2 import NIOS2
from fantosoc.soc import memory_map
from fantosoc.soc.system import System
from hdl.specimens import TEST_RTL, slow_sum
from nios2.model.encoding import BA, EA, RA, encode
from nios2.stopwatch import (
    BODY,
    BODY_ADDRESS,
    BYPASSED_DATA,
    DATA,
    NOP,
    PASS,
    constant,
    cycles,
    gaps,
    passes,
)
from nios2.timing_words import (
    CLEAN,
    DIRTY,
    LATE,
    LOADS,
    PROMPT,
    RESULT,
    SHIFTS,
    SHIFTS_BY,
    SKIPPED,
    STORES,
    USES,
    X,
    Y,
    access,
    address_in,
    custom,
    i_type,
    r_type,
    shift_by,
)

SLOW_SUM = slow_sum(TEST_RTL / "slow_sum.sv")
UNITS = (*builtin_catalog().units.values(), SLOW_SUM)
DEFAULT = {
    "BrCycles": 2,
    "FlushCycles": 4,
    "BypassLoadCycles": 5,
    "BypassStoreCycles": 3,
    "FillCycles": 12,
    "VictimBuffered": 1,
    "StoreDataStalls": 1,
    "StoreToLoadCycles": 0,
    "HistoryBits": 8,
    "InitialCounter": 1,
}
CHANGED = dict(zip(DEFAULT, (4, 5, 9, 6, 20, 0, 0, 2, 0, 2), strict=True))
DEFAULT_CORE = System(NIOS2, units=UNITS)
CHANGED_CORE = System(NIOS2, units=UNITS, core_parameters=tuple(CHANGED.items()))
LINE_WORDS = memory_map.CACHE_LINE_BYTES // 4
SAME_LINE = DEFAULT_CORE.dcache_bytes  # an offset that keeps the index and changes the tag
LATE_STALLS = [2, 1, 0, 0]  # at distances 1 to 4


@pytest.fixture(
    params=[DEFAULT_CORE, pytest.param(CHANGED_CORE, marks=pytest.mark.full)],
    ids=["default", "changed"],
)
def core(request):
    return request.param


@pytest.fixture
def assumed(core):
    return CHANGED if core is CHANGED_CORE else DEFAULT


def stalls(core, producer, consumer):
    """What a dependence adds at each distance, over the same two instructions far apart."""
    *near, apart = (
        cycles(core, [producer, *[NOP] * between, consumer], CLEAN) - between
        for between in (0, 1, 2, 3, 8)
    )
    return [cost - apart for cost in near]


def test_the_stopwatch_counts_nothing_but_its_body(core):
    assert [cycles(core, [NOP] * count) for count in (0, 1, 20)] == [0, 1, 20]


@pytest.mark.parametrize(
    ("table", "expected"), [(PROMPT, [0] * 4), (LATE, LATE_STALLS)], ids=["prompt", "late"]
)
def test_one_cycle_instructions_and_when_their_results_are_ready(core, table, expected):
    for name, word in table.items():
        assert cycles(core, [word] * 4, CLEAN) == 4, name
        for use in USES:
            assert stalls(core, word, use) == expected, name


def test_every_kind_of_operand_waits_for_a_late_result(core):
    pointer = encode("slli", a=DATA, c=RESULT)
    for name in ("ldw", "stw", "slli", "muli"):
        assert stalls(core, pointer, encode(name, a=RESULT)) == LATE_STALLS, name
    waiting_branch = [pointer, encode("beq", a=RESULT)]
    assert cycles(core, waiting_branch, warm_up=12) == 1 + 2 + 1
    assert cycles(core, [encode("slli", a=X, c=RA), encode("ret")], address_in(X, 2)) == 1 + 2 + 3


def test_a_late_result_that_is_not_read_stalls_nothing(core):
    assert stalls(core, LATE["ldw"], encode("addi", b=RESULT)) == [0] * 4
    assert stalls(core, encode("ldw", a=DATA), NOP) == [0] * 4  # into r0


def test_store_hit(core):
    for name in STORES:
        assert cycles(core, [access(name)] * 4, CLEAN) == 4, name


def test_store_of_a_late_result(core, assumed):
    expected = LATE_STALLS if assumed["StoreDataStalls"] else [0] * 4
    assert stalls(core, LATE["mul"], access("stw")) == expected


def test_load_after_a_store(core, assumed):
    assert stalls(core, access("stw"), access("ldw")) == [assumed["StoreToLoadCycles"], 0, 0, 0]
    assert stalls(core, access("stw"), access("ldw", offset=4)) == [0] * 4


def test_shifts_and_multiplies_cost_the_same_for_all_operands(core):
    generator = random.Random(1)
    values = [0, 1, 0xFFFF, 0x10000, 2**31, 2**32 - 1, generator.getrandbits(32)]
    pairs = [*itertools.product(values, values), *((values[-1], count) for count in range(32))]
    for x, y in pairs:
        words = [r_type(name) for name in (*SHIFTS, "mul")] + [i_type("muli", y % 2**16)]
        words += [shift_by(name, y % 32) for name in SHIFTS_BY]
        body = [each for word in words for each in (word, USES[0])]
        assert gaps(core, body, constant(X, x) + constant(Y, y)) == [1, 3] * len(words) + [1]


def test_multicycle_custom(core):
    assert cycles(core, [custom(SLOW_SUM)]) == SLOW_SUM.latency + 2
    assert cycles(core, [custom(SLOW_SUM)] * 3) == 3 * (SLOW_SUM.latency + 2)
    assert stalls(core, custom(SLOW_SUM), USES[0]) == LATE_STALLS


def test_jumps(core, assumed):
    assert cycles(core, [encode("br", immediate=4), SKIPPED]) == assumed["BrCycles"]
    for name in ("call", "jmpi"):
        jump = encode(name, immediate=(BODY_ADDRESS + 8) % 2**28 // 4)
        assert cycles(core, [jump, SKIPPED]) == 2, name
    for name in ("jmp", "callr", "ret"):
        assert cycles(core, [encode(name, a=RA), SKIPPED], address_in(RA, 2)) == 3, name


@pytest.mark.parametrize(
    ("name", "taken_if_less"),
    [("beq", 0), ("bne", 1), ("bge", 0), ("blt", 1), ("bgeu", 0), ("bltu", 1)],
)
def test_branches(core, name, taken_if_less):
    """Each goes one way for 16 passes, and then the other way."""
    for compare, less_at_first in (("cmplti", 1), ("cmpgei", 0)):
        before = [encode(compare, a=PASS, b=X, immediate=16)]
        costs = [cycles(core, [encode(name, b=X)], before, warm_up) for warm_up in (15, 16)]
        assert costs == [2 if taken_if_less == less_at_first else 1, 4]


def test_a_new_branch_meets_the_initial_counter(core, assumed):
    """The first pass jumps over it."""
    before = [
        *address_in(X, 1),
        encode("cmpeqi", a=PASS, b=Y),
        encode("slli", a=Y, c=Y, immediate=2),
        encode("add", a=X, b=Y, c=X),
    ]
    costs = [
        cycles(core, [encode("jmp", a=X), encode(name)], before) - 3 for name in ("beq", "bne")
    ]
    assert costs == ([2, 4] if assumed["InitialCounter"] >= 2 else [4, 1])


def mispredictions(core, period):
    """In one settled period of a branch that is taken all times but one."""
    before = [
        encode("addi", a=Y, b=Y, immediate=1),
        encode("cmpnei", a=Y, b=X, immediate=period),
        encode("mul", a=X, b=Y, c=Y),
    ]
    settled = itertools.islice(passes(core, [encode("bne", a=X)], before), 40, 40 + period)
    return [sum(each) - 1 for each in settled].count(4)


def test_history_learns_patterns_as_long_as_itself(core, assumed):
    for period in (2, 3, 9, 10):
        assert bool(mispredictions(core, period)) == (period > assumed["HistoryBits"] + 1), period


def test_counters_have_two_bits():
    """With no history, they miss the end of a loop, where one bit would miss its start too."""
    assert mispredictions(CHANGED_CORE, 10) == 1


@pytest.mark.parametrize(("words_apart", "second_branch"), [(1, 1), (128, 1), (256, 4)])
def test_there_are_256_counters(words_apart, second_branch):
    """With no history, a taken branch misleads an untaken one only if they share a counter."""
    body = [encode("beq"), *[NOP] * (words_apart - 1), encode("bne")]
    assert gaps(CHANGED_CORE, body, warm_up=4)[-1] == second_branch


def test_instructions_that_flush_the_pipeline(core, assumed):
    flush = assumed["FlushCycles"]
    assert cycles(core, [encode("flushp")]) == flush
    assert cycles(core, [encode("wrctl", immediate=3)]) == flush
    assert cycles(core, [encode("eret"), SKIPPED], address_in(EA, 2)) == flush
    assert cycles(core, [encode("bret"), SKIPPED], address_in(BA, 2)) == flush
    assert gaps(core, [encode("break")]) == [1, flush, flush]  # there, and back by `bret`


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        pytest.param(encode("trap"), 3, id="trap"),
        pytest.param(SKIPPED, 5, id="illegal"),
        *(
            pytest.param(r_type(name), 4, id=name)
            for name in ("mulxss", "mulxsu", "mulxuu", "div", "divu")
        ),
    ],
)
def test_exceptions(core, assumed, word, cause):
    flush = assumed["FlushCycles"]
    assert gaps(core, [word]) == [1, flush, flush]  # there, and back by `eret`
    # The `exception` register holds four times the cause, so this jump passes that many words.
    jump_by_cause = [
        encode("rdctl", c=X, immediate=7),
        encode("add", a=X, b=BODY, c=X),
        *[NOP] * 2,
    ]
    body = [encode("jmp", a=X), *[NOP] * 7]
    assert cycles(core, body, [word, *jump_by_cause]) == 3 + len(body) - cause


def test_cache_instructions(core):
    for name, state in itertools.product(("flushd", "flushda", "initd", "initda"), ([], CLEAN)):
        assert cycles(core, [encode(name, a=DATA)], state) == 2, name
    for name in ("initd", "initda"):
        assert cycles(core, [encode(name, a=DATA)], DIRTY) == 2, name
    assert cycles(core, [encode("flushda", a=DATA, immediate=SAME_LINE)], DIRTY) == 2
    for name in ("flushi", "initi"):
        assert cycles(core, [encode(name, a=DATA)]) == 4, name
    assert cycles(core, [encode("sync")]) == 1


def test_flushing_a_dirty_line_copies_it_out_and_writes_it(core):
    for name in ("flushd", "flushda"):
        assert cycles(core, [encode(name, a=DATA)], DIRTY) == 2 + 2 * LINE_WORDS, name


def test_bypassed_accesses(core, assumed):
    for names, parameter in ((LOADS, "BypassLoadCycles"), (STORES, "BypassStoreCycles")):
        for name in names:
            for word in (access(f"{name}io"), access(name, BYPASSED_DATA)):
                assert cycles(core, [word]) == assumed[parameter], name
                assert cycles(core, [word] * 3) == 3 * assumed[parameter], name
    assert stalls(core, access("ldwio"), USES[0]) == LATE_STALLS


def test_a_bypassed_load_costs_the_same_at_every_address_and_in_every_cache_state(core, assumed):
    first, last = memory_map.RAM_BASE, memory_map.RAM_BASE + memory_map.RAM_BYTES - 1
    addresses = [first, last, *range(first + 0x4000, first + 0x4020)]
    addresses += random.Random(1).sample(range(first + 0x4000, last - SAME_LINE), 16)
    for address in addresses:
        neighbour = -SAME_LINE if address == last else SAME_LINE
        pointers = constant(X, address) + constant(Y, address | memory_map.CACHE_BYPASS)
        for offset in (0, neighbour):
            load, store = access("ldb", X, offset), access("stb", X, offset)
            for state in ([], [load], [load, store]):
                for probe in (access("ldbuio", X), access("ldbu", Y)):
                    assert cycles(core, [probe], pointers + state) == assumed["BypassLoadCycles"]


def test_data_line_fill(core, assumed):
    for name, state, word in itertools.product(("ldw", "stw"), ([], CLEAN), range(LINE_WORDS)):
        miss = access(name, offset=SAME_LINE + 4 * word)
        assert cycles(core, [miss], state) == 1 + assumed["FillCycles"]
    whole_line = [access("ldw", offset=4 * word) for word in range(LINE_WORDS)]
    assert cycles(core, whole_line) == LINE_WORDS + assumed["FillCycles"]


def test_instruction_line_fill(core, assumed):
    before = [*address_in(X, LINE_WORDS), encode("flushi", a=X), encode("flushp")]
    assert cycles(core, [NOP] * 3 * LINE_WORDS, before) == 3 * LINE_WORDS + assumed["FillCycles"]


def test_dirty_victim(core, assumed):
    """A buffered one delays only what needs the bus while it drains."""
    miss, fill = access("ldw", offset=SAME_LINE), 1 + assumed["FillCycles"]
    unbuffered = 0 if assumed["VictimBuffered"] else LINE_WORDS
    assert cycles(core, [miss], DIRTY) == fill + unbuffered
    assert cycles(core, [miss] * 9, DIRTY) == fill + unbuffered + 8
    both = fill + assumed["BypassLoadCycles"]
    assert both < cycles(core, [miss, access("ldwio")], DIRTY) <= both + LINE_WORDS
    drained = [miss, *[NOP] * LINE_WORDS, access("ldwio")]
    assert cycles(core, drained, DIRTY) == both + LINE_WORDS + unbuffered


@pytest.mark.full
@pytest.mark.parametrize(
    "test",
    [
        test_store_of_a_late_result,
        test_load_after_a_store,
        test_jumps,
        test_a_new_branch_meets_the_initial_counter,
        test_history_learns_patterns_as_long_as_itself,
        test_instructions_that_flush_the_pipeline,
        test_bypassed_accesses,
        test_data_line_fill,
        test_instruction_line_fill,
        test_dirty_victim,
    ],
)
def test_the_changed_core_fails_the_default_table(test):
    with pytest.raises(AssertionError):
        test(CHANGED_CORE, DEFAULT)
