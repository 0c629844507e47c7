"""Runs the tutorial's commands, and finds in their output the lines that it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"
STEP = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)


@pytest.mark.full
def test_tutorial(tmp_path):
    folder = tmp_path / "my földer"
    folder.mkdir()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    steps = STEP.findall(TUTORIAL.read_text())
    assert len(steps) == TUTORIAL.read_text().count("```sh") > 0
    for script, shown in steps:
        outcome = subprocess.run(
            ["sh", "-ec", script],
            cwd=folder,
            env=os.environ | {"PATH": path},
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert outcome.returncode == script.endswith("# exits with 1\n"), script + outcome.stdout
        for piece in re.split(r"…|\n", shown):
            assert piece in outcome.stdout
