"""One run: live while it trains, then its scores and what to do with it."""

import time
from collections.abc import Callable

import streamlit as st

from textcnn.charts import views
from textcnn.charts.markup import join, shorten, tag
from textcnn.charts.train import runs as training
from textcnn.config import PRESETS, SETTINGS
from textcnn.messages import Message, UserError, _
from textcnn.runs.records import Info, State, Status
from textcnn.runs.run import Run
from textcnn.ui import state
from textcnn.ui.cache import cached
from textcnn.ui.components import show, show_html
from textcnn.ui.errors import show_error, showing_errors
from textcnn.ui.home import current_workspace
from textcnn.ui.jobs import EAGER_POLL_SECONDS, POLL_SECONDS, poll
from textcnn.ui.model_cache import load_classifier
from textcnn.ui.models import listed_runs, run_name
from textcnn.ui.navigation import page_button
from textcnn.ui.progress import progress_bar
from textcnn.ui.run_warning import show_run_warning
from textcnn.ui.settings_form import setting_text
from textcnn.ui.train.form import start_from
from textcnn.ui.train.inside import from_inside
from textcnn.ui.train.takeaway import take_away
from textcnn.workspace.demos import is_demo

# Further views of a run that has a model, drawn in this order below its scores.
SECTIONS: list[Callable[[Run], None]] = [from_inside, take_away]

_STARTING = "starting"
_EAGER_SECONDS = 2


def show_run(run: Run) -> None:
    status = run.status
    with st.container(horizontal=True, vertical_alignment="center"):
        show_html(join(tag("h2.lab-run-name", run_name(run)), training.state_badge(status.state)))
        if current_workspace().owns(run.folder):
            if status.state is not State.DAMAGED:
                _rename(run)
            _delete(run)
        else:
            st.badge(_("Shared with the class"), icon=":material/group:", color="gray")
    if status.state is State.DAMAGED:
        show_error(status.error)
        return

    if status.state.active:
        phase = _phase(run, status.state)
        seconds = EAGER_POLL_SECONDS if phase == _STARTING else POLL_SECONDS
        poll(_course, run, until=lambda: _phase(run, run.status.state) != phase, seconds=seconds)
    else:
        with st.container():  # as the poll has, so that the zoom outlasts the run
            _course(run)
    if run.has_model and not status.state.active:
        for section in SECTIONS:
            with showing_errors():
                section(run)


def _phase(run: Run, now: State) -> str:
    """The state, except just after the click, when the page looks eagerly for the first point."""
    is_new = now.active and 0 <= time.time() - run.info.created < _EAGER_SECONDS
    return _STARTING if is_new and not run.events()[0] else now


def _course(run: Run) -> None:
    status, (points, epochs) = run.status, run.events()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if status.state.active:
            progress_bar(run, status.state, points)
            _stop(run)
        else:
            _outcome(run, status)
    show_run_warning(run)
    if points:
        figure = training.curves(points, epochs, with_f1=status.headline == "macro_f1")
        show(figure, key="curves", view=run.id, alt=_("Loss and accuracy over the epochs"))
    if status.dev:
        show_html(training.score_table(status))
    if status.test and (warning := _few_rows(run, run.model_version)):
        show_html(views.note(warning, warning=True))
    show_html(join(map(views.note, _facts(run.info, status))))


def _stop(run: Run) -> None:
    st.button(
        _("Stop"),
        icon=":material/stop:",
        disabled=run.stop_requested or not current_workspace().owns(run.folder),
        on_click=current_workspace().stop,
        args=(run,),
    )


def _outcome(run: Run, status: Status) -> None:
    refusal = _refusal(run)
    if reason := refusal or status.error:
        show_error(reason)
    if run.has_model and not refusal:
        page_button("playground", _("Try it"), primary=True)
        page_button("anatomy", _("Look inside"))
    st.button(_("Use its settings"), icon=":material/tune:", on_click=start_from, args=[run])
    # An edited run's settings do not hold its edit.
    can_restart = (refusal or status.state is not State.FINISHED) and not run.info.parent
    if can_restart and st.button(_("Start again"), icon=":material/replay:"):
        state.remember(run=current_workspace().restart(run).id)
        st.rerun()


def _refusal(run: Run) -> Message | None:
    """Why its model cannot be used, as when network.py has been edited since."""
    try:
        if run.has_model:
            load_classifier(run)
    except UserError as error:
        return error.message
    return None


@cached(64)
def _few_rows(run: Run, version: int) -> Message | None:
    from textcnn.analysis.summary import few_rows

    return few_rows(run)


def _facts(info: Info, status: Status) -> list[str]:
    """How the run went, and what it was."""
    facts = []
    if status.state is State.STOPPED and not status.best_epoch:
        facts.append(_("It was stopped before it learnt anything."))
    if status.seconds and status.best_epoch:
        facts.append(
            _(
                "Kept epoch {best} of {epochs}. Trained in {time}. "
                "The test texts were scored once, at the end.",
                best=status.best_epoch,
                epochs=status.epochs,
                time=training.duration(status.seconds),
            )
        )
    if count := status.filters_needed:
        facts.append(_("Filters needed: {count:g} carry 80% of a typical answer.", count=count))
    if info.multi_label:
        facts.append(_("Accuracy counts a text only when all of its labels are right."))
    if status.device:
        device = _("Device: {device}.", device=status.device.upper())
        facts.append(f"{device} {status.device_reason or ''}")
    if status.path_reason:
        facts.append(str(status.path_reason))
    if taught := status.teacher:
        name, texts = taught["name"], taught["texts"]
        facts.append(_("The teacher {name} labelled {texts:,} more texts.", name=name, texts=texts))
    if status.vectors:
        coverage = f"{status.vectors['coverage']:.0%}"
        name = status.vectors["name"]
        facts.append(
            _("Vectors: {name}, covering {share} of the words.", name=name, share=coverage)
        )
    if info.edit:
        facts.append(str(info.edit))
    return [
        *facts,
        " · ".join([info.dataset_name, setting_text(info.preset), *_changed_settings(info)]),
    ]


def _changed_settings(info: Info) -> list[str]:
    """The main settings, and any other that differs from the preset."""
    preset = PRESETS.get(info.preset, PRESETS["default"]).config
    return [
        f"{_(setting.label)} {shorten(setting_text(getattr(info.config, name)), 40)}"
        for name, setting in SETTINGS.items()
        if name in ("mode", "widths", "filters")
        or (
            name not in ("vectors", "teacher")
            and getattr(info.config, name) != getattr(preset, name)
        )
    ]


def _rename(run: Run) -> None:
    # A new name makes a new popover, which is closed.
    key = f"{run.id}.{run.info.name}"
    with (
        st.popover(_("Rename"), type="tertiary", key=f"rename.{key}"),
        st.form(f"rename-form.{key}", border=False),
    ):
        name = st.text_input(_("New name"), run.info.name, max_chars=200)
        if st.form_submit_button(_("Save")):
            with showing_errors():
                current_workspace().rename(run, name)
                st.rerun()


def _delete(run: Run) -> None:
    with st.popover(_("Delete"), type="tertiary", key=f"delete.{run.id}"):
        if is_demo(run):
            st.text(_("A demo trains itself again when it is needed."))
        else:
            st.text(_("Its model and scores will be gone for good. The data set stays."))
        if st.button(_("Delete this run"), type="primary", key=f"delete-run.{run.id}"):
            with showing_errors():
                current_workspace().delete(run)
                state.remember(run=next((other.id for other in listed_runs()), None))
                st.rerun()
