"""Describes our Nios II-compatible core, and Intel's Nios II/f, which runs the same firmware."""

import functools
from dataclasses import replace
from pathlib import Path

from fantosoc.cores.core import (
    RAM_OUTPUT,
    Caches,
    Core,
    DataPath,
    InstructionTiming,
    Pipeline,
    Rtl,
    Stage,
    UnitPort,
    Variable,
)
from fantosoc.isa import nios2 as isa
from fantosoc.isa.instruction import Flow
from fantosoc.support.resources import rtl_folder

_LATE = ("ld", "rol", "ror", "sll", "srl", "sra", "mul", "rdctl")
_JUMP_STALLS = {"br": 1, "call": 1, "jmpi": 1, "jmp": 2, "ret": 2, "callr": 2}


@functools.cache
def _timing(word: int) -> InstructionTiming:
    instruction = isa.NIOS2_R1.decode(word)
    if instruction.flow is Flow.CUSTOM:
        flags = ((instruction.a, isa.READ_A), (instruction.b, isa.READ_B))
        reads = tuple(register for register, flag in flags if word >> 6 & flag)
        return InstructionTiming(reads, custom=True)
    if instruction.branches:
        return InstructionTiming(instruction.reads, jump=1, mispredicted=3)
    return InstructionTiming(
        instruction.reads,
        late=2 if instruction.name.startswith(_LATE) else 0,
        jump=_JUMP_STALLS.get(instruction.name, 0),
        bypasses=instruction.bypasses,
    )


def _sources() -> list[Path]:
    return rtl_folder("hw/rtl/nios2")


def _own(module: str, name: str) -> Variable:
    return Variable(f"nios2_{module}", f"nios2_core.u_{module}", name)


_PIPELINE = Pipeline(
    _timing,
    DataPath(accesses_add_b=True, loads_share_result=True, loads_read_destination=True),
    write_back=True,
    custom_stops_all=True,
    uncached_load=4,
    uncached_store=2,
)
_EXECUTE = Stage(_own("execute", "e_next_pc_q"), -4)
_IN_EXECUTE = {
    "execute operand A": _own("execute", "e_a_q"),
    "execute operand B": _own("execute", "e_b_q"),
}
_IN_MEMORY = {
    "memory-stage operand A": _own("memory", "m_a_q"),
    "memory-stage operand B": _own("memory", "b_q"),
    "memory-stage result": _own("memory", "m_result_q"),
}
_IN_ALIGN = {
    "align-stage result": _own("align", "result_q"),
    "multicycle operand A": _own("align", "multi_dataa_q"),
    "multicycle operand B": _own("align", "multi_datab_q"),
    "loaded word": _own("data_port", "a_loaded_word_q"),
    "bus write data": _own("data_port", "dbus_dat_w_o"),
    "bus read data": RAM_OUTPUT,
}
_RTL = Rtl(
    module="nios2_core",
    sources=_sources,
    litex_cpu="nios2",
    litex_variant="standard",
    probe="sim/verilator/nios2_probe.sv",
    unit_port=UnitPort("nios2"),
    pipeline=_PIPELINE,
    execute=_EXECUTE,
    power_signals=[
        (_EXECUTE, _IN_EXECUTE),
        (Stage(_own("memory", "next_pc_q"), -4), _IN_MEMORY),
        (Stage(Variable("cpu_probe", "sim_top.probe", "rvfi_pc_rdata")), _IN_ALIGN),
        (None, {"write-back result": _own("align", "w_result_q")}),
    ],
)
NIOS2 = Core("nios2", isa.NIOS2_R1, 1, "CORE_NIOS2", Caches(4096, 2048), rtl=_RTL)
NIOS2F = replace(NIOS2, name="nios2f", number=2, rtl=None, open_twin=NIOS2.name)
