"""The rivals of a run on a page: the buttons that train them, and their progress."""

from collections.abc import Collection, Sequence

import streamlit as st

from textcnn.analysis.rivals import RIVALS, Outcome, outcome_path, stored_outcome
from textcnn.charts import views
from textcnn.messages import _
from textcnn.runs.run import Run
from textcnn.ui import jobs
from textcnn.ui.components import show_html
from textcnn.ui.errors import advice_on, show_error
from textcnn.ui.home import current_workspace
from textcnn.ui.train.download import show_download
from textcnn.vectors import catalogue, encoder
from textcnn.workspace.rivals import train_apart


def trained_rivals(runs: Sequence[Run]) -> dict[str, list[Outcome]]:
    """Those that are ready for these runs, which are one run for each fold."""
    stored = {name: [stored_outcome(name, run) for run in runs] for name in RIVALS}
    return {name: list(filter(None, each)) for name, each in stored.items() if all(each)}


def await_rival(name: str, runs: Sequence[Run]) -> None:
    """Train it unasked, and draw the page again when it is ready."""
    job = jobs.find(_key(name, runs))
    if job is None or not (job.running or job.error or job.stopped):
        _start(name, runs)
    if not _show_job(name, runs, may_stop=False):
        st.button(_("Try again"), key=f"rival.{name}", on_click=_start, args=(name, runs))


def offer_rivals(names: Collection[str], runs: Sequence[Run]) -> None:
    """A button for each, or its progress once it has been pressed."""
    buttons = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    if not (idle := [name for name in names if not _show_job(name, runs, may_stop=True)]):
        return
    needed = catalogue.recommended(runs[0].info.language)
    with buttons:
        st.markdown(
            _("Should it be a CNN at all? Train a rival on the same texts:"), width="content"
        )
        for name in idle:
            title, key = _(RIVALS[name].title), f"rival.{name}"
            if name != "transformer" or encoder.is_present(needed.name):
                st.button(title, icon=":material/add:", key=key, on_click=_start, args=(name, runs))
                continue
            with st.popover(title, icon=":material/download:"):
                show_html(views.note(_("This rival first needs {name}.", name=needed.title)))
                show_download(needed, source=encoder)


def _key(name: str, runs: Sequence[Run]) -> tuple[object, ...]:
    """Whoever asks for the same outcomes shares the work."""
    return "rival", *(outcome_path(name, run) for run in runs)


def _start(name: str, runs: Sequence[Run]) -> None:
    workspace = current_workspace()

    def work(report: jobs.Report) -> list[None]:
        train_apart(workspace, name, runs, report)
        return []

    jobs.start(_key(name, runs), work)


def _show_job(name: str, runs: Sequence[Run], *, may_stop: bool) -> bool:
    """Its progress or its error. Returns whether it is training."""
    if (job := jobs.find(_key(name, runs))) is None:
        return False
    if job.running:
        jobs.poll(_show_progress, name, job, may_stop, until=lambda: not job.running)
        return True
    if job.error:
        show_error(advice_on(job.error) or job.error)
    elif all(stored_outcome(name, run) for run in runs):
        st.rerun()  # it has ended since the page looked
    return False


def _show_progress(name: str, job: jobs.Job[None], may_stop: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.progress(min(job.progress, 1.0), _("Training “{name}”.", name=_(RIVALS[name].title)))
        if may_stop:
            st.button(
                _("Stop"), icon=":material/stop:", key=f"rival.stop.{name}", on_click=job.stop
            )
