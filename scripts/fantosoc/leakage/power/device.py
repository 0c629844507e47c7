"""Gets a variant ready for recording: builds it, checks its output, and reads its marks."""

import contextlib
import random
import struct
from dataclasses import dataclass, replace

from fantosoc.catalog.variant import Variant
from fantosoc.catalog import cipher
from fantosoc.errors import CheckFailed, DoesNotFit
from fantosoc.firmware.elf import Elf
from fantosoc.firmware.programs import timed_function
from fantosoc.lab import Lab
from fantosoc.leakage.power import scope, signals
from fantosoc.soc import memory_map
from fantosoc.soc.config import SocConfig
from fantosoc.targets import faults
from fantosoc.targets.session import SEED_BYTES, Call, Session, request_line
from fantosoc.targets.simulated import SimulatedConsole
from fantosoc.targets.verilate import simulator_library

JOB = ("sw/apps/power/timed_call.c",)
_HEADER = struct.Struct("<II")  # masks off, and the message's length
_OPEN, _ROUND_END, _CLOSE = 1, 2, 3  # the kinds of mark in sw/crypto/masking.h


@dataclass(frozen=True)
class Subject:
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


def _entry_point(variant: Variant) -> str:
    return f"{variant.impl.symbol}_{timed_function(variant)}"


def library_for(config: SocConfig) -> bytes:
    probes = signals.verilator_config(config.cpu, config.units)
    return simulator_library(config, probes=probes).read_bytes()


def probed_soc(lab: Lab, variant: Variant) -> SocConfig:
    """Without the units that the variant leaves idle, which would only slow the simulation."""
    return replace(lab.soc(variant.cpu, variant.cache), units=variant.impl.units)


def prepare(
    lab: Lab, variant: Variant, model: str, masks: bool, message_bytes: int, seed: int
) -> Subject:
    cipher, source = variant.cipher, random.Random(seed)
    runner, config = lab.runner(variant, JOB), probed_soc(lab, variant)
    elf, library = runner.elf, library_for(config)
    faults.check_loadable(elf, config)

    key, tweak = source.randbytes(cipher.key_bytes), source.randbytes(cipher.tweak_bytes)
    counts = variant.mode == "ctr"
    block = source.randbytes(cipher.block_bytes if counts else message_bytes)
    mailbox = _HEADER.pack(not masks, message_bytes) + source.randbytes(SEED_BYTES) + block
    half = max(len(mailbox), message_bytes)
    half += -half % memory_map.CACHE_LINE_BYTES
    zeros = bytes(cipher.block_bytes)
    call = Call(key, zeros, mailbox.ljust(2 * half, b"\0"), tweak, seed=b"")

    with contextlib.closing(scope.boot(library, config, elf.segments)) as simulator:
        simulator.watch(elf.symbols["__stack_limit"], memory_map.PERIPHERALS, strict=True)
        session = Session(SimulatedConsole(simulator, elf), runner, lab.known_units)
        if len(call.data) > session.capacity:
            raise DoesNotFit(f"{variant} has no room for --bytes {message_bytes}; give fewer.")
        output = session.call(call).data[half : half + message_bytes]
        cycles = simulator.cycles
    iv, data = (block, bytes(message_bytes)) if counts else (zeros, block)
    if output != cipher.crypt(cipher, variant.mode, variant.direction, key, iv, data, tweak):
        raise CheckFailed(f"{variant} gives a wrong output; mend that before testing for leaks.")

    opens = _marks(elf, _OPEN)
    setup = scope.Setup(
        library=library,
        config=config,
        model=model,
        segments=tuple(elf.segments),
        request=request_line(call),
        snapshot_pc=elf.symbols["power_snapshot"],
        open_pcs=tuple(sorted(opens or {elf.symbols[_entry_point(variant)]})),
        most_cycles=2 * cycles,
        mailbox=elf.symbols["__heap_start"] + _HEADER.size,
    )
    closes = _marks(elf, _CLOSE) | {elf.symbols["power_call_ended"]}
    ends = _marks(elf, _ROUND_END)
    return Subject(variant, elf, runner.cflags, setup, len(block), bool(opens), ends, closes)
