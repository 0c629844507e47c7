"""A program that ends in `while (1);` has finished, unless an interrupt can still come."""

import pytest

HEADERS = """
#include <stdio.h>
#include "altera_avalon_timer.h"
#include "sys/alt_irq.h"
#define START_TIMER (IOWR(TIMER_0_BASE, 3, 1), IOWR(TIMER_0_BASE, 0, 0), IOWR(TIMER_0_BASE, 1, 5))
void leave(void *context) { __builtin_exit(7); }
alt_u32 ring(void *context) { __builtin_exit(7); }
alt_alarm alarm;
"""
HANDLER = "alt_ic_isr_register(0, TIMER_0_IRQ, leave, 0, 0); START_TIMER;"


@pytest.fixture
def run(fantosoc, c_file, cpu):
    def run_main(body, *flags):
        source = c_file(f'{HEADERS}int main(void) {{ puts("42"); {body} while (1); }}')
        return fantosoc("run", source, "--cpu", cpu, "--max-cycles", 400_000, *flags)

    return run_main


@pytest.mark.parametrize("before", ["", "alt_timestamp();", f"alt_irq_disable_all(); {HANDLER}"])
def test_parked_program_gets_one_line_and_status_124(run, before):
    outcome = run(before)
    assert (outcome.status, outcome.out) == (124, "42\n")
    (line,) = (line for line in outcome.err.splitlines() if "Building" not in line)
    assert "stopped in an endless loop in main" in line


@pytest.mark.parametrize(
    "before",
    [
        HANDLER,
        "alt_alarm_start(&alarm, 1, ring, 0);",
        f"alt_irq_disable_all(); {HANDLER} while (!alt_irq_pending()); return 7;",
    ],
)
def test_loop_that_waits_for_an_interrupt_is_not_parked(run, before):
    assert run(before).status == 7


def test_profile_leaves_out_the_loop(run):
    (row,) = (line for line in run("", "--profile").out.splitlines() if line.startswith("main "))
    assert int(row.split()[1].replace(",", "")) < 200
