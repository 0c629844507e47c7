from pathlib import Path

import measure_host
import run_campaigns
from figure_tables import full_table
from update_figures import MARKED, RESULTS, TABLES

ROOT = Path(__file__).parents[2]


def test_every_figure_has_a_script_and_stands_once():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    placed = [mark[2] for page in pages for mark in MARKED.finditer(page.read_text())]
    placed += [table.stem for table in RESULTS.glob("*.csv")]
    assert sorted(placed) == sorted([*TABLES, *measure_host.TABLES, run_campaigns.TABLE])


def test_a_full_table_holds_plain_numbers():
    text = full_table(["`--impl`", "Cycles", "Note"], [["`table`", "1,024.5", "held at 1,000"]])
    assert text == '--impl,Cycles,Note\ntable,1024.5,"held at 1,000"\n'
