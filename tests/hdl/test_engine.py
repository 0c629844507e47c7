"""The engines' own benches, and a fault that each of their checks must catch."""

import json

import pytest

from fantosoc.catalog.manifest import builtin_catalog
from fantosoc.errors import CheckFailed
from fantosoc.hdl.design import Design
from fantosoc.hdl.testbench import run_testbench
from fantosoc.support import process, tools
from hdl.specimens import edited

ENGINE, MASKED = (builtin_catalog().units[name] for name in ("engine", "masked-engine"))

FAULTS = {
    (ENGINE, "engine_bench"): {
        "with_replays": ("armed_q <= word == 2'd3;", "armed_q <= word == 2'd3 || word == 2'd0;"),
        "gives_the_key": ("result = 32'd0;", "result = n == 4'd11 ? state_q[63:32] : 32'd0;"),
        "cannot_be_replaced": ("n == KeyHigh && half_keyed_q;", "n == KeyHigh;"),
        "clears_every_register": ("      key_q        <= '0;\n", ""),
    },
    (MASKED, "engine_bench"): {
        "with_replays": ("armed_q <= word == 2'd3;", "armed_q <= word == 2'd3 || word == 2'd0;"),
        "gives_the_key": ("result = 32'd0;", "result = n == 5'd15 ? key_q[159:128] : 32'd0;"),
        "cannot_be_replaced": ("(n == Key1Low && key_parts_q == 2'd2)", "n == Key1Low"),
        "clears_every_register": ("        generator_q <= '0;\n", ""),
    },
    (MASKED, "masks_bench"): {
        "is_trivium": ("<= twice[287:0];", "<= once[287:0];"),
        "mask_of_its_own": ("{masks[79:32], 16'd0,", "{masks[79:48], masks[63:48], 16'd0,"),
        "gives_no_masks": ("generator_q[287:256] <= dataa;", "generator_q[287:256] <= ~dataa;"),
        "part_of_a_seed": ("&seed_parts_q;", "&seed_parts_q[3:0];"),
    },
}
each_bench = pytest.mark.parametrize(
    ("unit", "bench"), FAULTS, ids=[f"{unit.name}-{bench}" for unit, bench in FAULTS]
)


@each_bench
def test_engine(unit, bench):
    report = run_testbench(Design(unit.top, unit.rtl), bench, settings=unit)
    assert len(report.passed) == {"engine_bench": 6, "masks_bench": 4}[bench]


@pytest.mark.full
@each_bench
def test_engine_with_four_faults_fails_four_checks(tmp_path, unit, bench):
    *packages, source = unit.rtl
    for old, new in FAULTS[unit, bench].values():
        source = edited(source, tmp_path, old, new)
    with pytest.raises(CheckFailed) as failure:
        run_testbench(Design(unit.top, (*packages, source)), bench, settings=unit)
    for check in FAULTS[unit, bench]:
        assert check in str(failure.value)


def words_read_in_both_shares(sources, folder):
    """Those words of the state or key of which both shares reach one flip-flop's input."""
    # opt_dff turns the path by which a flip-flop holds its value into its enable.
    script = "proc; opt_clean; opt_dff; memory; techmap; opt_expr; opt_clean; write_json gates.json"
    yosys = [tools.require("yosys"), "-q", "-f", "verilog -sv", "-p", script, *sources]
    outcome = process.run(yosys, cwd=folder)
    assert outcome.returncode == 0, outcome.stdout
    module = json.loads((folder / "gates.json").read_text())["modules"][MASKED.top]

    # Bit 8 s + i stands for share s of word i.
    reads = {
        bit: 1 << index // 16
        for name in ("key_q", "in_q", "state_q", "cross_q", "out_q")
        for index, bit in enumerate(module["netnames"][name]["bits"])
    }
    ports = [cell["connections"] for cell in module["cells"].values()]
    gates = {gate["Y"][0]: gate for gate in ports if "Y" in gate}

    def read_by(bit):
        if bit not in reads:
            reads[bit] = 0
            for port, (source,) in gates.get(bit, {}).items():
                reads[bit] |= 0 if port == "Y" else read_by(source)
        return reads[bit]

    cones = [read_by(flip_flop["D"][0]) for flip_flop in ports if "D" in flip_flop]
    return {word for cone in cones for word in range(8) if (cone & cone >> 8) >> word & 1}


@pytest.mark.long
def test_no_flip_flop_reads_both_shares_of_a_word(tmp_path):
    assert words_read_in_both_shares(MASKED.rtl, tmp_path) == set()
    shared, steps, *others = MASKED.rtl
    faulty = edited(steps, tmp_path, "right = {x4, x1, x3};", "right = {x4, x1 ^ x2, x3};")
    assert words_read_in_both_shares([shared, faulty, *others], tmp_path) == {2}
