"""Compiles implementations."""

from collections.abc import Sequence
from pathlib import Path

from fantosoc.catalog.impl import NO_RNG, Impl
from fantosoc.firmware.compiler import Compiler
from fantosoc.functions.api_header import supercop_flags
from fantosoc.masking import generated
from fantosoc.support import files
from fantosoc.support.cache import cached_files

# The one-line headers of SUPERCOP's build. The others are in sw/supercop/.
_SUPERCOP_HEADERS = {
    f"crypto_{name}.h": f"#include <stdint.h>\ntypedef {name}_t crypto_{name};\n"
    for name in (f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
} | {f"crypto_verify_{count}.h": '#include "crypto_verify.h"\n' for count in (8, 16, 32)}


def kernel_flags(compiler: Compiler, impl: Impl, cflags: Sequence[str]) -> list[str]:
    """Return the flags for a kernel. Clang goes without a manifest's flags that tune GCC."""
    tool, own = compiler.toolchain.for_users, impl.cflags.get(compiler.cpu.isa.family, ())
    if tool.is_clang:
        own = tuple(
            flag for flag in own if not flag.startswith(("-f", "--param")) or tool.accepts(flag)
        )
    return ["-O2", *own, *cflags]


def masking_flags(impl: Impl) -> list[str]:
    rng = [] if impl.rng == NO_RNG else [f"-DRNG=RNG_{impl.rng.upper()}"]
    return [f"-DSHARES={impl.shares}", *rng]


def unless_given(definitions: Sequence[str], cflags: Sequence[str]) -> list[str]:
    given = {flag.partition("=")[0] for flag in cflags}
    return [flag for flag in definitions if flag.partition("=")[0] not in given]


def _source_flags(impl: Impl) -> list[str]:
    beside = [f"-iquote{impl.header.path.parent}"] if impl.header and impl.header.path else []
    headers = cached_files("header", _SUPERCOP_HEADERS)
    supplied = [*supercop_flags(), f"-I{headers}", *impl.function.source_flags()]
    # Much published code defines a variable in a header, which compilers used to allow.
    if impl.header and len(impl.sources) > 1:
        supplied.append("-fcommon")
    return [*beside, *impl.source_flags, *unless_given(supplied, impl.source_flags)]


def _sources_and_flags(
    compiler: Compiler, impl: Impl, cflags: Sequence[str]
) -> tuple[Sequence[Path], list[str]]:
    masking = unless_given(masking_flags(impl), cflags)
    flags = ["-std=gnu11", *masking, *_source_flags(impl), *kernel_flags(compiler, impl, cflags)]
    return [generated.c_source(impl)] if impl.is_generated else impl.sources, flags


def kernel_objects(compiler: Compiler, impl: Impl, cflags: Sequence[str]) -> list[Path]:
    if not compiler.cpu.in_soc:
        impl.require_features()
    sources, flags = _sources_and_flags(compiler, impl, cflags)
    return [compiler.compile(source, flags, ".kernel.o") for source in sources]


def assembly_texts(compiler: Compiler, impl: Impl, cflags: Sequence[str]) -> dict[str, str]:
    """Return each source as assembly, by a file name. Its calls keep to the convention."""
    sources, flags = _sources_and_flags(compiler, impl, cflags)
    texts: dict[str, str] = {}
    own = [] if compiler.toolchain.for_users.is_clang else ["-fno-ipa-ra"]
    for source in sources:
        name = source.stem + "_" * sum(old.startswith(source.stem) for old in texts) + ".s"
        stage = ["-E"] if source.suffix == ".S" else ["-S", "-g1", "-fno-lto", *own]
        path = source if source.suffix == ".s" else compiler.compile(source, [*flags, *stage], ".s")
        texts[name] = files.read_text(path)
    return texts
