"""--icache, --dcache and --memory, short of running anything."""

import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fantosoc.catalog.selection import Selection
from fantosoc.commands.leakage.timing.findings import judge_address
from fantosoc.commands.leakage.timing.kinds import Kind
from fantosoc.errors import BadInput
from fantosoc.soc import system_id
from fantosoc.soc.memory import CACHE_SIZES, Memory, cache_bytes
from fantosoc.soc.system import System
from fantosoc.synth.quartus.project import Project

ONE = {"ciphers": ["fantomas"], "impls": ["table"], "modes": ["ecb"], "directions": ["encrypt"]}
COMMANDS = [
    ["bench"],
    ["profile"],
    ["leak", "timing"],
    ["leak", "power"],
    ["leak", "attack"],
    ["run", __file__],
    ["check", "sw/apps/examples/split-table"],
    ["encrypt", "--cpu", "nios2", "-o", "-"],
    ["build", "--board", "de10-lite", "--no-compile"],
]


def systems(lab, **choices):
    return [str(variant.system) for variant in lab.select(Selection(**ONE, **choices))]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda words: "-".join(words[:2])[:11])
@pytest.mark.parametrize(
    ("flag", "allowed"),
    [
        ("--icache=3000", "512, 1024, 2048, 4096, 8192, 16384 or 32768"),
        ("--icache=none", "16384 or 32768"),
        ("--dcache=65536", "32768 or none"),
        ("--memory=wait:256", "onchip, sdram, or wait:N with N from 0 to 255"),
    ],
)
def test_bad_values_are_refused_with_the_good_ones(fantosoc, command, flag, allowed):
    outcome = fantosoc(*command, flag)
    assert outcome.status == 2
    assert allowed in outcome.err


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.text() | st.from_regex(r"(wait:)?-?\d{0,8}\s?[kK]?", fullmatch=True))
def test_any_text_is_read_or_refused(text):
    for read, is_valid in (
        (lambda: cache_bytes("dcache", text), lambda size: size in (0, *CACHE_SIZES)),
        (lambda: Memory.named(text), lambda it: Memory.named(str(it)) == it),
    ):
        try:
            assert is_valid(read())
        except BadInput as error:
            assert "give" in str(error)


def test_each_system_has_one_spelling():
    assert System.named("nios2", "on", "4 KiB", "2,048", "WAIT:0") == System.named("nios2")
    assert System.named("nios2", dcache="none") == System.named("nios2", "off")
    passed, absent = System.named("vexriscv", "off"), System.named("vexriscv", dcache="none")
    assert (passed.caches.dcache, absent.caches.dcache) == (4096, 0)
    assert passed.with_units(()).data_alias and not absent.with_units(()).data_alias


def test_repeated_flags_give_every_combination_once(lab):
    assert systems(lab, icaches=["512", "4096", "4k"], memories=["onchip", "sdram"]) == [
        "vexriscv, icache 512 B",
        "vexriscv, icache 512 B, memory sdram",
        "vexriscv",
        "vexriscv, memory sdram",
    ]
    both = systems(lab, cpus=["nios2", "host"], caches=["on", "off"], dcaches=["512", "none"])
    assert both == ["nios2, dcache 512 B", "nios2, cache off", "host"]


@pytest.mark.parametrize(
    ("choices", "advice"),
    [
        ({"cpus": ["host"], "memories": ["sdram"]}, "give a soft CPU"),
        ({"caches": ["off"], "dcaches": ["512"]}, "leave out one"),
    ],
)
def test_contradictions_are_refused(lab, choices, advice):
    with pytest.raises(BadInput, match=advice):
        systems(lab, **choices)


def test_a_board_tells_every_pair_of_sizes_apart(cpu):
    pairs = list(itertools.product(CACHE_SIZES, (0, *CACHE_SIZES)))
    ids = [System.named(cpu, "on", *pair).with_units(()).system_id for pair in pairs]
    assert len({system_id.describe(each, ()) for each in ids}) == len(pairs)
    assert "512 B of instruction cache, no data cache" in system_id.describe(ids[0], ())


@pytest.mark.parametrize(
    ("cpu", "file", "lines"),
    [
        ("nios2f", "fantomas_system.tcl", ["cpu icache_size 16384", "cpu dcache_size 512"]),
        ("nios2", "rtl/fantomas_soc.v", ["(32'd16384)", "(32'd512)"]),
    ],
)
def test_build_writes_the_sizes(fantosoc, tmp_path, monkeypatch, cpu, file, lines):
    monkeypatch.chdir(tmp_path)
    flags = ("--cpu", cpu, "--icache", "16k", "--dcache", 512, "--units", "none", "--no-compile")
    assert fantosoc("build", "--board", "de10-lite", *flags).status == 0
    folder = tmp_path / f"build/de10-lite-{cpu}-icache16384-dcache512"
    text = (folder / file).read_text()
    assert all(line in text for line in lines)
    assert "wait_states" not in text
    assert "16 KiB of instruction" in system_id.describe(Project.read(folder).system_id, ())


@pytest.mark.parametrize("command", [["build", "--no-compile"], ["bench"]], ids=["build", "bench"])
@pytest.mark.parametrize("memory", ["sdram", "wait:3"])
def test_slow_memory_is_only_simulated(fantosoc, tmp_path, monkeypatch, command, memory):
    monkeypatch.chdir(tmp_path)
    outcome = fantosoc(*command, "--board", "de10-lite", "--memory", memory)
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [])
    assert "for simulation only" in outcome.err


def test_compare_pairs_by_system_and_reads_old_rows_as_the_default(fantosoc, tmp_path):
    def results(name, *rows):
        base = {"cpu": "nios2", "cipher": "fantomas", "impl": "table", "mode": "ecb"}
        base |= {"direction": "encrypt", "bytes": 16}
        content = {"format": 1, "kind": "bench", "rows": [base | row for row in rows]}
        (tmp_path / name).write_text(json.dumps(content))
        return tmp_path / name

    usual = {"icache": 4096, "dcache": 2048, "memory": "onchip"}
    old = results("old", {"cycles": 1}, {"memory": "sdram", "cycles": 2})
    new = results(
        "new",
        usual | {"icache": 512, "cycles": 30},
        usual | {"memory": "sdram", "cycles": 20},
        usual | {"cycles": 10},
    )
    outcome = fantosoc("compare", old, new, "--json", "-")
    assert [(row["old_cycles"], row["new_cycles"]) for row in outcome.rows] == [(1, 10), (2, 20)]
    assert "icache 512 B" in outcome.err


@pytest.mark.parametrize(
    ("memory", "varying", "kind"),
    [
        ("wait:9", 0xFFFF, Kind.UNCACHED),
        ("sdram", 0x07FF, Kind.WITHIN_ROW),
        ("sdram", 0x0800, Kind.SDRAM_ROW),
        ("sdram", 0x2000, Kind.SDRAM_ROW),
    ],
)
def test_a_bypassed_address_is_judged_by_the_memory(memory, varying, kind):
    assert judge_address(System.named(memory=memory).with_units(()), varying, True) is kind
    uncached = System.named(dcache="none", memory=memory).with_units(())
    assert judge_address(uncached, varying, False) is kind
