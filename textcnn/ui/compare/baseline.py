"""The linear baseline trains in the background, so that large data never freezes the page."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from functools import lru_cache
from itertools import count

import streamlit as st

from textcnn.analysis.baselines import Linear, baseline_of
from textcnn.charts import views
from textcnn.messages import _
from textcnn.runs.run import Run
from textcnn.ui.components import show_html
from textcnn.ui.language import fragment

Baseline = Future[tuple[Linear, ...]]

# A stored one is awaited, which saves drawing the page twice.
_WAIT_SECONDS, _POLL_SECONDS = 0.1, 0.5
_one_at_a_time = threading.Lock()


@lru_cache(32)
def baseline(runs: tuple[Run, ...], stamp: int) -> Baseline:
    """One for each fold's run; all users share the work. `stamp` changes when the runs do."""
    future: Baseline = Future()

    def train() -> None:
        try:
            with _one_at_a_time:
                future.set_result(tuple(map(baseline_of, runs)))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=train, name="baseline", daemon=True).start()
    wait([future], _WAIT_SECONDS)
    return future


def await_baseline(future: Baseline) -> None:
    """Say that it is coming, and draw the page again when it has."""
    if future.done() and (error := future.exception()):
        baseline.cache_clear()  # so that the next visit tries again
        raise error
    fragment(_poll, run_every=_POLL_SECONDS)(future, count())


def _poll(future: Baseline, polls: Iterator[int]) -> None:
    if next(polls) and future.done():  # never while the page is half drawn
        st.rerun()
    show_html(views.note(_("Training the TF-IDF baseline. It will join the table…")))
