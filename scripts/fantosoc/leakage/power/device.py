"""Gets a variant ready for recording: builds it, checks its output, and reads its marks."""

import contextlib
import random
import struct
from dataclasses import dataclass, replace

from fantosoc.catalog.variant import Variant
from fantosoc.errors import CheckFailed, DoesNotFit
from fantosoc.firmware.elf import Elf
from fantosoc.lab import Lab
from fantosoc.leakage.power import scope, signals
from fantosoc.leakage.power.model import LeakageModel
from fantosoc.soc import memory_map
from fantosoc.soc.config import SocConfig
from fantosoc.soc.protocol import SEED_BYTES
from fantosoc.targets import faults
from fantosoc.targets.session import Session
from fantosoc.targets.simulated import SimulatedConsole
from fantosoc.targets.verilate import simulator_library

JOB = ("power.c",)
_OPEN, _ROUND_END, _CLOSE = 1, 2, 3  # the kinds of mark in sw/crypto/masking.h


@dataclass(frozen=True)
class DeviceUnderTest:
    variant: Variant
    elf: Elf
    cflags: str
    setup: scope.Setup
    input_bytes: int
    marked: bool  # its code says where the window is
    round_ends: frozenset[int]
    closes: frozenset[int]


def _marks(elf: Elf, kind: int) -> frozenset[int]:
    marks = struct.iter_unpack("<II", elf.section(".debug_masking"))
    return frozenset(at for at, its in marks if its == kind and at >= memory_map.RAM_BASE)


def library_for(config: SocConfig) -> bytes:
    probes = signals.verilator_config(config.processor.core, config.units)
    return simulator_library(config, probes=probes).read_bytes()


def probed_soc(lab: Lab, variant: Variant) -> SocConfig:
    """Without the units that the variant leaves idle, which would only slow the simulation."""
    return replace(lab.soc(variant.system), units=variant.impl.units)


def prepare(
    lab: Lab, variant: Variant, model: LeakageModel, masks: bool, message_bytes: int, seed: int
) -> DeviceUnderTest:
    cipher, source = variant.cipher, random.Random(seed)
    runner, config = lab.runner(variant, JOB), probed_soc(lab, variant)
    elf, library = runner.elf, library_for(config)
    faults.check_loadable(elf, config)

    key, tweak = source.randbytes(cipher.key_bytes), source.randbytes(cipher.tweak_bytes)
    counts = variant.operation.mode == "ctr"  # then the counter is what enters the cipher
    block = source.randbytes(cipher.block_bytes if counts else message_bytes)
    iv, data = (block, bytes(message_bytes)) if counts else (bytes(cipher.block_bytes), block)
    inputs = {"key": key, "tweak": tweak, "iv": iv, "data": data}
    request = variant.operation.request(inputs)
    request = replace(request, seed=source.randbytes(SEED_BYTES), settings=(not masks,))

    with contextlib.closing(scope.boot(library, config, elf.segments)) as simulator:
        simulator.watch(elf.symbols["__stack_limit"], memory_map.PERIPHERALS, strict=True)
        session = Session(SimulatedConsole(simulator, elf), runner, lab.known_units)
        if len(data) + memory_map.CACHE_LINE_BYTES + SEED_BYTES + len(block) > session.capacity:
            raise DoesNotFit(f"{variant} has no room for --bytes {message_bytes}; give fewer.")
        outputs = variant.operation.outputs(session.exchange(request).data)
        cycles, mailbox = simulator.cycles, simulator.read_ram(elf.symbols["power_mailbox"], 4)
    if outputs != variant.operation.reference(inputs):
        raise CheckFailed(f"{variant} gives a wrong output; mend that before testing for leaks.")

    opens = _marks(elf, _OPEN)
    setup = scope.Setup(
        library=library,
        config=config,
        model=model,
        segments=tuple(elf.segments),
        request=request.encode(),
        snapshot_pc=elf.symbols["power_snapshot"],
        open_pcs=tuple(sorted(opens or {elf.symbols[variant.entry_point]})),
        most_cycles=2 * cycles,
        mailbox=int.from_bytes(mailbox, "little"),
    )
    closes = _marks(elf, _CLOSE) | {elf.symbols["power_call_ended"]}
    ends = _marks(elf, _ROUND_END)
    return DeviceUnderTest(
        variant, elf, runner.cflags, setup, len(block), bool(opens), ends, closes
    )
