"""Which of the Filters page's views is open."""

import streamlit as st

from textcnn.classifier import Classifier
from textcnn.messages import N_, _
from textcnn.ui import state
from textcnn.ui.components import mount
from textcnn.ui.filters import detail, overview, switches
from textcnn.ui.filters.choices import VIEW, Page
from textcnn.ui.language import fragment
from textcnn.ui.sentence import sentence_box

VIEWS = {
    "families": N_("Families"),
    "table": N_("One by one"),
    "heatmap": N_("Heatmap"),
    "switches": N_("Switch off"),
}


@fragment
def show_filters(classifier: Classifier) -> None:
    """The filter in the address if there is one, else all of them."""
    page, feature = Page.of(classifier), state.current().filter
    switches.announce_saved()
    if feature is not None and feature not in page.features:
        st.toast(_("This model has no filter {number}.", number=feature))
        state.remember(filter=(feature := None))
    with st.container(key="lab-filters-page", gap="small"):
        if feature is None:
            _all_filters(page)
        else:
            _one_filter(page, feature)
    mount("to_top", {"view": feature}, key="filters-top-of-page")
    if feature is not None or VIEW.get() != "switches":
        switches.strip(page)


def _all_filters(page: Page) -> None:
    source, view = page.source, VIEW.get(VIEWS)
    bar = st.container(horizontal=True, vertical_alignment="center", key="lab-filters-bar")
    bar.segmented_control(
        _("View"),
        list(VIEWS),
        format_func=lambda name: _(VIEWS[name]),
        required=True,
        label_visibility="collapsed",
        **VIEW.widget(VIEWS),
    )
    if view == "switches":
        with bar:
            sentence = sentence_box(page.classifier)
        switches.switchboard(page, sentence)
    elif source is None:
        _say_texts_are_missing()
        st.button(_("Look at one filter"), on_click=page.follow, args=[{"filter": 0}])
    elif view == "heatmap":
        with bar:
            relative = overview.scale_toggle()
        overview.heatmap(page, source, relative)
    else:
        with bar:
            phrase = overview.search_box()
        overview.table(page, source, phrase, grouped=view == "families")


def _one_filter(page: Page, feature: int) -> None:
    detail.header(page, feature)
    if page.source:
        detail.with_texts(page, page.source, feature)
    else:
        _say_texts_are_missing()
        detail.without_texts(page, feature)


def _say_texts_are_missing() -> None:
    st.info(
        _(
            "The texts that this run was trained on are not here, so there are no n-grams or "
            "statistics. You can still see each filter's best words and try phrases on it."
        )
    )
