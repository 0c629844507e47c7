"""Measures the implementations with other caches and with slow memory."""

import functools
from collections.abc import Callable, Sequence

from matplotlib.axes import Axes

from fantosoc.catalog.selection import Selection
from fantosoc.catalog.variant import Variant
from fantosoc.commands.bench.measure import bench
from fantosoc.commands.leakage.timing.command import examine
from fantosoc.cores import OPEN_CPUS
from fantosoc.lab import open_lab
from fantosoc.report import chart
from fantosoc.report.layout import Chart
from fantosoc.soc.memory import MAX_WAIT_STATES
from fantosoc.soc.system import System
from fantosoc.support import files
from figure_tables import ROOT, full_table, markdown

CHART = "docs/memory-latency.svg"
PAIRS = (("table-bypass", "parity"), ("table-bypass-x2", "parity-x2"))
CHARTED_WAITS = range(0, 13, 2)
SYSTEMS: dict[str, dict[str, str]] = {
    "Default": {},
    "1 KiB caches": {"icache": "1k", "dcache": "1k"},
    "32 KiB caches": {"icache": "32k", "dcache": "32k"},
    "SDRAM": {"memory": "sdram"},
}
CONTROLS = ("one-row", "two-banks", "two-rows")
JUDGED = (
    *("table", "table-preload", "compact", "table-bypass", "table-bypass-x2", "compact-bypass"),
    *("online", "parity", "bitsliced", "round", *CONTROLS),
)
TIMING_SEED = 1

lab = open_lab(folders=ROOT / "sw/apps/examples/split-table")


def _on(system: System, variants: Sequence[Variant]) -> list[Variant]:
    return [Variant(system, variant.impl, variant.operation) for variant in variants]


def _fantomas(system: System, impls: Sequence[str], mode: str = "ctr") -> list[Variant]:
    chosen = lab.select(Selection([system.cpu.name], ["fantomas"], impls, [mode], ["encrypt"]))
    return _on(system, chosen)


@functools.cache
def _speed(cpu: str, impl: str, memory: str, caches: str | None = None) -> float:
    system = System.named(cpu, "on", caches, caches, memory)
    return bench(lab, _fantomas(system, [impl]))[0].cycles_per_byte


def _overtaken_at(cpu: str, table: str, parity: str) -> int:
    """Return the fewest wait states at which the instruction is faster than the table."""
    return next(
        waits
        for waits in range(MAX_WAIT_STATES + 1)
        if _speed(cpu, parity, f"wait:{waits}") < _speed(cpu, table, f"wait:{waits}")
    )


def crossover() -> str:
    def line(cpu: str, pair: tuple[str, str]) -> list[str]:
        waits = _overtaken_at(cpu, *pair)
        speeds = (
            " / ".join(f"{_speed(cpu, impl, *system):,.1f}" for impl in pair)
            for system in (["onchip"], [f"wait:{waits}"], ["sdram"], ["sdram", "1k"])
        )
        return [f"`{cpu}`", " / ".join(f"`{impl}`" for impl in pair), f"**{waits}**", *speeds]

    header = ["CPU", "Table / instruction", "Instruction wins from N ="]
    header += ["On-chip", "At that N", "SDRAM", "SDRAM, 1 KiB caches"]
    return markdown(header, (line(cpu, pair) for cpu in OPEN_CPUS for pair in PAIRS), 2)


def latency_chart() -> str:
    def draw(axes: Axes) -> None:
        for cpu, dashes in zip(OPEN_CPUS, ("-", "--"), strict=True):
            for impl, colour in zip(PAIRS[0], chart.COLOURS, strict=False):
                speeds = [_speed(cpu, impl, f"wait:{waits}") for waits in CHARTED_WAITS]
                label = f"{impl} on {cpu}"
                axes.plot(CHARTED_WAITS, speeds, dashes, color=colour, marker=".", label=label)

    svg = chart.svg(
        Chart(draw, "wait states on each RAM access", "cycles per byte (lower is faster)")
    )
    files.write_text(ROOT / CHART, svg)
    return f"![Cycles per byte against wait states]({CHART.removeprefix('docs/')})\n"


def _built_in(cpu: str) -> list[Variant]:
    """List each built-in implementation in CTR, or else in the first operation that it has."""
    functions = [name for name in lab.catalog.functions if name not in lab.catalog.ciphers]
    chosen = lab.select(Selection([cpu], list(lab.catalog.ciphers), functions=functions))
    firsts: dict[object, Variant] = {}
    for variant in sorted(chosen, key=lambda variant: variant.operation.mode != "ctr"):
        if not variant.impl.folder and not variant.impl.extensions:
            firsts.setdefault(variant.impl, variant)
    return sorted(firsts.values(), key=chosen.index)


def systems(cpu: str) -> str:
    """Leave out hardened code, which is other code for each size of cache."""
    variants = [variant for variant in _built_in(cpu) if not variant.impl.harden]
    columns = [
        bench(lab, _on(System.named(cpu, **choices), variants)) for choices in SYSTEMS.values()
    ]
    lines = (
        [
            default.variant.impl.function.name,
            f"`{default.variant.impl.name}`",
            *(f"{row.cycles_per_byte:.1f}" for row in (default, *rest)),
        ]
        for default, *rest in zip(*columns, strict=True)
    )
    return full_table(["Function", "Implementation", *SYSTEMS], lines)


def verdicts() -> str:
    def judged(cpu: str, column: str) -> dict[str, str]:
        variants = _fantomas(System.named(cpu, **SYSTEMS[column]), JUDGED, "ecb")
        results = examine(lab, variants, TIMING_SEED, quick=True)
        return {result.variant.impl.name: str(result.verdict) for result in results}

    found = [[judged(cpu, column) for cpu in OPEN_CPUS] for column in SYSTEMS]
    lines = (
        [
            f"`{impl}` (control)" if impl in CONTROLS else f"`{impl}`",
            *(" / ".join(dict.fromkeys(cpu[impl] for cpu in cpus)) for cpus in found),
        ]
        for impl in JUDGED
    )
    return full_table(["Implementation", *SYSTEMS], lines)


TABLES: dict[str, Callable[[], str]] = {
    "memory-crossover": crossover,
    "memory-chart": latency_chart,
    **{f"memory-{cpu}": functools.partial(systems, cpu) for cpu in OPEN_CPUS},
    "memory-verdicts": verdicts,
}
