"""Which signals of the RTL the power models watch."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from fantosoc.soc.unit import Unit
from fantosoc.hdl.isolation import isolate
from fantosoc.hdl.isolation import module_name
from fantosoc.support import files

MODELS = ("value", "transition")
CAVEAT = "This is a model of the RTL, without glitches, and no measurement."
_UNIT_PORTS = ("dataa", "datab", "result")


@dataclass(frozen=True)
class Variable:
    module: str
    scope: str  # the end of its path in the simulated SoC
    name: str


@dataclass(frozen=True)
class Stage:
    """Where to read the address of the instruction that a signal belongs to."""

    pc: Variable
    offset: int = 0


@dataclass(frozen=True)
class Signal:
    label: str
    variable: Variable | None = None
    stage: Stage | None = None  # None: the last instruction to retire
    unit: Unit | None = None

    def word(self, index: int) -> "Signal":
        return replace(self, label=f"{self.label}, word {index}")


# The recorder makes the first samples of each cycle from the instruction that retires.
RETIREMENT_SIGNALS = {
    "value": (Signal("result"), Signal("stored word")),
    "transition": (Signal("register file"),),
}


def _nios2(module: str, name: str) -> Variable:
    return Variable(f"nios2_{module}", f"nios2_core.u_{module}", name)


def _vexriscv(name: str) -> Variable:
    return Variable("VexRiscv", "VexRiscv", name)


def _in_stage(stage: Stage | None, variables: dict[str, Variable]) -> list[Signal]:
    return [Signal(label, variable, stage) for label, variable in variables.items()]


_RAM_OUTPUT = Variable("onchip_ram", "ram", "dat_r")

EXECUTE_STAGE = {
    "nios2": Stage(_nios2("execute", "e_next_pc"), -4),
    "vexriscv": Stage(_vexriscv("decode_to_execute_PC")),
}
CPU_SIGNALS = {
    "nios2": [
        *_in_stage(
            EXECUTE_STAGE["nios2"],
            {
                "execute operand A": _nios2("execute", "e_a"),
                "execute operand B": _nios2("execute", "e_b"),
            },
        ),
        *_in_stage(
            Stage(_nios2("memory", "next_pc_q"), -4),
            {
                "memory-stage operand A": _nios2("memory", "m_a"),
                "memory-stage operand B": _nios2("memory", "b_q"),
                "memory-stage result": _nios2("memory", "m_result"),
            },
        ),
        *_in_stage(
            Stage(Variable("cpu_probe", "sim_top.probe", "pc")),
            {
                "align-stage result": _nios2("align", "result_q"),
                "multicycle operand A": _nios2("align", "multi_dataa"),
                "multicycle operand B": _nios2("align", "multi_datab"),
                "loaded word": _nios2("data_port", "a_loaded_word"),
                "bus write data": _nios2("data_port", "dbus_dat_w"),
                "bus read data": _RAM_OUTPUT,
            },
        ),
        Signal("write-back result", _nios2("align", "w_result")),
    ],
    "vexriscv": [
        *_in_stage(
            EXECUTE_STAGE["vexriscv"],
            {
                "execute operand A": _vexriscv("decode_to_execute_RS1"),
                "execute operand B": _vexriscv("decode_to_execute_RS2"),
            },
        ),
        *_in_stage(
            Stage(_vexriscv("execute_to_memory_PC")),
            {
                "memory-stage result": _vexriscv("execute_to_memory_REGFILE_WRITE_DATA"),
                "memory-stage store data": _vexriscv("execute_to_memory_MEMORY_STORE_DATA_RF"),
                "custom result": Variable("cfu_adapter", "Cfu.u_adapter", "rsp_payload_outputs_0"),
            },
        ),
        *_in_stage(
            Stage(_vexriscv("memory_to_writeBack_PC")),
            {
                "write-back result": _vexriscv("memory_to_writeBack_REGFILE_WRITE_DATA"),
                "loaded word": Variable(
                    "DataCache", "VexRiscv.dataCache_1", "stageB_dataReadRsp_0"
                ),
            },
        ),
        Signal("bus write data", _vexriscv("dBusWishbone_DAT_MOSI")),
        Signal("bus read data", _RAM_OUTPUT),
    ],
}


def _unit_variables(unit: Unit) -> Iterator[tuple[str, str]]:
    """Its ports and registers, if it names those `*_q`; otherwise all its signals."""
    top, sources = module_name(unit), unit.rtl
    yield from ((top, port) for port in _UNIT_PORTS)
    if unit.folder:
        isolated = isolate(unit)
        registers = [name for name in isolated.signals if re.search(r"_q(\[\d+])*$", name)]
        # Verilator matches names in its own encoding, which a wildcard spares us.
        yield from ((top, re.sub(r"\W+|__+", "*", name)) for name in registers or isolated.signals)
        sources = isolated.simulated.sources if isolated.unreadable else ()
    text = "\n".join(map(files.read_text, sources))
    text = re.sub(r"//[^\n]*|/\*.*?\*/", "", text, flags=re.DOTALL)
    wanted = r"\b[A-Za-z_]\w*" + ("_q" if re.search(r"\w_q\b", text) else "") + r"\b"
    for module, body in re.findall(r"\bmodule\s+(\w+)(.*?)\bendmodule\b", text, re.DOTALL):
        # Name by name: a wildcard would take in the genvars, which Verilator cannot make visible.
        genvars = re.findall(r"\w+", " ".join(re.findall(r"\bgenvar\b([^;=]*)", body)))
        yield from ((module, name) for name in re.findall(wanted, body) if name not in genvars)


def verilator_config(cpu: str, units: Iterable[Unit]) -> str:
    """Keeps the watched variables through Verilator's optimiser, and makes them visible."""
    variables = [signal.variable for signal in CPU_SIGNALS[cpu] if signal.variable]
    variables += [signal.stage.pc for signal in CPU_SIGNALS[cpu] if signal.stage]
    patterns = {(variable.module, variable.name) for variable in variables}
    patterns.update(pattern for unit in units for pattern in _unit_variables(unit))
    lines = [
        f'public_flat_rd -module "{module}" -var "{name}"' for module, name in sorted(patterns)
    ]
    return "\n".join([*lines, ""])


def watched(
    cpu: str, model: str, units: Sequence[Unit], visible: Iterable[tuple[str, str]]
) -> list[Signal]:
    """`visible` is the scope and name of each variable that the simulator shows."""
    signals = list(CPU_SIGNALS[cpu]) if model == "transition" else []
    for scope, name in visible:
        parts = scope.split(".")
        for unit in units:
            if unit.instance in parts and name.rpartition(".")[2] != "clk":
                label = ".".join([unit.name, *parts[parts.index(unit.instance) + 1 :], name])
                # A combinational unit works on what the execute stage holds.
                stage = None if unit.latency else EXECUTE_STAGE[cpu]
                signals.append(Signal(label, Variable(unit.top, scope, name), stage, unit))
    return signals
