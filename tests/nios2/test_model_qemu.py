"""The instruction-set model against QEMU, one instruction at a time."""

from collections import Counter

import pytest

from nios2.model import operations
from nios2.model.cpu import Cpu
from nios2.model.encoding import OP, OPX
from nios2.qemu_steps import Disagreement, compare, qemu_states
from nios2.random_programs import random_program

# QEMU aborts on `custom`, and has the multiplier and divider that a default Nios II/f lacks.
COMPARABLE = {*OP, *OPX, "illegal"} - {"custom", *operations.UNIMPLEMENTED}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("qemu")
    programs = [random_program(seed, portable=True) for seed in range(4)]
    return [(program, qemu_states(program, folder)) for program in programs]


def test_model_agrees_with_qemu_on_every_instruction(runs):
    seen = sum((compare(*run) for run in runs), Counter())
    assert set(seen) == COMPARABLE
    assert seen.total() > 25_000


@pytest.mark.parametrize(
    ("name", "mistaken_for"),
    [
        ("sra", "srl"),
        ("cmpgeui", "cmpgei"),
        ("ldh", "ldhu"),
        ("sth", "stb"),
        ("bltu", "blt"),
        ("trap", "illegal"),
    ],
)
def test_a_broken_model_is_caught(runs, name, mistaken_for):
    class Broken(Cpu):
        def execute(self, instruction):
            if instruction.name == name:
                instruction = instruction._replace(name=mistaken_for)
            super().execute(instruction)

    with pytest.raises(Disagreement):
        for run in runs:
            compare(*run, model=Broken)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(100, 160))
def test_many_programs(seed, tmp_path):
    program = random_program(seed, portable=True)
    assert compare(program, qemu_states(program, tmp_path)).total() > 5000
