"""Builds `sim/formal/miter.sv` around two netlists, and reads back what ABC finds in it."""

import itertools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fantosoc.errors import ToolMissing
from fantosoc.hdl.formal.cells import Module
from fantosoc.hdl.netlist import to_json
from fantosoc.support import files, process, tools
from fantosoc.support.resources import resource

SOURCE = resource("sim/formal/miter.sv")
CIRCUIT = "miter.aig"
FAULT_BITS = 8
_BUILD_SECONDS = 20
_INPUTS = {"clk": 1, "clk_en": 1, "reset": 1, "start": 1, "n": 10, "dataa": 32, "datab": 32}
# Registers power up as an FPGA's do: with their initial value, or else zero.
_TO_GATES = (
    "hierarchy -top miter; proc; flatten; opt_clean; memory_map; async2sync; techmap; "
    "setundef -undriven -zero -init; opt -fast -nodffe -nosdff; dffunmap; aigmap; opt_clean; "
    f"write_aiger -zinit -map inputs.txt {CIRCUIT}"
)


class Instruction(NamedTuple):
    cycle: int
    n: int
    operands: tuple[int, int]
    other_operands: tuple[int, int]  # the second copy's


class Witness(NamedTuple):
    instructions: list[Instruction]  # from reset
    last_cycle: int  # where the copies differ


def spare_bits(module: Module) -> Iterator[int]:
    wires = [net["bits"] for net in (*module["netnames"].values(), *module["ports"].values())]
    wires += [bits for cell in module["cells"].values() for bits in cell["connections"].values()]
    return itertools.count(1 + max(it for bits in wires for it in bits if isinstance(it, int)))


def _with_every_port(module: Module) -> Module:
    ports = {"done": {"direction": "output", "bits": ["1"]}, **module["ports"]}
    spare = spare_bits(module)
    for name, width in (_INPUTS | {"fault": FAULT_BITS}).items():
        bits = list(ports[name]["bits"]) if name in ports else []
        bits += itertools.islice(spare, width - len(bits))
        ports[name] = {"direction": "input", "bits": bits}
    nets = {name: net for name, net in module["netnames"].items() if name not in ports}
    # A register's initial value may hang on a port's name.
    nets |= {f"${name}": net for name, net in module["netnames"].items() if name in ports}
    return {"ports": ports, "cells": module["cells"], "netnames": nets}


def build(folder: Path, first: Module, second: Module, opcodes: int, faults: int = 0) -> bool:
    """Writes CIRCUIT. False if the unit is too large, or has a combinational loop."""
    modules = {"first": _with_every_port(first), "second": _with_every_port(second)}
    (folder / "copies.json").write_bytes(to_json(modules))
    (folder / SOURCE.name).write_bytes(SOURCE.read_bytes())
    script = (
        f"read_json copies.json; read_verilog -sv {SOURCE.name}; "
        f"chparam -set Opcodes {opcodes} -set Faults {faults} miter; {_TO_GATES}"
    )
    # The limit is on CPU time, so that a busy machine gives the same answer.
    limited = ["prlimit", f"--cpu={_BUILD_SECONDS}", tools.require("yosys")]
    return not process.run([*limited, "-qq", "-p", script], cwd=folder).returncode


def run_abc(folder: Path, script: str) -> str:
    command = [tools.require("yosys-abc"), "-s", "-c", script]
    return process.run_or_raise(command, folder, ToolMissing, "Yosys' model checker failed")


def witness(path: Path) -> Witness | None:
    """From the file of ABC's `write_cex -a`: the registers, then each cycle's inputs."""
    if not path.exists():
        return None
    entries = map(str.split, files.read_text(path.with_name("inputs.txt")).splitlines())
    inputs = [(int(at), int(bit), name) for kind, at, bit, name in entries if kind == "input"]
    cycles = files.read_text(path).partition("#")[0].split()[1:]
    instructions = []
    for cycle, digits in enumerate(cycles):
        ports: Counter[str] = Counter()
        for at, bit, name in inputs:
            ports[name] |= int(digits[at]) << bit
        if ports["start"]:
            own, other = (divmod(ports[it], 1 << 32) for it in ("operands", "other_operands"))
            instructions.append(Instruction(cycle, ports["n"], own[::-1], other[::-1]))
    return Witness(instructions, len(cycles) - 1)
