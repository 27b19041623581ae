"""Starting the search for wrong labels, and waiting for it."""

import streamlit as st

from textcnn.charts import views
from textcnn.charts.markup import tag
from textcnn.charts.train.runs import duration
from textcnn.data.dataset import Dataset
from textcnn.messages import _
from textcnn.runs.records import State
from textcnn.runs.run import Run
from textcnn.ui.components import show_html
from textcnn.ui.errors import show_error, showing_errors
from textcnn.ui.home import current_workspace
from textcnn.ui.jobs import poll
from textcnn.ui.progress import progress_bar
from textcnn.workspace.corrections import label_check


def show_check(run: Run, dataset: Dataset) -> None:
    workspace = current_workspace()
    folds = label_check.fold_runs(workspace, run)
    how = _(
        "The {rows} training and dev texts are dealt into {folds} parts. Each part is labelled by "
        "a model that learnt from the others, with this run's settings. Where it firmly disagrees, "
        "the label is worth a look.",
        rows=f"{len(label_check.checked_rows(dataset)):,}",
        folds=label_check.FOLDS,
    )
    with st.container(border=True, horizontal_alignment="center"):
        title = tag("h2", _("Are some of the labels wrong?"))
        show_html(tag("div.lab-empty", title, tag("p", how), style="margin-top:1.5rem"))
        failure = label_check.failure(folds)
        if folds and failure is None:
            with st.container(width=480):
                poll(_progress, folds, until=lambda: not any(r.status.state.active for r in folds))
            st.button(_("Cancel"), on_click=label_check.cancel, args=(workspace, run))
            return
        if failure:
            show_error(failure)
        if st.button(_("Find likely wrong labels"), type="primary", icon=":material/search:"):
            with showing_errors():
                label_check.start(workspace, run, dataset)
                st.rerun()
        if seconds := run.status.seconds:
            time = duration(seconds * label_check.FOLDS)
            hint = _("It takes about {time}, and goes on if you leave this page.", time=time)
            show_html(tag("div", views.note(hint), style="text-align:center;margin-bottom:1.5rem"))


def _progress(folds: list[Run]) -> None:
    states = [run.status.state for run in folds]
    waiting = [at for at, state in enumerate(states) if state.active]
    if not waiting:
        return
    at = states.index(State.RUNNING) if State.RUNNING in states else waiting[0]
    number = len(folds) - len(waiting) + 1
    st.text(_("Model {number} of {count}", number=number, count=len(folds)))
    progress_bar(folds[at], states[at], folds[at].events()[0])
