"""Builds implementations, and a user's own program."""

from collections.abc import Sequence
from pathlib import Path

from fantosoc.catalog.api_header import supercop_flags
from fantosoc.catalog.c_function import CFunction
from fantosoc.catalog.impl import NO_RNG, Impl
from fantosoc.catalog.manifest import Catalog
from fantosoc.cpus.cpu import Isa
from fantosoc.errors import BadInput
from fantosoc.firmware import supercop_headers
from fantosoc.firmware.compiler import Compiler
from fantosoc.firmware.elf import Elf
from fantosoc.masking import generated

_SOURCE_SUFFIXES = (".c", ".S", ".s")


def kernel_flags(impl: Impl, isa: Isa, cflags: Sequence[str]) -> list[str]:
    return ["-O2", *impl.cflags.get(isa.name, ()), *cflags]


def masking_flags(impl: Impl) -> list[str]:
    rng = [] if impl.rng == NO_RNG else [f"-DRNG=RNG_{impl.rng.upper()}"]
    return [f"-DSHARES={impl.shares}", *rng]


def _unless_given(definitions: Sequence[str], cflags: Sequence[str]) -> list[str]:
    given = {flag.partition("=")[0] for flag in cflags}
    return [flag for flag in definitions if flag.partition("=")[0] not in given]


def _source_flags(impl: Impl) -> list[str]:
    if not isinstance(impl.function, CFunction):
        return [*impl.source_flags]
    beside = [f"-iquote{impl.header.path.parent}"] if impl.header else []
    supplied = [*supercop_flags(), f"-I{supercop_headers.folder()}", *impl.function.source_flags()]
    return [*beside, *impl.source_flags, *_unless_given(supplied, impl.source_flags)]


def kernel_objects(
    compiler: Compiler, impl: Impl, cflags: Sequence[str], masking: Sequence[str]
) -> list[Path]:
    if not compiler.cpu.in_soc:
        impl.require_features()
    flags = [
        "-std=gnu11",
        *masking,
        *_source_flags(impl),
        *kernel_flags(impl, compiler.cpu.isa, cflags),
    ]
    sources = [generated.c_source(impl)] if impl.is_generated else impl.sources
    return [compiler.compile(source, flags, ".kernel.o") for source in sources]


def build_application(
    compiler: Compiler, catalog: Catalog, source: Path, cflags: Sequence[str]
) -> Elf:
    """Links in every implementation that the program calls, and notes the units that it needs."""
    if source.suffix not in _SOURCE_SUFFIXES:
        raise BadInput(f"{source} is not an ELF file, and its name does not end in .c or .S")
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
            objects += kernel_objects(compiler, impl, cflags, masking)
    elf = Elf(compiler.link(objects, cflags))
    if units := elf.units_used(catalog.units.values()):
        return Elf(compiler.link(objects, cflags, units))
    return elf
