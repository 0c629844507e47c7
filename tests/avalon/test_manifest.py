"""How memory-mapped units are read, placed, and described to C and to Platform Designer."""

from pathlib import Path

import pytest

from fantosoc.catalog.folders import catalog_with
from fantosoc.errors import BadInput
from fantosoc.firmware import system_header
from fantosoc.hdl.ports import bind, regions
from fantosoc.soc.system import System
from fantosoc.synth.quartus import qsys_component
from hdl.quartus_subset import faults
from synth import recorded
from synth.projects import intel_project

UNITS = Path(__file__).with_name("units")
PORTS = "input clk, write, input [3:0] address, input [31:0] writedata, output irq"


@pytest.fixture
def units(tmp_path):
    def read(*entries, ports=PORTS):
        (tmp_path / "top.v").write_text(f"module top ({ports});\nassign irq = 1;\nendmodule\n")
        common = 'interface = "avalon"\nrtl = ["top.v"]\ntop = "top"\n'
        tables = (f'[[unit]]\nname = "u{n}"\n{common}{keys}\n' for n, keys in enumerate(entries))
        (tmp_path / "fantosoc.toml").write_text("".join(tables))
        return [unit for unit in catalog_with([tmp_path]).units.values() if unit.folder]

    return read


def test_instances_get_places_and_lines_of_their_own(units):
    placed = regions(units("", "base = 0x80001000\nirq = 3\nspan = 16", "")).values()
    assert [(region.base, region.size, region.irq) for region in placed] == [
        (0x2000_0000, 64, 16),
        (0x1000, 16, 3),
        (0x2100_0000, 64, 17),
    ]


def test_there_may_be_more_units_than_bits_in_the_system_id(units):
    assert len({unit.slave.base for unit in units(*[""] * 20)}) == 20


@pytest.mark.parametrize(("cpu", "base"), [("nios2", "0x20000000"), ("vexriscv", "0xa0000000")])
def test_system_header(units, cpu, base):
    header = system_header.for_soc(System.named(cpu), units('address_units = "symbols"'))
    wanted = {f"#define U0_BASE {base}", "#define U0_SPAN 16", "#define U0_IRQ 16"}
    assert wanted <= set(header.splitlines())


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (["base = 0x10000040"], "overlaps the SoC's own RAM"),
        (["base = 0x1020"], "multiple of its span, 0x40"),
        (["base = 0x1000", "base = 0x1020\nspan = 4"], "u1 overlaps u0"),
        (["irq = 4", "irq = 4"], "another `irq`"),
        (["irq = 1"], "from 3 to 30"),
        (["span = 12"], "power of two"),
        (["opcodes = 2"], "`opcodes` does not go with"),
        (["conduits = { sw = 1 }"], "`conduits` names `sw`, which it lacks"),
        (['conduits = { write = "1); $system" }'], "tie `write` to a number"),
        (["conduits = { write = 0 }"], "has `writedata` but no `write`"),
        (['ports = { readdata = "address" }'], "`address` is an input"),
    ],
)
def test_refusals(units, entries, message):
    with pytest.raises(BadInput, match=message):
        regions(units(*entries))


def test_an_address_that_reaches_too_far_needs_a_span(units):
    wide = PORTS.replace("[3:0]", "[31:0]")
    with pytest.raises(BadInput, match="set `span`"):
        regions(units("", ports=wide))
    assert regions(units("span = 256", ports=wide))


def test_an_instruction_takes_no_key_of_avalons(tmp_path):
    (tmp_path / "u.v").write_text("")
    (tmp_path / "fantosoc.toml").write_text('[[unit]]\nname = "u"\nrtl = ["u.v"]\nbase = 0\n')
    with pytest.raises(BadInput, match="`base` does not go with"):
        catalog_with([tmp_path])


def test_roles_follow_names_and_directions(units):
    ports = (
        "input CLK, AVL_CS, AVL_WRITE, avm_waitrequest, pixel_clk, input [31:0] AVL_WRITEDATA, "
        "input [1:0] AVL_ADDR, output avm_write, lcd_on, irq, output [31:0] avm_address"
    )
    (unit,) = units("", ports=ports)
    assert bind(unit).names == {
        "clk": "CLK",
        "chipselect": "AVL_CS",
        "address": "AVL_ADDR",
        "write": "AVL_WRITE",
        "writedata": "AVL_WRITEDATA",
        "irq": "irq",
        "master_address": "avm_address",
        "master_write": "avm_write",
        "master_waitrequest": "avm_waitrequest",
    }


@pytest.mark.full
def test_platform_designer_gets_slaves_interrupts_and_masters(tmp_path):
    known = catalog_with([UNITS]).units
    chosen = [known[name] for name in ("wide", "patient", "inverter", "doubler")]
    intel_project(tmp_path, units=chosen)
    system = recorded.System(tmp_path / "fantomas_system.tcl")
    bases = system.reached_from("cpu.data_master", "baseAddress")
    assert system.reached_from("cpu.irq", "irqNumber")["patient.irq"] == 5
    assert system.reached_from("inverter.ram", "baseAddress") == {"ram.s1": 0x1000_0000}
    for unit, region in regions(chosen).items():
        path = tmp_path / qsys_component.relative_path(unit)
        component = recorded.calls(path)
        assert dict(component["set_module_property"])["NAME"] == system.kinds[unit.name]
        assert bases[f"{unit.name}.s1"] == region.base
        connected = {end for ends in system.connections for end in ends if unit.name in end}
        assert connected == {f"{unit.name}.{name}" for name, _, _ in component["add_interface"]}
        widths = {name: int(width) for _, name, _, _, width in component["add_interface_port"]}
        assert 4 << widths.get("address", 0) == region.size
        (top,) = (entry[3] for entry in component["add_fileset_file"] if entry[4:])
        text = (path.parent / top).read_text()
        assert not faults([text])
        for _, name, _, way, width in component["add_interface_port"]:
            bits = f"[{int(width) - 1}:0] " if width != "1" else ""
            assert f"{way.lower()} wire {bits}{name}" in text


@pytest.mark.long
def test_a_unit_with_masters_has_an_fmax_and_an_open_soc_for_a_board(fantosoc, tmp_path):
    chosen = ("--with", UNITS, "--units=inverter")
    assert fantosoc("area", *chosen, "--fmax", "--json=-").rows[0]["fmax_mhz"] > 50
    flags = ("--board=de0-cv", "--cpu=nios2", "--no-compile", "-o", tmp_path)
    assert fantosoc("build", *chosen, *flags).status == 0
    assert not faults([(tmp_path / "rtl/inverter_0_inverter.sv").read_text()])
    assert "inverter_0_inverter inverter_0(" in (tmp_path / "rtl/fantomas_soc.v").read_text()
