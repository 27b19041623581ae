"""One filter's view."""

import streamlit as st

from textcnn.analysis.filters import switched_off
from textcnn.analysis.one_filter import DEFAULT_PURITY, FilterStudy, Threshold, best_words
from textcnn.charts import views
from textcnn.charts.filters import one_filter
from textcnn.charts.filters import overview as filters
from textcnn.charts.filters.source import Source
from textcnn.charts.filters.threshold import histogram, threshold_reading
from textcnn.charts.markup import Html, join, tag
from textcnn.classifier import Classifier
from textcnn.messages import _
from textcnn.ui import state
from textcnn.ui.choices import Choice
from textcnn.ui.components import show, show_html
from textcnn.ui.filters.choices import Page
from textcnn.ui.language import fragment
from textcnn.ui.model_cache import per_model
from textcnn.ui.sentence import current_sentence, trace_of

_PURITY, _PHRASE = Choice("purity", round(100 * DEFAULT_PURITY)), Choice("phrase", "")
_PICKER = "filters.number"
_PURITIES = [50, 60, 70, 75, 80, 90, 95, 99]


def header(page: Page, feature: int) -> None:
    model = page.classifier.model
    survey = page.source.survey if page.source else None
    with st.container(horizontal=True, vertical_alignment="center", key="lab-filter-header"):
        back = {"filter": None}
        st.button(_("All filters"), icon=":material/arrow_back:", on_click=page.follow, args=[back])
        st.selectbox(
            _("Filter"),
            page.features,
            format_func=views.filter_name,
            key=state.sync_widget(_PICKER, feature),
            on_change=lambda: state.remember(filter=st.session_state[_PICKER]),
            label_visibility="collapsed",
            width=150,
        )
        on, locked = feature not in page.switches.off, switched_off(model)[feature]
        toggle = tag("label", _("On"), filters.switch(feature, on=on, locked=locked))
        page.show(
            tag("div.lab-filter-facts", one_filter.facts(model, feature, survey), toggle), "facts"
        )


def with_texts(page: Page, source: Source, feature: int) -> None:
    purity = _PURITY.get(_PURITIES) / 100
    study, quote = source.study(feature, purity), source.quote
    dead = source.survey.dead[feature]
    left, right = st.columns([3, 2], gap="small")
    with left:
        page.show(one_filter.top_ngrams(study, quote), "top")
    with right:
        if not dead:
            _histogram(study, purity, page.classifier.run.id)
        _trial(page.classifier, feature, study.threshold)

    best = _slot_words(page.classifier, feature, float(source.survey.peaks[feature]))
    if dead:
        with left:
            page.show(best, "more")
        return
    wide = tag("div", one_filter.bands(study, quote), one_filter.negatives(study, quote))
    narrow = tag(
        "div", best, one_filter.patterns(study, quote), one_filter.similar(source, feature)
    )
    sampled = filters.sample_note(source.survey)
    page.show(
        join(tag("div.lab-filter-more", wide, narrow), sampled and views.note(sampled)), "more"
    )


def without_texts(page: Page, feature: int) -> None:
    left, right = st.columns([3, 2], gap="small")
    with left:
        page.show(_slot_words(page.classifier, feature, None), "more")
    with right:
        _trial(page.classifier, feature, None)


def _histogram(study: FilterStudy, purity: float, run: str) -> None:
    with st.container(border=True, gap="xxsmall", key="lab-histogram"):
        title = _("Activations, by what the model says")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            show_html(tag("h2.lab-card-title", title))
            with st.popover(_("Purity"), type="tertiary"):
                st.select_slider(
                    _("Purity that the threshold must reach"),
                    _PURITIES,
                    format_func="{}%".format,
                    **_PURITY.widget(_PURITIES),
                )
        show(histogram(study), key="histogram", alt=title, view=f"{run} {study.feature}")
        show_html(threshold_reading(study, purity))


@fragment
def _trial(classifier: Classifier, feature: int, threshold: Threshold | None) -> None:
    with st.container(border=True, gap="xsmall", key="lab-trial"):
        typed = st.text_input(
            _("Try a phrase"),
            placeholder=_("Try a phrase"),
            live="80ms",
            icon=":material/edit:",
            autocomplete="off",
            label_visibility="collapsed",
            **_PHRASE.box(),
        )
        trace = trace_of(classifier, typed if typed.strip() else current_sentence(classifier))
        if trace.tokens:
            show_html(one_filter.trial(trace, feature, threshold, typed=bool(typed.strip())))


def _slot_words(classifier: Classifier, feature: int, peak: float | None) -> Html:
    return one_filter.slot_words(classifier.model, feature, _best_words(classifier, feature), peak)


@per_model
def _best_words(classifier: Classifier, feature: int) -> list[list[tuple[str, float]]]:
    return best_words(classifier.model, feature)
