"""A second RV32 core plugs in with one `Core` and a BSP folder. No manifest names it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

RUN = Path(__file__).with_name("second_core") / "run.py"

pytestmark = pytest.mark.full


def on_second_core(*arguments):
    command = [sys.executable, RUN, *map(str, arguments), "--cpu", "second"]
    outcome = subprocess.run(command, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stderr
    return outcome.stdout


def test_a_program_gets_its_bsp_and_no_tuning(c_file):
    source = c_file("""
        #include <stdio.h>
        #include "core.h"
        #include "core_setup.h"
        #include "system.h"
        int main(void)
        {
            printf("%s %d %d", ALT_CPU_NAME, SECOND_CORE, FANTOSOC_CORE == CORE_OTHER);
        }""")
    assert on_second_core("run", source) == "second 1 1"


def assert_runs_what_vexriscv_does(lab, function, *flags):
    """`bench` gives a row only once the output has matched its reference."""
    output = on_second_core("bench", "--function", function, "--bytes", 64, "--json", "-", *flags)
    rows = json.loads(output)["rows"]
    assert all(row["verified"] and row["cpu"] == "second" for row in rows)
    assert {row["impl"] for row in rows} == {
        impl.name
        for impl in lab.catalog.impls
        if impl.function.name == function and "vexriscv" in impl.cpus and not impl.extensions
    }


def test_it_runs_every_implementation_of_fantomas(lab):
    assert_runs_what_vexriscv_does(lab, "fantomas", "--mode", "ctr")


@pytest.mark.long
def test_it_runs_every_implementation_of_every_function(lab):
    for function in sorted(
        {impl.function.name for impl in lab.catalog.impls if not impl.extensions}
    ):
        assert_runs_what_vexriscv_does(lab, function)
