"""Runs the long power campaigns, and writes docs/results/campaigns.csv."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fantosoc.catalog.selection import Selection
from fantosoc.commands.leakage.power import command, device
from fantosoc.commands.leakage.power.settings import PowerSettings
from fantosoc.cores import OPEN_CPUS
from fantosoc.lab import Lab
from fantosoc.report.document import Row
from fantosoc.support import cache, progress
from figure_tables import full_table
from update_figures import place

TABLE = "campaigns"
HEADER = (
    *("Cipher", "Implementation", "Bytes", "CPU", "Cycles", "Varied"),
    *("Value", "Transition", "Value, order 2"),
)
SECOND_ORDER_TRACES = 10_000


@dataclass(frozen=True)
class CampaignPlan:
    """Says how many traces each t-test of one implementation may take."""

    cipher: str
    impl: str
    traces: int
    second_order: bool = False
    message_bytes: int | None = None


PLANS = (
    CampaignPlan("fantomas", "masked", 100_000, second_order=True),
    CampaignPlan("fantomas", "masked", 10_000, message_bytes=512),
    CampaignPlan("fantomas", "masked-lbox", 100_000, second_order=True),
    CampaignPlan("fantomas", "masked-table", 2_000),
    CampaignPlan("fantomas", "masked-engine", 100_000),
    CampaignPlan("present80", "masked", 30_000),
    CampaignPlan("baseking", "threshold", 100_000),
    CampaignPlan("doubleking", "threshold", 100_000),
    CampaignPlan("ascon", "generated", 1_000_000),
)


@dataclass(frozen=True)
class Campaigns:
    lab: Lab
    scheduler: str | None

    def run(self, selection: Selection, settings: PowerSettings) -> Row:
        """Run a campaign, and cache its row until its firmware or its simulator changes."""
        (variant,) = command.select(self.lab, selection)

        def examine_into(folder: Path) -> None:
            (row,) = command.examine(self.lab, [variant], settings, scheduler=self.scheduler)
            (folder / "row.json").write_text(json.dumps(row.row()))

        key = [device.prepare(self.lab, variant, settings).setup.key, repr(settings)]
        kept = cache.cached("campaign", key, examine_into) / "row.json"
        row: Row = json.loads(kept.read_text())
        progress.notice(f"{variant}, {settings.model}, order {settings.order}: {cell(row)}")
        return row

    def line(self, plan: CampaignPlan, cpu: str) -> Iterator[str]:
        def test(model: str, order: int = 1, traces: int = plan.traces) -> Row:
            selection = Selection([cpu], [plan.cipher], [plan.impl], ["ecb"], ["encrypt"])
            length = plan.message_bytes or self.lab.catalog.ciphers[plan.cipher].block_bytes
            return self.run(selection, PowerSettings(model, order, traces, message_bytes=length))

        value = test("value")
        yield from (
            f"`{plan.cipher}`",
            f"`{plan.impl}`",
            str(value["bytes"]),
            f"`{cpu}`",
        )
        yield from (f"{value['window']['cycles']:,}", ", ".join(value["varied"]))
        yield from (cell(value), cell(test("transition")))
        yield cell(test("value", 2, SECOND_ORDER_TRACES)) if plan.second_order else "-"


def cell(row: Row) -> str:
    verdict = {True: "leaks", False: "clean", None: "inconclusive"}[row["leaks"]]
    leaking = [test["varied"] for test in row["tests"] if test["leaks"]]
    only = f", {leaking[0]} only" if 0 < len(leaking) < len(row["tests"]) else ""
    return f"{verdict} at {row['traces']:,} ({row['max_t']:,.1f}){only}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    campaigns = Campaigns(Lab(), parser.parse_args().scheduler)
    progress.show_progress()
    lines = [list(campaigns.line(plan, cpu)) for plan in PLANS for cpu in OPEN_CPUS]
    place(TABLE, full_table(HEADER, lines))


if __name__ == "__main__":
    main()
