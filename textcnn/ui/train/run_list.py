"""The list of runs; a click reopens one."""

import streamlit as st

from textcnn.charts.train import runs as training
from textcnn.messages import _
from textcnn.runs.records import Status
from textcnn.ui import state
from textcnn.ui.components import show_html
from textcnn.ui.language import fragment
from textcnn.ui.models import listed_runs, run_name
from textcnn.ui.train.takeaway import import_button

_POLL_SECONDS = 1.5


def run_list() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(_("All runs"), anchor=False)
        import_button()
    busy = _any_active(_rows())
    fragment(_table, run_every=_POLL_SECONDS if busy else None)(busy)


def _rows() -> list[tuple[str, str, Status]]:
    return [(run.id, run_name(run), run.status) for run in listed_runs()]


def _any_active(rows: list[tuple[str, str, Status]]) -> bool:
    return any(status.state.active for *_names, status in rows)


def _table(was_busy: bool) -> None:
    rows = _rows()
    if was_busy and not _any_active(rows):
        st.rerun()
    show_html(training.run_table(rows, state.current().run), key="runs", on_click=_reopen)


def _reopen(run_id: str) -> None:
    state.remember(run=run_id)
    st.rerun()
