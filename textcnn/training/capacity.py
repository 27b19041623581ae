"""How much of this machine training may take: its threads, and how many runs at once."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import loky
import psutil
import torch

_CONTAINER = Path("/sys/fs/cgroup")
_LEAST_BYTES_PER_RUN = 2**30


def cores() -> int:
    """Within the user's thread settings, the CPU affinity and a container's quota."""
    return min(torch.get_num_threads(), loky.cpu_count())


def further_runs() -> int:
    """How many more processes like this one fit into memory, with room to grow."""
    each = max(1.5 * psutil.Process().memory_info().rss, _LEAST_BYTES_PER_RUN)
    return int(min(psutil.virtual_memory().available, _left_in_container()) // each)


def runs_at_once() -> int:
    """On the CPU, this process's own run included."""
    return min(cores(), 1 + further_runs())


@contextmanager
def threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _left_in_container() -> float:
    """psutil sees only the host. Cached files do not count, as they give way."""
    with suppress(OSError, ValueError, KeyError):  # no container, or one without a limit
        used = dict(map(bytes.split, (_CONTAINER / "memory.stat").read_bytes().splitlines()))
        return max(int((_CONTAINER / "memory.max").read_bytes()) - int(used[b"anon"]), 0)
    return math.inf
