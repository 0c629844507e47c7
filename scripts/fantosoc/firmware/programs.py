"""Builds the two kinds of program: the runner around one variant, and a user's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fantosoc.cpus import host_cpu
from fantosoc.catalog.entries import NO_RNG
from fantosoc.catalog.entries import Impl
from fantosoc.soc.unit import Unit
from fantosoc.catalog.manifest import Catalog
from fantosoc.catalog.variant import Variant
from fantosoc.errors import BadInput
from fantosoc.firmware.compiler import STRICT_FLAGS, Compiler
from fantosoc.firmware.elf import Elf
from fantosoc.firmware.system_header import macro_name
from fantosoc.masking import generated
from fantosoc.support.resources import resource

_RISCV_CUSTOM_0 = 0x0B
_NIOS2_CUSTOM = 0x32

# What the runner does with each request: the sources that implement `timed_call.h`.
Job = tuple[str, ...]
TIMED_CALL: Job = ("sw/apps/runner/timed_call.c",)


@dataclass(frozen=True)
class Runner:
    variant: Variant
    elf: Elf
    cflags: str
    code_bytes: int  # the implementation's code and tables that this variant keeps


def _kernel_flags(impl: Impl, cpu: str, cflags: Sequence[str]) -> list[str]:
    return ["-O2", *impl.cflags.get(cpu, ()), *cflags]


def masking_flags(impl: Impl) -> list[str]:
    generator = [] if impl.rng == NO_RNG else [f"-DRNG=RNG_{impl.rng.upper()}"]
    return [f"-DSHARES={impl.shares}", *generator]


def _unless_given(definitions: Sequence[str], cflags: Sequence[str]) -> list[str]:
    given = {flag.partition("=")[0] for flag in cflags}
    return [flag for flag in definitions if flag.partition("=")[0] not in given]


def _kernel_objects(
    compiler: Compiler, impl: Impl, cflags: Sequence[str], masking: Sequence[str]
) -> list[Path]:
    cpu = compiler.config.isa if compiler.config else "host"
    if cpu == "host":
        host_cpu.require(impl)
    flags = ["-std=gnu11", *masking, *_kernel_flags(impl, cpu, cflags)]
    sources = [generated.c_source(impl)] if impl.is_generated else impl.sources
    return [compiler.compile(source, flags, ".kernel.o") for source in sources]


def timed_function(variant: Variant) -> str:
    direction = variant.direction
    return {"ecb": f"{direction}_blocks", "cbc": f"cbc_{direction}", "ctr": "ctr"}[variant.mode]


def _timed_call_flags(variant: Variant) -> list[str]:
    cipher = variant.cipher
    fields = " ".join(f"{name}={value}" for name, value in variant.firmware_fields().items())
    macros = {
        "IMPL": variant.impl.symbol,
        "BLOCK_BYTES": cipher.block_bytes,
        "KEY_BYTES": cipher.key_bytes,
        "TWEAK_BYTES": cipher.tweak_bytes,
        f"OPERATION_{variant.mode.upper()}": timed_function(variant),
        "VARIANT_FIELDS": f'"{fields}"',
    }
    definitions = [f"-D{name}={value}" for name, value in macros.items()]
    return [*STRICT_FLAGS, *masking_flags(variant.impl), *definitions]


def _kept_bytes(program: Elf, kernel: Sequence[Path]) -> int:
    """Every function and table has a section of its own, named after its symbol."""
    if ".timed_text" in program.section_sizes:
        return sum(program.section_sizes.get(name, 0) for name in (".kernel_text", ".kernel_data"))
    return sum(
        size
        for path in kernel
        for section, size in Elf(path).section_sizes.items()
        if section.startswith((".text.", ".rodata.", ".data."))
        and section.split(".", 2)[2] in program.symbols
    )


def _hold_to_manifest(variant: Variant, kernel: Sequence[Path], units: Sequence[Unit]) -> None:
    """Says in the user's terms what the linker would say in ours, or not at all."""
    impl, objects = variant.impl, [Elf(path) for path in kernel]
    wanted = f"{impl.symbol}_{timed_function(variant)}"
    symbols = {name for each in objects for name in each.symbols}
    if f"{impl.symbol}_setup" not in symbols:
        raise BadInput(
            f"{impl.sources[0]} exports no {impl.symbol}_setup; define IMPL_NAME as "
            f'{impl.symbol}, and end the file with #include "modes.h".'
        )
    if wanted not in symbols:
        raise BadInput(
            f"{impl.sources[0]} exports no {wanted}; drop its FORWARD_ONLY or ECB_ONLY, or narrow "
            f"the `directions` or `modes` of {impl.cipher.name} in the manifest."
        )
    for name in sorted(name for each in objects for name in each.undefined):
        if name.startswith("ALT_CI_"):
            macros = ", ".join(map(macro_name, units))
            raise BadInput(
                f"{impl.sources[0]} calls {name}, which is not defined. "
                f'Include "system.h", which on a soft CPU has {macros}.'
            )
    for unit in (unit for each in objects if each.cpu for unit in units_used(each, units)):
        if unit not in impl.units:
            raise BadInput(
                f'{impl.sources[0]} uses a unit that its [[impl]] omits; add "{unit.name}" to '
                "`units` in the manifest."
            )


