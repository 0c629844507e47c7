"""Timing on the host, where one reading means little: many runs of each rival, in turns."""

import contextlib
import platform
import statistics
from collections.abc import Sequence

from fantosoc.cpus import host_cpu
from fantosoc.bench import baselines
from fantosoc.bench.baselines import Timer
from fantosoc.lab import Lab
from fantosoc.report.document import Row
from fantosoc.support import process
from fantosoc.support.progress import Progress

MOST_RUNS = 201
FEWEST_RUNS = 11
_BYTES_FOR_EACH_RIVAL = 4 << 20


def usual_runs(length: int) -> int:
    return max(FEWEST_RUNS, min(MOST_RUNS, _BYTES_FOR_EACH_RIVAL // length))


def in_turns(timers: Sequence[Timer], runs: int, label: str) -> list[list[int]]:
    """Each timer's counts. None runs twice before all have run, so that noise hits them alike."""
    counts: list[list[int]] = [[] for _ in timers]
    with Progress(label, runs) as progress:
        for _ in range(runs):
            process.check_cancelled()
            for timer, own in zip(timers, counts, strict=True):
                own.append(timer())
            progress.advance()
    return counts


def summary(counts: Sequence[int], length: int) -> Row:
    least, median = min(counts), statistics.median_low(counts)
    return {
        "cycles": least,
        "cycles_per_byte": round(least / length, 4),
        "median_cycles": median,
        "median_cycles_per_byte": round(median / length, 4),
    }


def race(lab: Lab, rivals: Sequence[Timer], length: int, runs: int, label: str) -> list[Row]:
    """What each rival's row says of its speed, and of the machine during the same turns."""
    with contextlib.ExitStack() as stack:
        timers = [*rivals, stack.enter_context(baselines.additions(lab))]
        if openssl := stack.enter_context(baselines.openssl(lab, length)):
            timers.append(openssl)
        counts = in_turns(timers, runs, label)
    machine: Row = {
        "runs": runs,
        "cpu_name": host_cpu.name(),
        "clock": "tsc" if platform.machine() == "x86_64" else "nanoseconds",
        "core_cycles_per_tick": round(baselines.ADDITIONS / min(counts[len(rivals)]), 2),
    }
    if openssl:
        aes = summary(counts[-1], length)
        machine |= {f"openssl_{name}": aes[name] for name in aes if name.endswith("per_byte")}
    return [summary(own, length) | machine for own in counts[: len(rivals)]]
