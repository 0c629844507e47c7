"""Describes VexRiscv, in LiteX's `full+cfu` variant."""

import functools
from pathlib import Path

import pythondata_cpu_vexriscv

from fantosoc.cores import vexriscv_extender, vexriscv_generator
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
from fantosoc.isa import rv32, rv32_options
from fantosoc.isa.instruction import Encoding, Flow
from fantosoc.isa.isa import CustomSlot, Isa

_FLUSH_DATA_CACHE = Encoding("flush.d", 0x500F, Flow.CACHE_LINE, rv32.FUNCT3, rv32.one_register)
_LATE = {
    **dict.fromkeys((Flow.LOAD, Flow.LOAD_SIGNED, Flow.MULTIPLY, Flow.MIX, Flow.CONTROL), 2),
    **dict.fromkeys((Flow.SHIFT_LEFT, Flow.SHIFT_RIGHT, Flow.SHIFT_SIGNED), 1),
    **dict.fromkeys((Flow.DIVIDE, Flow.CUSTOM), 1),
}
_JUMP_STALLS = {"jal": 1, "jalr": 2}


@functools.cache
def _isa(extensions: tuple[str, ...], slots: tuple[CustomSlot, ...]) -> Isa:
    return rv32_options.rv32im([_FLUSH_DATA_CACHE], extensions, slots)


@functools.cache
def _timing(word: int) -> InstructionTiming:
    slots = tuple(CustomSlot(major_opcode=major) for major in rv32_options.MAJOR_OPCODES)
    instruction = _isa(tuple(rv32_options.EXTENSIONS), slots).decode(word)
    if instruction.branches and word >> 31:  # it goes backward, and so is predicted taken
        return InstructionTiming(instruction.reads, jump=1, fall_through=2)
    return InstructionTiming(
        instruction.reads,
        late=_LATE.get(instruction.flow, 0),
        jump=2 if instruction.branches else _JUMP_STALLS.get(instruction.name, 0),
        custom=instruction.flow is Flow.CUSTOM,
    )


def _sources() -> list[Path]:
    return [Path(pythondata_cpu_vexriscv.data_location, "VexRiscv_FullCfu.v")]


_PIPELINE = Pipeline(
    _timing,
    DataPath(stores_read_cache=True, operand_fields=(15, 20)),
    write_back=False,
    custom_stops_all=False,
    uncached_load=3,
    buffered_store=16,
    replay_window=2,
)
_own = functools.partial(Variable, "VexRiscv", "VexRiscv")
_EXECUTE = Stage(_own("decode_to_execute_PC"))
_IN_EXECUTE = {
    "execute operand A": _own("decode_to_execute_RS1"),
    "execute operand B": _own("decode_to_execute_RS2"),
}
_IN_MEMORY = {
    "memory-stage result": _own("execute_to_memory_REGFILE_WRITE_DATA"),
    "memory-stage store data": _own("execute_to_memory_MEMORY_STORE_DATA_RF"),
    "custom result": Variable("cfu_adapter", "Cfu.u_adapter", "rsp_payload_outputs_0"),
}
_IN_WRITE_BACK = {
    "write-back result": _own("memory_to_writeBack_REGFILE_WRITE_DATA"),
    "loaded word": Variable("DataCache", "VexRiscv.dataCache_1", "stageB_dataReadRsp_0"),
}
_RTL = Rtl(
    module="VexRiscv",
    sources=_sources,
    litex_cpu="vexriscv",
    litex_variant="full+cfu",
    probe="sim/verilator/vexriscv_probe.sv",
    unit_port=UnitPort("cfu", ("hw/rtl/instructions/cfu_adapter.sv", "hw/litex/Cfu.sv")),
    pipeline=_PIPELINE,
    execute=_EXECUTE,
    power_signals=[
        (_EXECUTE, _IN_EXECUTE),
        (Stage(_own("execute_to_memory_PC")), _IN_MEMORY),
        (Stage(_own("memory_to_writeBack_PC")), _IN_WRITE_BACK),
        (None, {"bus write data": _own("dBusWishbone_DAT_MOSI"), "bus read data": RAM_OUTPUT}),
    ],
    in_dcache=(_IN_WRITE_BACK["loaded word"],),
    generate=vexriscv_generator.generate,
    extend=vexriscv_extender.extend,
)
VEXRISCV = Core(
    "vexriscv",
    _isa((), (CustomSlot(),)),
    number=0,
    core_macro="CORE_VEXRISCV",
    caches=Caches(4096, 4096),
    fixed_caches=True,
    bsp_folder="vexriscv",
    rtl=_RTL,
    extended_isa=_isa,
)
