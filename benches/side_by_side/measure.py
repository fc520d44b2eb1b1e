"""Timing calls and processes, and printing the result."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple


class Cost(NamedTuple):
    """A time, and the peak memory if it was measured. Costs compare by time."""

    seconds: float
    megabytes: float | None = None

    def __str__(self) -> str:
        time = f"{self.seconds:.3g} s" if self.seconds >= 0.1 else f"{self.seconds * 1000:.3g} ms"
        return time + (f", {self.megabytes:,.0f} MB" if self.megabytes else "")


class Row(NamedTuple):
    """One line of the table. `answer` says what was checked of the results."""

    measure: str
    ours: Cost
    peer: str
    theirs: Cost
    answer: str


def call(function: Callable[[], Any], times: int = 3) -> tuple[Cost, Any]:
    """Calls a function several times. Returns its best time and its last result."""
    best = float("inf")
    for _ in range(times):
        started = time.perf_counter()
        result = function()
        best = min(best, time.perf_counter() - started)
    return Cost(best), result


# A child starts with its parent's peak memory, so a small process of its own launches it.
LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(os.waitstatus_to_exitcode(status))
"""


def process(command: list[Any], output: Path) -> Cost:
    """One run of a command that writes `output`: its time from start to exit, and its peak memory."""
    output.unlink(missing_ok=True)
    # An earlier run's file must not be going to disk during this one.
    os.sync()
    run = subprocess.run([sys.executable, "-S", "-c", LAUNCHER, *map(str, command)], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    seconds, peak = map(float, run.stdout.split()[-2:])
    return Cost(seconds, peak / 1e6)


def in_turns(*commands: tuple[list[Any], Path], times: int) -> list[Cost]:
    """Each command's best run. They take turns, so that a slow spell of the machine affects them all."""
    runs = [[process(*command) for command in commands] for _ in range(times)]
    return [min(costs) for costs in zip(*runs, strict=True)]


def processor_name() -> str:
    info = Path("/proc/cpuinfo")
    if info.exists():
        for line in info.read_text(encoding="utf-8").splitlines():
            if "model name" in line:
                return line.partition(": ")[2]
    return platform.processor()


def machine() -> str:
    """A line that describes this computer."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return f"{processor_name()}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}"


def format_ratio(ratio: float) -> str:
    if ratio < 1:
        return f"{ratio:.2g}"
    if ratio < 20:
        return f"{ratio:,.1f}"
    return f"{ratio:,.0f}"


def print_table(rows: Iterable[Row]) -> None:
    print("| Measure | linkweave | Peer | Peer's cost | Times faster | Answer |\n|---|---|---|---|---|---|")
    for measure, ours, peer, theirs, answer in rows:
        times = format_ratio(theirs.seconds / ours.seconds)
        print(f"| {measure} | {ours} | {peer} | {theirs} | **{times}** | {answer} |", flush=True)
