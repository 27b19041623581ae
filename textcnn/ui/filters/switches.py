"""Switching filters off, seeing the effect, and saving the result as a run."""

import numpy as np
import streamlit as st

from textcnn.analysis.filters import switched_off
from textcnn.analysis.switching import Preview, switch_off
from textcnn.charts import views
from textcnn.charts.filters import switching
from textcnn.charts.filters.source import Source
from textcnn.messages import _
from textcnn.ui import state
from textcnn.ui.components import show_html
from textcnn.ui.errors import showing_errors
from textcnn.ui.filters.choices import Page
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.ui.sentence import current_sentence, trace_of
from textcnn.workspace.editing import save_without

_OFF, _REFIT, _SAVED = "filters.off", "filters.refit", "filters.saved"


def strip(page: Page) -> None:
    """While any filter is off, every view says what that does."""
    if off := page.switches.off:
        trace = trace_of(page.classifier, current_sentence(page.classifier))
        page.show(switching.strip(trace, len(off), _preview(page)), "strip")


def switchboard(page: Page, sentence: str) -> None:
    source, off = page.source, page.switches.off
    trace = trace_of(page.classifier, sentence)
    left, right = st.columns([1.15, 1], gap="small")
    with left:
        page.show(switching.sentence_filters(trace, off), "switches")
        _picker(page)
    with right:
        show_html(switching.effects(trace, _preview(page)))
        if source:
            _save_form(page)


def announce_saved() -> None:
    if message := st.session_state.pop(_SAVED, None):
        st.toast(plain(message), icon=":material/check:", duration="long")


def _preview(page: Page) -> Preview:
    switches = page.switches
    if page.source is None:
        return Preview(switch_off(page.classifier.model, switches.off), None)
    with st.spinner(_("Fitting the model without these filters…")):
        return page.source.preview(switches.off, switches.refit)


def _picker(page: Page) -> None:
    with st.container(gap="xsmall", key="lab-off-picker"):
        st.multiselect(
            _("Filters that are off"),
            np.flatnonzero(~switched_off(page.classifier.model)).tolist(),
            format_func=views.filter_name,
            key=state.sync_widget(_OFF, sorted(page.switches.off)),
            on_change=lambda: page.switch_off(frozenset(st.session_state[_OFF])),
            placeholder=_("No filter is off. Use a switch, or choose here."),
            label_visibility="collapsed",
            select_all=False,
            wrap=False,
        )
        if page.source:
            _shortcuts(page, page.source)


def _shortcuts(page: Page, source: Source) -> None:
    survey, silent = source.survey, switched_off(source.survey.model)
    working = survey.ranking[~silent[survey.ranking]]
    groups = {
        _("Top tenth"): working[: max(len(working) // 10, 1)],
        _("Bottom half"): working[(len(working) + 1) // 2 :],
    }
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.caption(_("Also switch off, by importance:"), width="content")
        for label, features in groups.items():
            more = page.switches.off.union(features.tolist())
            st.button(
                label, on_click=page.switch_off, args=[more], disabled=more == page.switches.off
            )


def _save_form(page: Page) -> None:
    off = page.switches.off
    # Outside the form, so that the preview follows it.
    refit = st.checkbox(
        _("Refit the output layer on the training texts"),
        help=_("The filters that are on get new output weights, to make up for the others."),
        key=state.sync_widget(_REFIT, page.switches.refit),
        on_change=lambda: page.switch_off(off, st.session_state[_REFIT]),
    )
    with st.form("filters.save", border=False), st.container(horizontal=True, gap="xsmall"):
        name = st.text_input(
            _("Name"), placeholder=_("Name"), max_chars=200, label_visibility="collapsed"
        )
        wanted = st.form_submit_button(_("Save as a new run"), type="primary", disabled=not off)
    if not (wanted and off):
        return
    with showing_errors(), st.spinner(_("Saving and scoring the new run…")):
        run = save_without(current_workspace(), page.classifier, off, name, refit=refit)
        # Remembered before Streamlit can break off for a second click, which would save it again.
        state.remember(run=run.id)
        page.switch_off(frozenset(), refit=False)
        st.session_state[_SAVED] = _("Saved. “{run}” is now the current model.", run=run.info.name)
        st.rerun()