def build_runner(
    compiler: Compiler, variant: Variant, cflags: Sequence[str], job: Job = TIMED_CALL
) -> Runner:
    impl, folder = variant.impl, resource("sw/apps/runner")
    kernel = _kernel_objects(compiler, impl, cflags, masking_flags(impl))
    if impl.folder:
        _hold_to_manifest(variant, kernel, compiler.known_units)
    job_flags = [*_timed_call_flags(variant), f"-I{folder}"]
    objects = [
        *kernel,
        *(compiler.compile(resource(source), job_flags) for source in job),
        *(compiler.compile(folder / name, STRICT_FLAGS) for name in ("main.c", "request.c")),
    ]
    elf = Elf(compiler.link(objects, cflags, impl.units, impl.stack_bytes * impl.shares))
    flags = " ".join(_kernel_flags(impl, variant.cpu, cflags))
    return Runner(variant, elf, flags, _kept_bytes(elf, kernel))


def custom_opcode(cpu: str | None, word: int) -> int | None:
    if cpu == "nios2":
        return word >> 6 & 0xFF if word & 0x3F == _NIOS2_CUSTOM else None
    return (word >> 25) << 3 | word >> 12 & 7 if word & 0x7F == _RISCV_CUSTOM_0 else None


def units_used(elf: Elf, units: Sequence[Unit]) -> list[Unit]:
    opcodes = {custom_opcode(elf.cpu, word) for word in elf.instructions()}
    return [unit for unit in units if opcodes.intersection(unit.opcode_range)]


def build_application(
    compiler: Compiler, catalog: Catalog, source: Path, cflags: Sequence[str]
) -> Elf:
    """Links in every implementation that the program calls, and notes the units that it needs."""
    program = compiler.compile(source.absolute(), cflags)
    longest_first = sorted(catalog.impls, key=lambda impl: -len(impl.symbol))
    called = {
        next((impl for impl in longest_first if name.startswith(f"{impl.symbol}_")), None)
        for name in Elf(program).undefined
    }
    # A cipher_ctx grows with the shares, so the program must know the most that a kernel has.
    if (shares := max((impl.shares for impl in called if impl), default=1)) > 1:
        flags = [*_unless_given([f"-DSHARES={shares}"], cflags), *cflags]
        program = compiler.compile(source.absolute(), flags)
    objects = [program]
    for impl in catalog.impls:
        if impl in called:
            masking = _unless_given(masking_flags(impl), cflags)
            objects += _kernel_objects(compiler, impl, cflags, masking)
    elf = Elf(compiler.link(objects, cflags))
    if compiler.config and (units := units_used(elf, list(catalog.units.values()))):
        return Elf(compiler.link(objects, cflags, units))
    return elf
