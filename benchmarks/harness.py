"""What every benchmark shares: a timer, the peak of memory and the row that it reports."""

import re
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    what: str  # the feature, its interface and the size of the input
    seconds: float
    target: str = ""
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""  # accuracy or peak memory, where the target names one
    times: dict[str, float | None] | None = None  # by column, in place of `seconds`; None shows a dash


def with_seconds(work: Callable[[], T]) -> tuple[T, float]:
    """The work's result, and its wall-clock time."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def with_processor_seconds(work: Callable[[], T]) -> tuple[T, float]:
    """The work's result, and the time that it kept one core busy."""
    with threadpool_limits(1):
        start = time.process_time()
        return work(), time.process_time() - start


def best_of(work: Callable[[], object], runs: int = 3) -> float:
    """The shortest wall-clock time of several runs, in seconds."""
    return min(with_seconds(work)[1] for _ in range(runs))


def peak_gib() -> float:
    """The most memory that this process has held."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**30
    # On Linux, getrusage starts from the peak of the process that started this one.
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 2**20
