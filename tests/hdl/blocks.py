"""Runs the testbenches of `sim/cocotb/`, as each one's Makefile describes it."""

import os
import subprocess

from fantosoc.hdl.design import Design
from fantosoc.hdl.testbench import run_testbench
from fantosoc.support.resources import resource
from hdl.specimens import edited

FOLDER = resource("sim/cocotb")
BLOCKS = sorted({path.parent.name for path in FOLDER.glob("*/Makefile")} - {"board_top"})


def make(folder, *arguments):
    """With none of the variables of the make that runs the tests."""
    environment = {name: text for name, text in os.environ.items() if "MAKE" not in name}
    command = ["make", "--silent", "-C", folder, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def run_block(block, faults=(), scratch=None, module=None, **changes):
    """`faults` are edits to the block's own file, made in `scratch`."""
    modules, files, parameters = make(FOLDER / block, "describe").stdout.splitlines()
    *sources, own = (FOLDER / block / name for name in files.split())
    for old, new in faults:
        own = edited(own, scratch, old, new)
    values = {name: int(value) for name, value in (it.split("=") for it in parameters.split())}
    design = Design(block, (*sources, own), values | changes)
    # test_units.py runs the testbench that all units share.
    modules = modules.removeprefix("unit_bench,").rpartition(",")
    return run_testbench(
        design, module or f"{modules[0]}{modules[1]}{block}.{modules[2]}", assertions=True
    )
