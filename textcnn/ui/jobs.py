"""Slow work in a thread of its own, and pages that keep looking until work has ended."""

import math
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from itertools import count
from typing import Any

import streamlit as st
from cachetools import LRUCache

from textcnn.ui.language import fragment

Report = Callable[[float], None]
type Work[T] = Callable[[Report], Iterable[T]]

POLL_SECONDS, EAGER_POLL_SECONDS = 0.4, 0.15
_WAIT_SECONDS = 0.05  # quick work is awaited, which saves drawing the page twice
_UNWATCHED_SECONDS = 5  # nobody has looked for this long: the user has left the tab or the page

_lock = threading.Lock()
_shared: LRUCache[Hashable, "Job[Any]"] = LRUCache(64)


class _StoppedError(Exception):
    pass


class Job[T]:
    """`results` grows as the work yields; `progress` is what the work last reported.

    It stops at its next report after `stop()`, or after `patience` seconds without a `wait`.
    """

    def __init__(self, work: Work[T], patience: float = math.inf) -> None:
        self.results: list[T] = []
        self.progress = 0.0
        self.error: Exception | None = None
        self.stopped = False
        self._patience, self._watched = patience, time.monotonic()
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float | None = _WAIT_SECONDS) -> None:
        self._watched = time.monotonic()
        self._thread.join(seconds)

    def stop(self) -> None:
        self.stopped = True

    def _run(self, work: Work[T]) -> None:
        try:
            for result in work(self._report):
                self.results.append(result)
                self.progress = 0
        except _StoppedError:
            pass
        except Exception as error:
            self.error = error

    def _report(self, progress: float) -> None:
        self.progress = progress
        if self.stopped or time.monotonic() - self._watched > self._patience:
            self.stopped = True
            raise _StoppedError


def start[T](key: Hashable, work: Work[T]) -> Job[T]:
    """A job that all users share, and that outlasts its page. One that is running is joined."""
    with _lock:
        if (job := _shared.get(key)) is None or not job.running:
            job = _shared[key] = Job(work)
    job.wait()
    return job


def find(key: Hashable) -> Job[Any] | None:
    """The last job that was started with this key, running or not."""
    with _lock:
        return _shared.get(key)


def follow[T](
    slot: str, key: Hashable, work: Work[T], draw: Callable[[list[T], float | None], None]
) -> None:
    """Draw the work's results so far with its progress, until the progress is None.

    The session has one job in each slot: a new key stops the one before, and so does leaving.
    """
    name = f"lab.job.{slot}"
    last_key, job = st.session_state.get(name, (None, None))
    if job is None or last_key != key or job.stopped:
        if job is not None:
            job.stop()
        job = Job(work, _UNWATCHED_SECONDS)
        st.session_state[name] = key, job
    job.wait()

    def so_far() -> None:
        job.wait(0)
        draw(list(job.results), job.progress)

    if job.running or job.stopped:
        poll(so_far, until=lambda: not job.running, seconds=EAGER_POLL_SECONDS)
    elif job.error:
        raise job.error
    else:
        with st.container():  # as the poll has, so that the browser keeps what it has drawn
            draw(job.results, None)


def poll(
    draw: Callable[..., object],
    *arguments: object,
    until: Callable[[], object],
    seconds: float = POLL_SECONDS,
) -> None:
    """Call `draw(*arguments)` again and again; once `until()` holds, draw the whole page again."""
    looks = count()

    def look() -> None:
        if next(looks) and until():  # never while the page is half drawn
            st.rerun()
        draw(*arguments)

    fragment(look, run_every=seconds)()
