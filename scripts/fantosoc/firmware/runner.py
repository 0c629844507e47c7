"""Builds the runner: the firmware that answers the host's requests, with one job linked in."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fantosoc.catalog.impl import NO_RNG
from fantosoc.catalog.variant import Variant
from fantosoc.errors import BadInput
from fantosoc.firmware import call_stub, reach
from fantosoc.firmware.code_size import kept_bytes
from fantosoc.firmware.compiler import STRICT_FLAGS, Compiler
from fantosoc.firmware.elf import Elf
from fantosoc.firmware.programs import kernel_flags, kernel_objects, masking_flags
from fantosoc.support.resources import resource

MESSAGE_SYMBOL = "__heap_start"
_RANDOMBYTES = {"randombytes", "PQCLEAN_randombytes"}
_HEAP_FLAGS = ("-Wl,--wrap=sbrk,--wrap=_sbrk",)


class Job(NamedTuple):
    """Says what the runner does with a request."""

    sources: tuple[str, ...]  # in sw/apps/runner/jobs/
    may_pin: bool = False  # see `Call`


BENCH_JOB = Job(("bench.c",), may_pin=True)
COLD_JOB = Job(("bench_cold.c",))
BLOCKS_JOB = Job(("count_blocks.c",))
BATCH_JOB = Job(("batch.c",))  # for many untimed calls
POWER_JOB = Job(("power.c",))


@dataclass(frozen=True)
class Runner:
    variant: Variant
    elf: Elf
    cflags: str
    code_bytes: int  # the implementation's code and tables that the call can reach
    kernel: tuple[Path, ...]  # the implementation's object files
    job: Job = BENCH_JOB
    unreachable: tuple[range, ...] = ()  # routines that were linked in, but that no call can run

    @property
    def message_address(self) -> int:
        """Return where an SoC's runner puts a request's data."""
        return self.elf.symbols[MESSAGE_SYMBOL]


def _stub_flags(variant: Variant, job: Job, kernel: Sequence[Path]) -> list[str]:
    fields = " ".join(f"{name}={value}" for name, value in variant.firmware_fields().items())
    has_rng = variant.impl.rng != NO_RNG
    stub = call_stub.flags(variant.call, job.may_pin, has_rng, _calls_randombytes(tuple(kernel)))
    return [*masking_flags(variant.impl), *stub, f'-DVARIANT_FIELDS="{fields}"']


def _may_keep_dead_code(variant: Variant, flags: Sequence[str]) -> bool:
    has_assembly = any(source.suffix in (".S", ".s") for source in variant.impl.sources)
    return variant.cpu.in_soc and (has_assembly or "-fno-function-sections" in flags)


def _check_against_manifest(compiler: Compiler, variant: Variant, kernel: Sequence[Path]) -> None:
    """Say in the user's terms what the linker would say in ours, or not at all."""
    impl, objects = variant.impl, [Elf(path, compiler.isa) for path in kernel]
    units = compiler.known_units
    symbols = {name for elf in objects for name in elf.exported}
    for name, _, advice in variant.call.required_routines:
        if name not in symbols:
            raise BadInput(f"{impl.sources[0]} exports no {name}; {advice}.")
    for name in sorted(name for elf in objects for name in elf.undefined):
        if name.startswith("ALT_CI_"):
            macros = ", ".join(unit.macro_name for unit in units)
            raise BadInput(
                f"{impl.sources[0]} calls {name}, which is not defined. "
                f'Include "system.h", which on a soft CPU has {macros}.'
            )
    for unit in (unit for elf in objects for unit in elf.units_used(units)):
        if unit not in impl.units:
            raise BadInput(
                f'{impl.sources[0]} uses a unit that its [[impl]] omits; add "{unit.name}" to '
                "`units` in the manifest."
            )


def job_objects(compiler: Compiler, job: Job, flags: Sequence[str] = ()) -> list[Path]:
    folder = resource("sw/apps/runner")
    job_flags = [*STRICT_FLAGS, *flags, f"-I{folder}"]
    own = [compiler.compile(folder / "jobs" / name, job_flags, ".job.o") for name in job.sources]
    shared = ("main.c", "request.c", "stack_use.c")
    return own + [compiler.compile(folder / name, STRICT_FLAGS) for name in shared]


@functools.cache
def _calls_randombytes(kernel: tuple[Path, ...]) -> bool:
    objects = [Elf(path) for path in kernel]
    return any(_RANDOMBYTES & elf.undefined for elf in objects) and not any(
        _RANDOMBYTES & elf.exported for elf in objects
    )


def _supplied_objects(compiler: Compiler, variant: Variant) -> list[Path]:
    """Return what SUPERCOP's build would link in, and a heap."""
    sources = sorted(resource("sw/supercop").glob("*.c"))
    objects = [compiler.compile(source, STRICT_FLAGS, ".job.o") for source in sources]
    if variant.cpu.in_soc:
        flags = [*STRICT_FLAGS, f"-DHEAP_BYTES={variant.impl.heap_bytes}"]
        objects.append(compiler.compile(resource("sw/apps/runner/heap.c"), flags))
    return objects


def build(
    compiler: Compiler,
    variant: Variant,
    cflags: Sequence[str],
    job: Job,
    kernel: Sequence[Path] = (),
) -> Runner:
    """Link a job with the implementation's objects, which are compiled here unless given."""
    impl = variant.impl
    kernel = kernel or kernel_objects(compiler, impl, cflags)
    if impl.folder:
        _check_against_manifest(compiler, variant, kernel)
    objects = [*kernel, *_supplied_objects(compiler, variant)]
    objects += job_objects(compiler, job, _stub_flags(variant, job, kernel))
    link_flags = [*cflags, *_HEAP_FLAGS] if variant.cpu.in_soc else [*cflags]
    flags = kernel_flags(compiler, impl, cflags)
    follows_jumps = _may_keep_dead_code(variant, flags)
    if follows_jumps:
        link_flags += reach.LINK_FLAGS
    linked = compiler.link(objects, link_flags, impl.units, variant.stack_bytes * impl.shares)
    elf = Elf(linked, compiler.isa)
    dead = tuple(reach.unreachable(elf)) if follows_jumps else ()
    code_bytes = kept_bytes(elf, kernel) - sum(map(len, dead))
    return Runner(variant, elf, " ".join(flags), code_bytes, tuple(kernel), job, dead)
