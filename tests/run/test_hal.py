"""Programs written for Intel's HAL."""

import itertools
import re
from pathlib import Path

import pytest

from fantosoc.firmware import missing_parts
from fantosoc.firmware.elf import Elf
from fantosoc.firmware.runner import BENCH_JOB
from fantosoc.soc.system import System
from fantosoc.support.resources import resource

PROGRAMS = Path(__file__).with_name("programs")
CASES = Path(__file__).parents[1] / "cases/programs"
PRINTS = {
    "hal-time": "plausible at 50000000 Hz\n",
    "libc-time": "before\nafter\n",
    "hal-irq": "three interrupts\n",
    "hal-regs": "timed out\n",
    "hal-partial": "value beef\n",
    "two-files": "42\n",
}


@pytest.mark.parametrize("case", PRINTS)
def test_case(console_of, cpu, case):
    assert console_of(sorted((CASES / case).glob("*.c")), cpu=cpu) == PRINTS[case]


def test_types_are_intels(console_of, cpu):
    console_of(PROGRAMS / "hal_types.c", cpu=cpu)
    assert console_of(CASES.with_name("faults") / "iord-sign/main.c", cpu=cpu) == "-4\n"


@pytest.mark.parametrize("defines", [[], ["ALARMS"]])
def test_time(console_of, cpu, defines):
    console_of(PROGRAMS / "hal_clock.c", cpu=cpu, defines=defines)


@pytest.mark.parametrize(
    ("cpu", "cache"), [("vexriscv", "on"), ("vexriscv", "off"), ("nios2", "on")]
)
def test_devices(console_of, cpu, cache):
    expected = "in order 0 fedcba98! 100%\nopened\n"
    assert console_of(PROGRAMS / "hal_devices.c", cpu=cpu, cache=cache) == expected


@pytest.mark.parametrize(
    ("cpu", "name", "folders"),
    [("nios2", "a.c", ["intel", "nios2"]), ("vexriscv", "a.cpp", ["intel", "cxx"])],
)
def test_every_header_and_built_in_compiles(console_of, c_file, cpu, name, folders):
    paths = [it for folder in folders for it in sorted((resource("sw/bsp") / folder).rglob("*"))]
    text = "".join(f'#include "{it}"\n' for it in paths if it.is_file() and it.suffix in (".h", ""))
    values = {"i": "1", "f": "1.0f", "p": "(void *)1"}
    kinds = ["", *values, *map("".join, itertools.product(values, repeat=2))]
    calls = [
        f"__builtin_custom_{result}n{kind}({', '.join(['0', *map(values.get, kind)])});"
        for result in ("", *values)
        for kind in kinds
    ]
    assert len(calls) == 52
    if "nios2" in folders:
        calls.append("int s; NIOS2_WRITE_STATUS(0); NIOS2_READ_STATUS(s); if (s) NIOS2_BREAK();")
    console_of(c_file(f"{text}int main(void) {{ {' '.join(calls)} }}", name), cpu=cpu)


def test_a_failed_expectation_shows(fantosoc, c_file):
    source = c_file('#include "expect.h"\nint main(void) { EXPECT(1 > 2); return failures; }')
    outcome = fantosoc("run", source, "-I", PROGRAMS)
    assert (outcome.status, outcome.out) == (1, "2: 1 > 2\n")


def test_only_a_program_that_asks_the_time_has_a_clock(lab, cpu):
    def symbols(case):
        return lab.program(CASES / case / "app.c", System.named(cpu)).symbols

    (variant,) = lab.variants({"cpu": cpu, "impl": "table", "mode": "ecb", "direction": "encrypt"})
    runner: Elf = lab.runner(variant, BENCH_JOB).elf
    assert "start_clock" in symbols("hal-time")
    assert "start_clock" not in {*symbols("libc-time"), *symbols("hal-irq"), *runner.symbols}


@pytest.mark.parametrize("write", ["IOWR(TIMER_0_BASE, 1, 7)", "IOWR(TIMER_0_BASE, 2, 9)"])
def test_a_reprogrammed_timer_gives_no_wrong_time(fantosoc, c_file, cpu, write):
    headers = '#include "io.h"\n#include "sys/alt_timestamp.h"\n'
    source = c_file(f"{headers}int main(void) {{ {write};\nreturn !alt_timestamp(); }}")
    outcome = fantosoc("run", source, "--cpu", cpu)
    assert outcome.status == 125
    assert "only timer" in outcome.err and "program.c:4: return !alt_timestamp" in outcome.err


def test_a_program_may_define_what_the_hal_does(console_of, c_file, cpu):
    own = "int usleep(unsigned n) { return n; } void alt_irq_register(void) {} long clock(void);"
    console_of(c_file(f"{own} int main(void) {{ return usleep(0) + (clock() < 0); }}"), cpu=cpu)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('#include "altera_avalon_spi_regs.h"', r"a peripheral that this SoC lacks \(SPI\)"),
        ("int leds = LED_PIO_BASE;", r"a peripheral that this SoC lacks \(LED_PIO\)"),
        ("int base = JTAG_UART_BASE;", "-D JTAG_UART_BASE=JTAG_UART_0_BASE"),
        ("int base = TIMER_0_BASE;", '#include "system.h"'),
        ('#include "sys/alt_exceptions.h"', "not in our part of Intel's HAL"),
        ("int alt_tick(void); int main(void) { return alt_tick(); }", "alt_tick is not in our"),
        ("int other;", "name the file that does"),
        ('#include "mine.h"', "name its folder with -I"),
    ],
)
def test_what_is_missing_is_named(fantosoc, c_file, text, advice):
    outcome = fantosoc("run", c_file(text))
    assert outcome.status == 125
    assert re.search(advice, outcome.err.splitlines()[-1])


def test_a_fixed_address_of_another_system(fantosoc, c_file):
    outcome = fantosoc("run", c_file('#include "io.h"\nint main(void) { IOWR(0x81020, 0, 1); }'))
    assert "this SoC has no peripheral there" in outcome.err


def test_an_ordinary_error_gets_no_advice():
    assert missing_parts.explain("a.c:1:9: error: 'count' undeclared here") is None
