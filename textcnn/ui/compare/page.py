"""The page's three views: chosen runs, a stored study, and the form for a new one."""

import streamlit as st

from textcnn.analysis.comparison import Contender
from textcnn.messages import N_, _
from textcnn.runs.run import Run
from textcnn.ui import state
from textcnn.ui.compare.results import show_results
from textcnn.ui.compare.study_form import study_form
from textcnn.ui.compare.study_view import show_study
from textcnn.ui.home import current_workspace
from textcnn.ui.language import current_language
from textcnn.ui.models import current_run, distinct_labels, listed_runs
from textcnn.ui.navigation import empty_state, page_button
from textcnn.ui.progress import wait_for
from textcnn.workspace.studies import find_study, studies

NEW = "new"  # in place of a study's id
MOST_RUNS = 10
_RUNS_AT_FIRST = 4
_VIEWS = {"runs": N_("Runs"), "studies": N_("Studies"), NEW: N_("New study")}


def show_compare() -> None:
    current = current_run()  # On a first visit, this makes the demo and its data set.
    wanted = state.current().study
    study = find_study(current_workspace(), wanted or "")
    view = "studies" if study else NEW if wanted else "runs"
    if wanted not in (None, NEW) and not study:
        st.toast(_("That study is no longer here."))
        state.remember(study=NEW)

    bar = st.container(
        horizontal=True, vertical_alignment="center", gap="small", key="lab-compare-bar"
    )
    with bar:
        _view_switch(view)
    if study:
        show_study(study, bar)
    elif view == NEW:
        study_form()
    else:
        with bar:
            runs = _choose_runs(current)
        _show_runs(runs, current)


def _view_switch(view: str) -> None:
    latest = next(iter(studies(current_workspace())), None)
    targets = {"runs": None, "studies": latest and latest.id, NEW: NEW}
    labels = {name: _(title) for name, title in _VIEWS.items() if latest or name != "studies"}
    key = f"compare.view.{view}.{current_language()}.{len(labels)}"
    st.segmented_control(
        _("What to compare"),
        list(labels),
        format_func=labels.__getitem__,
        default=view,
        required=True,
        key=key,
        on_change=lambda: state.remember(study=targets[st.session_state[key]]),
        label_visibility="collapsed",
    )


def _choose_runs(current: Run) -> list[Run]:
    """At first, the latest runs on the current run's data set, the oldest being the reference."""
    scored = {run.id: run for run in listed_runs() if run.status.dev}
    infos = {run_id: run.info for run_id, run in scored.items()}
    if (named := state.current().compared) is not None:
        chosen = [each for each in dict.fromkeys(named.split()) if each in scored][:MOST_RUNS]
    else:
        anchor = infos.get(current.id) or next(iter(infos.values()), None)
        wanted = anchor and anchor.fingerprint
        alike = [each for each, info in infos.items() if info.fingerprint == wanted]
        chosen = [
            each for at, each in enumerate(alike) if at < _RUNS_AT_FIRST or each == current.id
        ]
        chosen.reverse()
    labels = distinct_labels({run_id: info.name for run_id, info in infos.items()})
    key = f"compare.runs.{hash((*chosen, *labels.values()))}"
    st.multiselect(
        _("Runs to compare"),
        list(labels),
        format_func=labels.__getitem__,
        default=chosen,
        max_selections=MOST_RUNS,
        placeholder=_("Runs to compare"),
        key=key,
        on_change=lambda: state.remember(compared=" ".join(st.session_state[key])),
        label_visibility="collapsed",
    )
    return [scored[run_id] for run_id in chosen]


def _show_runs(runs: list[Run], current: Run) -> None:
    if not runs and state.current().compared is None and current.status.state.active:
        wait_for(current)
        return
    if not runs:
        advice = _("Choose finished runs above, or train one.")
        empty_state(_("Nothing to compare yet"), advice, "train", _("Go to Train"))
    contenders = [Contender.of_run(run) for run in runs]
    names = ", ".join(dict.fromkeys(each.info.dataset_name for each in contenders))
    hint = _invite if len(runs) == 1 else None
    show_results(contenders, _("Runs on {dataset}", dataset=names), key="runs", below=hint)


def _invite() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        page_button("train", _("Train another run"))
        st.button(
            _("Vary a setting in a study"),
            icon=":material/science:",
            on_click=lambda: state.remember(study=NEW),
        )
