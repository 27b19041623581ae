"""One study: its progress, the buttons to stop, resume and delete it, and its results so far."""

from typing import Any

import streamlit as st

from textcnn.charts import views
from textcnn.charts.markup import join, tag
from textcnn.charts.train.runs import duration, state_badge
from textcnn.messages import UserError, _
from textcnn.runs.records import State
from textcnn.ui import jobs, state
from textcnn.ui.compare.results import show_results
from textcnn.ui.components import show_html
from textcnn.ui.errors import show_error, showing_errors
from textcnn.ui.inert import plain
from textcnn.ui.language import current_language
from textcnn.ui.models import distinct_labels
from textcnn.ui.navigation import open_run
from textcnn.ui.progress import show_turn
from textcnn.workspace import queue
from textcnn.workspace.studies import Standing, Study, studies
from textcnn.workspace.studies.timing import seconds_left

_POLL_SECONDS = 1


def show_study(study: Study, bar: Any) -> None:
    """`bar` is the row at the top of the page."""
    with bar:
        _choose_study(study)
        _delete(study)
    standing, plan = study.standing(), study.plan
    contenders = study.contenders(standing)
    with st.container(gap="xsmall"):
        if standing.active:
            drawn = _shown(study, standing)
            jobs.poll(
                _progress,
                study,
                until=lambda: _shown(study, study.standing()) != drawn,
                seconds=_POLL_SECONDS,
            )
        elif standing.state is not State.FINISHED:
            _resume(study, standing)
        failed: dict[str, list[str]] = {}
        for number, error in standing.failures.items():
            failed.setdefault(str(error), []).append(plan.variants[number].name)
        for cause, names in failed.items():
            show_error(f"{'; '.join(names)}: {cause}")
    if contenders:
        keeps = (lambda: _open_models(study, standing)) if plan.base.keep_weights else None
        facts: list[object] = [*plan.notes]
        if standing.state is not State.FINISHED:
            facts.append(_("The study is not complete, so these figures may still change."))
        show_results(list(contenders.values()), plan.title, key=study.id, facts=facts, below=keeps)
    elif standing.active:
        waiting = (
            tag("h2", _("No results yet")),
            tag("p", _("Each setting appears as it finishes.")),
        )
        show_html(tag("div.lab-empty", waiting))


def _choose_study(current: Study) -> None:
    def describe(study: Study) -> str:
        try:
            plan = study.plan
        except UserError:
            return study.id
        return f"{plan.title} · {_('{count} runs', count=plan.runs)}"

    labels = distinct_labels({each.id: describe(each) for each in studies(current.workspace)})
    key = f"compare.study.{current.id}.{current_language()}"
    st.selectbox(
        _("Study"),
        list(labels),
        list(labels).index(current.id),
        format_func=labels.__getitem__,
        key=key,
        on_change=lambda: state.remember(study=st.session_state[key]),
        label_visibility="collapsed",
    )


def _delete(study: Study) -> None:
    with st.popover(_("Delete"), type="tertiary", key=f"delete.{study.id}"):
        st.text(_("Its runs and scores will be gone for good. The data set stays."))
        if st.button(_("Delete this study"), type="primary", key=f"delete-study.{study.id}"):
            with showing_errors():
                study.delete()
                state.remember(study=next((each.id for each in studies(study.workspace)), None))
                st.rerun()


def _shown(study: Study, standing: Standing) -> object:
    """The rest of the page is drawn again when this changes."""
    seeds = {number: len(each.runs) for number, each in study.contenders(standing).items()}
    return standing.active, seeds, list(standing.failures)


def _count(standing: Standing) -> str:
    return _(
        "{done} of {total} runs have finished.", done=len(standing.finished), total=standing.total
    )


def _progress(study: Study) -> None:
    standing = study.standing()
    states = {status.state: slot for slot, status in standing.statuses.items()}
    slot = states.get(State.RUNNING)
    if slot is None:
        doing = _("Waiting in the queue.")
    elif study.run(slot).stop_requested:
        doing = _("Stopping…")
    else:
        doing = _("Training “{name}”.", name=study.plan.variants[slot.variant].name)
    seconds = seconds_left(study, standing, queue.runs_at_once(study.workspace.home))
    left = "" if seconds is None else _("About {time} left.", time=duration(seconds))
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        done = len(standing.finished) / standing.total
        st.progress(done, plain(f"{_count(standing)} {left} {doing}"))
        st.button(_("Stop"), icon=":material/stop:", on_click=study.stop)
    show_turn()


def _resume(study: Study, standing: Standing) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        counted = f"{_count(standing)} {_('Runs that were cut short do not count.')}"
        show_html(tag("div.lab-row", join(state_badge(standing.state), views.note(counted))))
        clicked = st.button(_("Resume"), icon=":material/play_arrow:", type="primary")
    if clicked:
        with showing_errors():
            study.start()
            st.rerun()


def _open_models(study: Study, standing: Standing) -> None:
    chips = [
        tag("button.lab-chip", each.name, click=each.runs[0][0].id)
        for each in study.contenders(standing).values()
    ]
    row = tag("div.lab-row", views.note(_("Try a model of the first seed:")), chips)
    show_html(row, key="compare-models", on_click=lambda run_id: open_run(run_id, "playground"))
