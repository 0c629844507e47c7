"""Verifies a user's unit against its model, so that a fault is named before an SoC hangs on it."""

import functools
import itertools
from collections.abc import Callable, Iterable

from fantosoc.errors import BadInput, CheckFailed, Inconclusive
from fantosoc.hdl.design import Design
from fantosoc.hdl.formal.boundaries import Boundaries, find_boundaries
from fantosoc.hdl.formal.latency import Status, prove_latency
from fantosoc.hdl.isolation import isolate
from fantosoc.hdl.lint import doubt_about_simulation
from fantosoc.hdl.modules import top_file
from fantosoc.hdl.testbench import DEFAULT_SEED, check_unit, run_testbench
from fantosoc.soc.unit import Unit
from fantosoc.support import progress
from fantosoc.support.cache import cached
from fantosoc.support.resources import resource
from fantosoc.support.user_python import files_read

_WORDS = (0, 1, 0x8000_0000, 0x9E37_79B9, 0xFFFF_FFFF)


def _try_model(unit: Unit) -> None:
    """Here a mistake gets its line number; inside the simulator it would blame the RTL."""
    if not unit.model:
        return
    if not callable(unit.model.loaded):
        raise BadInput(f'{unit.model}: name the function in `model`, as in "model.py:function".')
    with unit.model.blamed():
        model = unit.new_model()
        for call in itertools.product(range(unit.opcodes), _WORDS, _WORDS):
            result = model(*call)
            if result is not None and not (hasattr(result, "__index__") and 0 <= result < 1 << 32):
                operands = ", ".join(map(hex, call))
                raise BadInput(
                    f"{unit.model}: {unit.model.attribute}({operands}) gave {result!r}; "
                    "return a 32-bit unsigned integer, for instance with `& 0xFFFFFFFF`."
                )


def _run_testbench(
    unit: Unit, design: Design, seed: int, heading: str, boundaries: Boundaries | None
) -> None:
    try:
        check_unit(unit, seed, design)
        if boundaries and boundaries.sequences:
            run_testbench(design, "sequence_bench", settings=(unit, boundaries.sequences))
    except CheckFailed as failure:
        reasons = str(failure).splitlines()[1:]
        if not design.is_vhdl and (doubt := doubt_about_simulation(unit)):
            raise Inconclusive("\n  ".join([doubt, *reasons])) from failure
        raise CheckFailed("\n  ".join([heading, *reasons])) from failure


def _test(unit: Unit, seed: int) -> Boundaries | None:
    _try_model(unit)
    progress.notice(f"Testing {unit.name} against its model.")
    design = Design(unit.top, unit.rtl)
    if (proof := prove_latency(unit)).status is Status.REFUTED:
        raise CheckFailed(
            f"the latency of {top_file(design)} depends on its operands. Mend that, or set "
            f"`variable_latency = true` in the manifest.\n  {proof.reason}"
        )
    boundaries = find_boundaries(unit)
    heading = f"{top_file(design)} disagrees with {unit.model}, or with its manifest:"
    if design.is_vhdl:
        _run_testbench(unit, design, seed, heading, boundaries)
        heading = (
            f"{top_file(design)} is right in simulation, but not as GHDL synthesizes it. Look for "
            "a register with no reset, or write the expression in another way:"
        )
    _run_testbench(unit, isolate(unit).simulated, seed, heading, boundaries)
    return boundaries


def _unless_passed(unit: Unit, test: Callable[[], object]) -> None:
    entry = repr((unit.model, unit.opcodes, unit.latency, unit.stateful))
    design = Design(unit.top, unit.rtl)

    def build(_folder: object) -> list[str]:
        test()
        return files_read()

    cached(
        "unit-passed",
        [entry, resource("sim/cocotb"), *design.cache_key, *isolate(unit).simulated.sources],
        build,
    )


def verify_against_model(unit: Unit, seed: int = DEFAULT_SEED) -> Boundaries | None:
    """Returns the operands that it tried at the RTL's comparisons, if Yosys could find any."""
    boundaries = _test(unit, seed)
    _unless_passed(unit, lambda: None)
    return boundaries


def verify_added(units: Iterable[Unit]) -> None:
    """Of users' units. A pass is remembered until the RTL, the model or the manifest changes."""
    for unit in dict.fromkeys(units):
        if unit.folder:
            _unless_passed(unit, functools.partial(_test, unit, DEFAULT_SEED))
