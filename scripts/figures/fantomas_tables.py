"""Measures what the constants of fantomas-star cost."""

from collections.abc import Callable

from fantosoc.commands.bench.measure import bench
from fantosoc.cores import OPEN_CPUS
from figure_tables import full_table, lab

STAR = "fantomas-star"


def _line(impl: str, cpu: str) -> list[str]:
    plain, starred = (
        bench(lab, lab.variants({"cpu": cpu, "cipher": cipher, "impl": impl, "mode": "ctr"}))[0]
        for cipher in ("fantomas", STAR)
    )
    speeds = (f"{row.cycles_per_byte:.2f}" for row in (plain, starred))
    return [impl, cpu, *speeds, f"{starred.cycles / plain.cycles - 1:+.1%}"]


def star() -> str:
    impls = [impl.name for impl in lab.catalog.impls if impl.function.name == STAR]
    lines = (_line(impl, cpu) for impl in impls for cpu in OPEN_CPUS)
    return full_table(["Implementation", "CPU", "fantomas", STAR, "Cost"], lines)


TABLES: dict[str, Callable[[], str]] = {"fantomas-star": star}
