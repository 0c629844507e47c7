"""Gets a variant ready for recording: builds it, checks its output, and reads its marks."""

import contextlib
import random
from dataclasses import dataclass, replace

import numpy as np

from fantosoc.catalog.impl import Impl
from fantosoc.catalog.variant import Variant
from fantosoc.commands.leakage.power import arguments, libraries, mailbox, scope
from fantosoc.commands.leakage.power.logged_job import CALL_END, ColdCallEnded, LoggingConsole
from fantosoc.commands.leakage.power.model import MODELS
from fantosoc.commands.leakage.power.settings import MAX_CYCLES, PowerSettings
from fantosoc.errors import BadInput, CheckFailed, DoesNotFit
from fantosoc.firmware import marks
from fantosoc.firmware.elf import Elf
from fantosoc.firmware.runner import POWER_JOB
from fantosoc.hdl.ports import regions
from fantosoc.lab import Lab
from fantosoc.soc import memory_map
from fantosoc.soc.protocol import SEED_BYTES, Request
from fantosoc.soc.system import System
from fantosoc.targets import faults
from fantosoc.targets.session import Session, checked_writes
from fantosoc.units.unit import Unit

_SHARING_CYCLES = 500  # for a byte, with the slowest generator


@dataclass(frozen=True)
class DeviceUnderTest:
    variant: Variant
    elf: Elf
    cflags: str
    setup: scope.Setup
    layout: mailbox.MailboxLayout
    arguments: dict[str, list[str]]  # the names of those in each test
    ignored: frozenset[str]  # the key or the input, if the output does not follow it
    message_bytes: int
    call_cycles: int
    marked: bool  # its code or its manifest says where the window is
    takes_masks: bool  # from a generator that the job can turn off
    log: scope.InstructionLog  # of one call
    logged_mailbox: bytes  # in that call
    skipped: str  # a function that returns at once

    def without_masks(self) -> "DeviceUnderTest":
        request = self.setup.request
        request = replace(request, settings=(True, *request.settings[1:]))
        return replace(self, setup=replace(self.setup, request=request))


def _instructions_of(unit: Unit, elf: Elf, console: LoggingConsole) -> tuple[int, ...]:
    if unit in console.reaching:
        return tuple(sorted(console.reaching[unit]))
    words = (at for start, content in elf.segments for at in range(start, start + len(content), 4))
    return tuple(at for at in words if elf.opcode_at(at) in unit.opcode_range)


def _function_marks(setup: scope.Setup, elf: Elf, impl: Impl) -> scope.Marks:
    """Open the window at the functions that the manifest names, and close it where they return."""
    opens = marks.function_entries(elf, impl)
    sampler, closes = scope.scope_for(setup), set()
    link_register = setup.system.cpu.isa.abi.registers.index("ra")
    for log in map(sampler.instructions, setup.self_check_mailboxes):
        links, returned = np.flatnonzero(log.registers == link_register), 0
        for entry in np.flatnonzero(np.isin(log.addresses, opens)).tolist():
            if entry >= returned:  # or else one of them has called another
                closes.add(back := int(log.results[links[links < entry][-1]]))
                returned = entry + int(np.argmax(log.addresses[entry:] == back))
    return setup.marks._replace(opens=opens, closes=tuple(sorted(closes)))


def probed_soc(lab: Lab, variant: Variant) -> System:
    """Leave out idle units, which slow the simulation, unless the user names them."""
    soc = lab.soc(variant.system)
    return soc if lab.units_were_chosen else replace(soc, units=variant.impl.units)


