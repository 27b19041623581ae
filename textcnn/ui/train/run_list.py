"""The list of runs; a click reopens one."""

import streamlit as st

from textcnn.charts.train import runs as training
from textcnn.messages import _
from textcnn.ui import state
from textcnn.ui.components import Handler, show_html
from textcnn.ui.jobs import poll
from textcnn.ui.models import listed_runs, run_name
from textcnn.ui.train.takeaway import import_button

_POLL_SECONDS = 1.5


def run_list() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(_("All runs"), anchor=False)
        import_button()
    if _any_active():
        poll(_table, _reopen_from_poll, until=lambda: not _any_active(), seconds=_POLL_SECONDS)
    else:
        _table(_reopen)


def _any_active() -> bool:
    return any(run.status.state.active for run in listed_runs())


def _table(on_click: Handler) -> None:
    rows = [(run.id, run_name(run), run.status) for run in listed_runs()]
    show_html(training.run_table(rows, state.current().run), key="runs", on_click=on_click)


def _reopen(run_id: str) -> None:
    state.remember(run=run_id)


def _reopen_from_poll(run_id: str) -> None:
    """A click there would draw only the list again."""
    _reopen(run_id)
    st.rerun()
