"""Compiles an implementation to assembly, hardens that, and caches the result."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fantosoc.catalog.impl import Impl
from fantosoc.catalog.variant import Variant
from fantosoc.firmware import runner
from fantosoc.firmware.compiler import Compiler
from fantosoc.firmware.programs import assembly_texts
from fantosoc.functions.reference import Reference
from fantosoc.hardening import NATIVE_FOLDERS, frames
from fantosoc.hardening.assembly import Assembly
from fantosoc.soc.system import System
from fantosoc.support.cache import KeyPart, cached_files, cached_value
from fantosoc.support.resources import package_file, resource
from fantosoc.targets.simulated import SimulatedTarget

if TYPE_CHECKING:
    from fantosoc.hardening.search import Rewriting

_UNHARDENED = "-DMASKED_PLAIN_C"
_STEP_WINDOWS = "-DSTEP_WINDOWS"  # as in sw/crypto/masking.h
_BY_HAND = ".Lhardened_by_hand"  # as in sw/crypto/masking.h
_ODD_BLOCKS = 3  # a pair and a single one, for code that takes two at once


def is_wanted(impl: Impl, system: System, cflags: Sequence[str]) -> bool:
    return impl.harden and impl.shares > 1 and system.cpu.in_soc and _UNHARDENED not in cflags


def assembled(compiler: Compiler, texts: Mapping[str, str]) -> list[Path]:
    folder = cached_files("assembly", texts)
    return [compiler.compile(folder / name, (), ".kernel.o") for name in texts]


@dataclass(frozen=True)
class Hardener:
    """Works for the simulated SoC of `compiler`."""

    compiler: Compiler
    system: System  # as a variant has it, with no units
    cflags: Sequence[str]
    reference: Callable[[Variant], Reference]

    @property
    def soc(self) -> System:
        assert self.compiler.system
        return self.compiler.system

    def default_calls(self, impl: Impl) -> Iterator[tuple[Variant, int]]:
        """Yield each operation on a few blocks, and those of the first mode on a whole batch."""
        operations = [*filter(impl.offers, impl.function.operations((), (), ()))]
        for operation in operations:
            is_short = impl.is_generated or impl.shares > 2 or not operation.has_message
            # With one block, a bitsliced word holds one secret bit, which often fails to vary.
            is_short &= not (impl.is_generated and impl.batch_blocks > _ODD_BLOCKS)
            counts = {1 if is_short else _ODD_BLOCKS}
            if operation.mode and operation.mode == operations[0].mode and not impl.is_generated:
                counts.add(impl.batch_blocks)
            for count in sorted(counts):
                yield Variant(self.system, impl, operation), count * operation.power_length(None)

    def _traced(
        self, impl: Impl, texts: Mapping[str, str], calls: Sequence[tuple[Variant, int]]
    ) -> "Rewriting":
        from fantosoc.hardening import search, tracing  # NumPy is slow to import

        soc = self.soc
        is_compiled = all(source.suffix not in (".S", ".s") for source in impl.sources)
        # These are the forms whose frames may leave the data cache during a window.
        if is_compiled and (impl.rng == "drbg" or (impl.is_generated and impl.shares == 2)):
            texts = {name: frames.spread(text, impl.is_generated) for name, text in texts.items()}
        found = search.Rewriting(assembly := Assembly(texts), soc, impl, is_compiled)
        kernel = assembled(self.compiler, assembly.write({}, {}, with_table=True))
        target = SimulatedTarget(soc)
        for variant, length in calls:
            firmware = runner.build(self.compiler, variant, self.cflags, runner.POWER_JOB, kernel)
            source, reference = random.Random(0), self.reference(variant)
            case = variant.operation.power_case(length, source, reference, True, False)
            found.add(firmware, tracing.trace_call(target, firmware, case))
        return found

    def search(
        self, impl: Impl, compiler: Compiler, calls: Sequence[tuple[Variant, int]]
    ) -> "Rewriting":
        """If a window overflows the instruction cache, give each of its steps one of its own."""
        label, tried = f"Hardening {impl.function.name} {impl.label}", []
        for flags in ([], [_STEP_WINDOWS]):
            if (texts := assembly_texts(compiler, impl, [*self.cflags, *flags])) in tried:
                continue
            tried.append(texts)
            found = self._traced(impl, texts, calls)
            if found.fits_icache():
                found.run(label)
                if found.fits_icache():
                    return found
        found.run(label)
        return found

    def hardened(self, impl: Impl, compiler: Compiler) -> dict[str, str]:
        """Return the assembly for the SoC of `compiler`, which may be a board's."""
        texts, calls = assembly_texts(compiler, impl, self.cflags), list(self.default_calls(impl))
        if any(_BY_HAND in text for text in texts.values()):
            return texts
        soc = self.soc
        key: list[KeyPart] = [repr(texts), repr([(v.operation.fields(), n) for v, n in calls])]
        key += [soc.cpu.name, repr(soc.caches), str(soc.has_combinational_unit)]
        key += [*map(package_file, ("hardening", "cores", "isa")), *map(resource, NATIVE_FOLDERS)]
        key.append(resource("sw/crypto/generated"))
        return cached_value("hardened", key, lambda _: self.search(impl, compiler, calls).texts())