def prepare(
    lab: Lab, variant: Variant, settings: PowerSettings, is_warm: bool = True, skipped: str = ""
) -> DeviceUnderTest:
    """Without a warm-up, only the job's first call is run, and its output is not checked."""
    runner, system = lab.runner(variant, POWER_JOB), probed_soc(lab, variant)
    elf, probed = runner.elf, libraries.probed_simulator(system)
    faults.check_loadable(elf, system)

    operation, reference = variant.operation, lab.reference(variant)
    length = arguments.message_bytes(variant, settings)
    call = arguments.choose(variant, reference, settings)
    frame = operation.frame(call.inputs)
    layout, (in_mailbox, room) = mailbox.lay_out(call), mailbox.job_settings(frame, call)
    # The warm-up has masks of its own, so the shares that it leaves behind tell nothing of a trace.
    seed = random.Random(f"warm-up {settings.seed}").randbytes(SEED_BYTES)
    sharings = frame.sharing_table(operation.function.sharings)
    if sharings and "power_masks_off" not in elf.symbols:
        raise BadInput(f"{variant} takes shares, which need masks; leave out its `rng`.")
    # The call whose output is checked leaves the shares as they are.
    data = frame.pack(call.inputs) + b"".join(sharings)
    job_settings = (not settings.masks, *in_mailbox)
    request = Request(data, seed=seed, settings=(*job_settings, 0))

    returning = elf.word_at(elf.functions_named(CALL_END)[0][-1]).to_bytes(4, "little")
    segments = (*elf.segments, *((code.start, returning) for code in elf.functions_named(skipped)))
    simulator = scope.Rewindable(probed, system, segments, elf.symbols["power_snapshot"])
    mapped = (*memory_map.PERIPHERALS, *regions(system.units).values())
    simulator.watch(elf.symbols["__stack_limit"], mapped, strict=True)
    simulator.send(request.encode(in_ram=True))
    console = LoggingConsole(simulator, elf, is_warm)
    session, reply = Session(console, runner, lab.known_units), None
    if len(request.data) + memory_map.CACHE_LINE_BYTES + room > session.capacity:
        raise DoesNotFit(f"{variant} has no room for --bytes {length}; give fewer, or more --ram.")
    with contextlib.suppress(ColdCallEnded):
        reply = session.exchange(request)
        written = checked_writes(variant, frame, request.data, reply.data)
        if operation.outputs(written) != reference.outputs(call.inputs):
            raise CheckFailed(
                f"{variant} gives a wrong output; mend that before testing for leaks."
            )
    log = console.log()

    opens = marks.addresses(elf, marks.OPEN)
    places = scope.Marks(
        snapshot=elf.symbols["power_snapshot"],
        opens=opens or (elf.symbols[variant.entry_point],),
        round_ends=marks.addresses(elf, marks.ROUND_END),
        closes=marks.addresses(elf, marks.CLOSE),
        call_end=elf.symbols[CALL_END],
    )
    setup = scope.Setup(
        probed=probed,
        replay_library=libraries.replay_library(),
        system=system,
        models=MODELS[settings.model],
        segments=(*segments, (runner.message_address, request.data)),
        request=replace(request, settings=(*job_settings, len(sharings))),
        is_warm=is_warm,
        job_cycles=2 * simulator.cycles + _SHARING_CYCLES * len(sharings) * len(data),
        mailbox=int.from_bytes(simulator.read_ram(elf.symbols["power_mailbox"], 4), "little"),
        mailbox_bytes=layout.size,
        self_check_inputs=layout.self_check_inputs(),
        marks=places,
        unit_instructions=tuple(_instructions_of(unit, elf, console) for unit in system.units),
        rounds=settings.rounds,
        max_cycles=MAX_CYCLES,
    )
    if variant.impl.window:
        setup = replace(setup, marks=_function_marks(setup, elf, variant.impl))
    logged = seed + layout.held[SEED_BYTES:]
    if sharings:
        log = scope.scope_for(setup).instructions(np.frombuffer(logged, np.uint8))
    elif is_warm:
        scope.scope_for(setup, simulator)
    return DeviceUnderTest(
        variant=variant,
        elf=elf,
        cflags=runner.cflags,
        setup=setup,
        layout=layout,
        arguments={name: list(group.names) for name, group in call.varied.items()},
        ignored=mailbox.ignored(call, reference) if is_warm else frozenset(),
        message_bytes=length,
        call_cycles=reply.cycles if reply else int(log.cycles[-1]),
        marked=bool(opens or variant.impl.window),
        takes_masks="power_masks_off" in elf.symbols,
        log=log,
        logged_mailbox=logged,
        skipped=skipped,
    )
