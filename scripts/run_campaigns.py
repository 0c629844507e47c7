"""Runs the power campaigns of docs/power.md, and writes their table there."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fantosoc.catalog.selection import Selection
from fantosoc.cpus import OPEN_CPUS
from fantosoc.lab import Lab
from fantosoc.leakage.power import command as examine
from fantosoc.leakage.power import device
from fantosoc.leakage.power.command import Settings
from fantosoc.report.document import Row
from fantosoc.support import cache, progress
from figure_tables import markdown
from update_figures import place

TABLE = "campaigns"
CONTROL_TRACES = 5_000
HEADER = ("Cipher", "Implementation", "CPU", "No masks", "Value", "Transition", "Value, order 2")


@dataclass(frozen=True)
class Plan:
    """How many traces each test of one implementation may take."""

    cipher: str
    impl: str
    value: int
    transition: int
    second_order: int = 0
    message_bytes: int | None = None
    cpus: tuple[str, ...] = OPEN_CPUS


PLANS = (
    Plan("fantomas", "masked", 100_000, 100_000, 100_000),
    Plan("fantomas", "masked", 5_000, 5_000, message_bytes=512),
    Plan("fantomas", "masked-lbox", 100_000, 100_000, 100_000),
    Plan("fantomas", "masked-table", 10_000, 10_000),
    Plan("fantomas", "masked-engine", 10_000, 1_000_000),
    Plan("present80", "masked", 10_000, 10_000),
    Plan("doubleking", "threshold", 10_000, 900_000, cpus=("vexriscv",)),
    Plan("doubleking", "threshold", 10_000, 100_000, cpus=("nios2",)),
    Plan("ascon", "generated", 100_000, 100_000),
)


@dataclass(frozen=True)
class Campaigns:
    lab: Lab
    scheduler: str | None

    def run(self, selection: Selection, settings: Settings) -> Row:
        """A finished campaign is kept until its firmware or its simulator changes."""
        (variant,) = examine.select(self.lab, selection)

        def examine_into(folder: Path) -> None:
            (row,) = examine.examine(self.lab, [variant], settings, scheduler=self.scheduler)
            (folder / "row.json").write_text(json.dumps(row.row()))

        key: list[cache.KeyPart] = [
            *(content for _, content in self.lab.runner(variant, device.JOB).elf.segments),
            device.library_for(device.probed_soc(self.lab, variant)),
            repr(settings),
        ]
        kept = cache.cached("campaign", key, examine_into) / "row.json"
        row: Row = json.loads(kept.read_text())
        progress.notice(f"{variant}, {settings.model}, order {settings.order}: {cell(row)}")
        return row

    def line(self, plan: Plan, cpu: str) -> Iterator[str]:
        def test(**choices: Any) -> str:
            settings = Settings(message_bytes=plan.message_bytes, **choices)
            return cell(self.run(Selection([cpu], [plan.cipher], [plan.impl]), settings))

        length = f", {plan.message_bytes} bytes" if plan.message_bytes else ""
        yield from (f"`{plan.cipher}`", f"`{plan.impl}`{length}", f"`{cpu}`")
        yield test(traces=CONTROL_TRACES, masks=False)
        yield test(traces=plan.value)
        yield test(traces=plan.transition, model="transition")
        yield test(traces=plan.second_order, order=2) if plan.second_order else "-"


def cell(row: Row) -> str:
    verdict = {True: "**leaks**", False: "clean", None: "inconclusive"}[row["leaks"]]
    return f"{verdict} at {row['traces']:,} ({row['max_t']:,.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    campaigns = Campaigns(Lab(), parser.parse_args().scheduler)
    progress.show_progress()
    lines = [list(campaigns.line(plan, cpu)) for plan in PLANS for cpu in plan.cpus]
    place(TABLE, markdown(HEADER, lines, text_columns=len(HEADER)))


if __name__ == "__main__":
    main()
