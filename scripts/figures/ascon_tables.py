"""Measures the speed and size of Ascon."""

from fantosoc.commands.bench.measure import bench
from fantosoc.cores import OPEN_CPUS
from figure_tables import full_table, lab

FUNCTIONS = ["ascon-aead128", "ascon-hash256"]
SHORT_BYTES = 16


def speeds() -> str:
    variants = lab.variants({"function": FUNCTIONS, "cpu": list(OPEN_CPUS)})
    lines = [
        [
            f"`{long.variant.impl.function.name}` {long.variant.operation.name}",
            *(f"`{long.variant.impl.name}`", f"`{long.variant.cpu}`"),
            *(f"{long.cycles_per_byte:.2f}", f"{short.cycles:,}", f"{long.code_bytes:,}"),
            f"{long.stack_bytes}",
        ]
        for long, short in zip(bench(lab, variants), bench(lab, variants, SHORT_BYTES), strict=True)
    ]
    header = ["Operation", "`--impl`", "CPU", "Cycles per byte", f"Cycles for {SHORT_BYTES} bytes"]
    return full_table([*header, "Code bytes", "Stack bytes"], sorted(lines))


TABLES = {"ascon": speeds}
