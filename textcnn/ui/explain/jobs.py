"""Slow work in a thread of its own, so that the page keeps answering keystrokes."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

import streamlit as st

from textcnn.analysis.attributions import Progress
from textcnn.ui.components import mount

T = TypeVar("T")
Work = Callable[[Progress], Iterable[T]]

_POLL_MILLISECONDS = 150
# Quick work is awaited, which saves drawing the page twice.
_WAIT_SECONDS = 0.05
# Nobody has looked for this long: the user has left the tab or the page.
_UNWATCHED_SECONDS = 5


class _AbandonedError(Exception):
    pass


class Job(Generic[T]):
    """`results` grows as the work yields; `progress` is what the work last reported."""

    def __init__(self, key: Hashable, work: Work[T]) -> None:
        self.key = key
        self.results: list[T] = []
        self.progress = 0.0
        self.error: Exception | None = None
        self.abandoned = False
        self._watched = time.monotonic()
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def watch(self, seconds: float) -> None:
        self._watched = time.monotonic()
        self._thread.join(seconds)

    def _run(self, work: Work[T]) -> None:
        try:
            for result in work(self._report):
                self.results.append(result)
                self.progress = 0
        except _AbandonedError:
            pass
        except Exception as error:
            self.error = error

    def _report(self, progress: float) -> None:
        self.progress = progress
        if self.abandoned or time.monotonic() - self._watched > _UNWATCHED_SECONDS:
            self.abandoned = True
            raise _AbandonedError


def _job_for(slot: str, key: Hashable, work: Work[T]) -> Job[T]:
    """The session has one job in each slot; a new key abandons the one before."""
    name = f"explain.job.{slot}"
    job: Job[T] | None = st.session_state.get(name)
    if job is None or job.key != key or job.abandoned:
        if job is not None:
            job.abandoned = True
        job = st.session_state[name] = Job(key, work)
    job.watch(_WAIT_SECONDS)
    return job


def follow(
    slot: str, key: Hashable, work: Work[T], draw: Callable[[list[T], float | None], None]
) -> None:
    """Draw the work's results so far with its progress, until the progress is None."""
    job = _job_for(slot, key, work)
    unfinished = job.running or job.abandoned
    if job.error:
        raise job.error
    draw(list(job.results), job.progress if unfinished else None)
    if unfinished:
        # Not `run_every`, which only a rerun of the whole page can end.
        data = {"milliseconds": _POLL_MILLISECONDS, "drawn": time.monotonic()}
        mount("tick", data, key=f"explain.tick.{slot}", on={"tick": lambda _drawn: None})
