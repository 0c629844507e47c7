"""Nothing is left half done: not an output, a cache entry or a child process."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from fantosoc.support import files, process
from fantosoc.support.cache import cached
from fantosoc.support.parallel import parallel_map


def test_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "results.json"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), files.replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(entry.name, entry.read_text()) for entry in tmp_path.iterdir()] == [(path.name, "old")]


def test_cache_builds_once_and_forgets_failures(tmp_path, monkeypatch):
    monkeypatch.setenv("FANTOSOC_CACHE", str(tmp_path))
    builds = []

    def build(folder):
        builds.append(list(folder.iterdir()))
        (folder / "product").touch()
        if len(builds) == 1:
            raise KeyboardInterrupt
        time.sleep(0.1)

    with pytest.raises(KeyboardInterrupt):
        cached("kind", ["key"], build)
    folders = parallel_map(lambda _: cached("kind", ["key"], build), range(4))
    assert builds == [[], []]
    assert len(set(folders)) == 1
    assert cached("kind", ["other key"], build) not in folders


def test_failure_stops_the_other_jobs(tmp_path):
    def job(fails):
        if fails:
            raise ValueError("first")
        process.run(["sh", "-c", "sleep 60; touch finished"], cwd=tmp_path)

    with pytest.raises(ValueError, match="first"):
        parallel_map(job, [True, False, False])
    assert not (tmp_path / "finished").exists()


def processes_in(folder):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if (entry / "cwd").readlink().is_relative_to(folder):
                found.append(entry.name)
        except OSError:
            continue
    return found


def test_interrupt_leaves_no_child_and_no_half_built_simulator(tmp_path):
    command = [sys.executable, "-m", "fantosoc", "bench", "--impl", "table", "--mode", "ctr"]
    environment = {**os.environ, "FANTOSOC_CACHE": str(tmp_path)}
    with subprocess.Popen(
        command,
        env=environment,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as bench:
        while not processes_in(tmp_path):
            assert bench.poll() is None
            time.sleep(0.02)
        bench.send_signal(signal.SIGINT)
        errors = bench.communicate()[1]
    assert bench.returncode == 130
    assert b"Traceback" not in errors
    assert processes_in(tmp_path) == []
    assert [path for path in (tmp_path / "simulator").iterdir() if path.is_dir()] == []
