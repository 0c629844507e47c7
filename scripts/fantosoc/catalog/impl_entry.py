"""Makes an implementation of a manifest's [[impl]]."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from fantosoc.catalog import entry_files
from fantosoc.catalog.impl import DESCRIPTION_SUFFIX, NO_RNG, RNGS, Impl
from fantosoc.catalog.schema import MAX_SHARES, ImplEntry
from fantosoc.cores import CPUS, MANIFEST_FAMILIES
from fantosoc.errors import BadInput, unknown_name
from fantosoc.functions.api_header import ApiHeader
from fantosoc.functions.block_cipher import ciphers_among
from fantosoc.functions.function import Function
from fantosoc.functions.registry import Api
from fantosoc.isa import rv32_options
from fantosoc.support.schema import Entry
from fantosoc.units.unit import Unit

Presets = Mapping[str, Sequence[str]]


def chosen(
    entry: Entry, key: str, values: Sequence[str] | None, valid: Collection[str]
) -> tuple[str, ...]:
    """Return the values of a key, or all the valid ones if it is absent."""
    return tuple(valid if values is None else (entry.check_choice(key, v, valid) for v in values))


def _source_flags(entry: ImplEntry) -> tuple[str, ...]:
    """Its headers hide ours of the same name."""
    places = entry_files.include_dirs(entry, entry.include_dirs)
    flags = [f"{flag}{place}" for place in places for flag in ("-iquote", "-I")]
    return (*flags, *(f"-D{define}" for define in entry.defines))


def api_header(api: Api, entry: ImplEntry) -> ApiHeader:
    """Return the header that the entry names, or the first api.h that its sources could include."""
    sources = entry_files.sources(entry, api.replaced_sources)
    sizes = {
        entry.check_choice("sizes", name.removeprefix("CRYPTO_"), api.size_names): size
        for name, size in entry.sizes.items()
    }
    if sizes and "NSECBYTES" in api.size_names:  # hardly any AEAD has one
        sizes.setdefault("NSECBYTES", 0)
    places = [source.parent for source in sources]
    places += entry_files.include_dirs(entry, entry.include_dirs)
    if entry.header:
        places.insert(0, entry.folder)
    candidates = [place / (entry.header or "api.h") for place in places]
    path = next(filter(Path.is_file, candidates), None)
    if not path and (entry.header or len(sizes) < len(api.size_names)):
        absent = ", ".join(name for name in api.size_names if name not in sizes)
        raise entry.error(
            f"there is no {candidates[0].name} beside its sources or in `include_dirs`; "
            "name the header with the CRYPTO_ sizes in `header`"
            + (f", or give {absent} in `sizes`" if absent else "")
        )
    given = tuple((name, sizes.get(name)) for name in api.size_names)
    symbols = tuple(api.symbols.values())
    return ApiHeader(path, given, symbols, sources, _source_flags(entry), entry.prefix or "")


def _is_generated(
    entry: ImplEntry, sources: Sequence[Path], function: Function, directions: Sequence[str]
) -> bool:
    if not any(path.suffix == DESCRIPTION_SUFFIX for path in sources):
        return False
    if not ciphers_among([function]):
        raise entry.error("only a [[cipher]] can be generated from a description")
    if sources[1:]:
        raise entry.error("a description must be the only file in `sources`")
    if "decrypt" in directions:
        raise entry.error(
            f'generated code only runs forward; {function.name} needs `directions = ["encrypt"]`'
        )
    return True


def _cflags(entry: ImplEntry, presets: Presets, generated: bool) -> dict[str, tuple[str, ...]]:
    for cpu in entry.cflags.keys() - MANIFEST_FAMILIES.keys():
        raise entry.error(f"`cflags`: {unknown_name('key', cpu, MANIFEST_FAMILIES)}")
    found = {}
    for cpu, family in MANIFEST_FAMILIES.items():
        flags = entry.cflags.get(cpu, "generated" if generated and CPUS[cpu].in_soc else [])
        if isinstance(flags, str):
            flags = presets[entry.check_choice(f"cflags.{cpu}", flags, presets)]
        if not isinstance(flags, list) or not all(isinstance(flag, str) for flag in flags):
            raise entry.error(f"every item of `cflags.{cpu}` must be text in quotes")
        found[family] = tuple(flags)
    return found


def _share_range(entry: ImplEntry, shares: int, generated: bool) -> range:
    fewest = entry.min_shares or (1 if generated else shares)
    most = entry.max_shares or (MAX_SHARES if generated else shares)
    if fewest > shares:
        raise entry.error(f"`min_shares` is {fewest}; it must be from 1 to {shares}")
    if most < shares:
        raise entry.error(f"`max_shares` is {most}; it must be from {shares} to {MAX_SHARES}")
    return range(fewest, most + 1)


def read_impl(
    entry: ImplEntry, function: Function, units: Mapping[str, Unit], presets: Presets, added: bool
) -> Impl:
    if entry.sizes and not function.size_names:
        raise entry.error(f"`sizes` is for an `api`, which {function.name} has not; leave it out")
    for key in function.inapplicable_keys:
        if getattr(entry, key) is not None:
            raise entry.error(f"`{key}` does not apply to {function.name}; leave it out")
    directions = chosen(entry, "directions", entry.directions, function.directions)
    cpus = chosen(entry, "cpus", entry.cpus, MANIFEST_FAMILIES)
    if entry.cpus is None and entry.units:
        cpus = tuple(name for name in cpus if CPUS[name].in_soc)
    try:
        extensions = rv32_options.parse(entry.isa or "rv32im")
    except BadInput as error:
        raise entry.error(f"`isa`: {error}".rstrip(".")) from error
    if extensions:
        cpus = tuple(name for name in cpus if CPUS[name].extended_isa)
    families = {MANIFEST_FAMILIES[name] for name in cpus}
    sources = entry_files.sources(entry, function.replaced_sources)
    generated = _is_generated(entry, sources, function, directions)
    shares = entry.shares or (2 if generated else max(map(len, function.sharings), default=1))
    share_range = _share_range(entry, shares, generated)
    if entry.order and entry.order >= share_range[-1]:
        raise entry.error(f"`order` is {entry.order}, which takes {entry.order + 1} `shares`")
    rng = entry.rng or (RNGS[0] if share_range[-1] > 1 or generated else NO_RNG)
    return Impl(
        name=entry.name,
        summary=entry.summary,
        function=function,
        sources=sources,
        cpus=tuple(name for name, cpu in CPUS.items() if cpu.isa.family in families),
        units=tuple(units[name] for name in chosen(entry, "units", entry.units, units)),
        shares=shares,
        share_range=share_range,
        rng=entry.check_choice("rng", rng, RNGS if generated else (*RNGS, NO_RNG)),
        constant_time=entry.constant_time,
        key_shared=entry.key_shared,
        max_order=entry.order,
        leakage_model=entry.leakage_model,
        harden=generated if entry.harden is None else entry.harden,
        window=tuple(entry.window),
        folder=entry.folder if added else None,
        cpu_features=tuple(entry.cpu_features),
        batch_blocks=entry.batch_blocks,
        stack_bytes=entry.stack_bytes,
        heap_bytes=entry.heap_bytes,
        source_flags=_source_flags(entry),
        directions=directions,
        modes=chosen(entry, "modes", entry.modes, function.modes),
        prefix=entry.prefix or "",
        header=api_header(type(function), entry) if function.size_names else None,
        declassify=tuple(entry_files.source_ranges(entry, "declassify", entry.declassify)),
        assume_unreachable=tuple(
            entry_files.source_ranges(entry, "assume_unreachable", entry.assume_unreachable)
        ),
        secret_globals=tuple(entry.secret_globals),
        extensions=extensions,
        cflags=_cflags(entry, presets, generated),
    )
