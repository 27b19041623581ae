"""The current model: choosing it, loading it, and what to say when there is none."""

from collections import Counter
from typing import TYPE_CHECKING, NoReturn

import streamlit as st

from textcnn.messages import UserError, _
from textcnn.runs.records import State
from textcnn.runs.run import Run
from textcnn.ui import state
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.ui.jobs import poll
from textcnn.ui.language import current_language
from textcnn.ui.model_cache import load_classifier
from textcnn.ui.navigation import corner, empty_state
from textcnn.ui.progress import wait_for
from textcnn.workspace.demos import DEMOS, ensure_demos, is_demo
from textcnn.workspace.diagram import DIAGRAMS, ensure_diagram

if TYPE_CHECKING:
    from textcnn.classifier import Classifier


def require_trained_run() -> "Classifier":
    """Draw the model picker and return its model; without one, say why and stop the page."""
    run = current_run()
    with corner.get(None) or st.container():
        _way_back()
        _model_picker(run)
    status = run.status
    if status.state.active and (is_demo(run) or not run.has_model):
        first_start = _("This small demo trains once, in a few seconds.")
        wait_for(run, first_start if is_demo(run) else None)
        st.stop()
    if status.state is State.DAMAGED or not run.has_model:
        _no_model(status.error or _("It was stopped before it learnt anything."))
    if status.state.active:
        note = _("Still training: this is its best epoch so far.")
        poll(st.caption, note, until=lambda: not run.status.state.active, seconds=2)
    try:
        return load_classifier(run)
    except UserError as error:
        _no_model(error)


def current_run() -> Run:
    """The chosen run, in any state; at first, the demo in the user's language."""
    workspace, chosen = current_workspace(), state.current().run
    for language, run_id in DIAGRAMS.items():
        if chosen == run_id:  # a prepared link works before anyone has stored the tiny model
            return ensure_diagram(workspace, language)
    if chosen and chosen not in DEMOS.values():
        if run := workspace.run(chosen):
            return run
        st.toast(_("That run is no longer here, so the demo is shown instead."), duration="long")
    demos = ensure_demos(workspace)
    run = next((each for each in demos.values() if each.id == chosen), demos[current_language()])
    state.remember(run=run.id)
    return run


def listed_runs() -> list[Run]:
    """Newest first. A study's runs are listed with their study instead."""

    def in_study(run: Run) -> bool:
        try:
            return bool(run.info.study)
        except UserError:
            return False

    return [run for run in current_workspace().runs() if not in_study(run)]


def run_name(run: Run) -> str:
    try:
        return run.info.name
    except UserError:
        return run.id


def distinct_labels(names: dict[str, str]) -> dict[str, str]:
    """id -> label. A select box cannot tell two options with the same label apart."""
    uses = Counter(names.values())
    return {key: name if uses[name] == 1 else f"{name} · {key[:6]}" for key, name in names.items()}


def _model_picker(current: Run) -> None:
    def is_usable(run: Run) -> bool:
        now = run.status.state
        return now is not State.DAMAGED and (run.has_model or now.active)

    runs = [run for run in listed_runs() if is_usable(run)]
    if current not in runs:
        runs.append(current)
    labels = distinct_labels({run.id: run_name(run) for run in runs})
    key = state.sync_widget("lab.run", current.id)
    st.selectbox(
        _("Model"),
        list(labels),
        format_func=labels.__getitem__,
        key=key,
        on_change=lambda: state.remember(run=st.session_state[key]),
        width=300,
    )


def _way_back() -> None:
    """Undoes a button or a lesson's link that brought its own model and sentence."""
    before = state.place().replaced
    run = before and current_workspace().run(before.run or "")
    if not (before and run) or run.id == state.current().run:
        return

    def go_back() -> None:
        state.remember(run=run.id, sentence=before.sentence)
        state.place().replaced = None

    label = plain(_("Back to {name}", name=run_name(run)))
    st.button(label, icon=":material/undo:", help=label, key="lab-undo", on_click=go_back)


def _no_model(reason: object) -> NoReturn:
    empty_state(_("This run has no usable model"), str(reason), "train", _("Go to Train"))
