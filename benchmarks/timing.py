"""Time our work and a peer's in turns, so that both meet the same machine."""

import os
import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

from benchmarks.corpora import print_table

HOTTER = [sys.executable, "-m", "hotter_rerank.cli"]


class Row(NamedTuple):
    work: str
    interface: str
    input: str
    seconds: float
    peer: str
    peer_seconds: float


def seconds_of(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def in_turns(contenders, inputs, rounds=3):
    """Each one's median time per input. A round gives each a share of the inputs; the first only warms up."""
    times = [[] for _ in contenders]
    for contender in contenders:
        contender(inputs[0])
    for turn in range(rounds):
        for contender, own in zip(contenders, times, strict=True):
            time.sleep(0.2)  # the last one's idle threads may still be spinning
            own += [seconds_of(contender, one) for one in inputs[1 + turn :: rounds]]
    return [median(own) for own in times]


def run_measured(*command):
    """A process's wall time in seconds and peak memory in MB."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed with status {status}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def duration(seconds):
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:,.0f} {unit}" if seconds / size >= 100 else f"{seconds / size:.3g} {unit}"


def print_rows(rows):
    def speedup(row):
        ratio = row.peer_seconds / row.seconds
        return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.2f}x" if ratio >= 0.1 else f"{ratio:.1g}x"

    cells = (
        [*row[:3], duration(row.seconds), row.peer, duration(row.peer_seconds), speedup(row)] for row in rows
    )
    print_table(["Work", "Interface", "Input", "Ours", "Peer", "Its time", "Speed-up"], cells)
