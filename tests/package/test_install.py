"""An installed copy works away from the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BENCH = ["bench", "--impl", "lbox-x2", "--mode", "ctr", "--json", "-"]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def install_and_bench(requirement, folder):
    run(sys.executable, "-m", "venv", folder / "environment")
    programs = folder / "environment/bin"
    run(programs / "python", "-m", "pip", "install", "-c", ROOT / "constraints.txt", requirement)
    return json.loads(run(programs / "fantosoc", *BENCH, cwd=folder))["rows"]


@pytest.mark.full
def test_wheel(tmp_path, fantosoc):
    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    assert install_and_bench(wheel, tmp_path / "a földer") == fantosoc(*BENCH).rows


@pytest.mark.long
def test_git_url(tmp_path):
    (row,) = install_and_bench(f"git+{ROOT.as_uri()}", tmp_path)
    assert row["verified"]
