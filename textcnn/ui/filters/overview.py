"""All filters at once, as a table and as a heatmap."""

from typing import Any

import streamlit as st

from textcnn.analysis.filters import activation_grid
from textcnn.charts import views
from textcnn.charts.filters import overview as filters
from textcnn.charts.filters.overview import Sorting
from textcnn.charts.markup import Html, join
from textcnn.messages import _
from textcnn.model.trace import Trace
from textcnn.ui.components import show, show_html
from textcnn.ui.filters.choices import Page
from textcnn.ui.filters.source import Source
from textcnn.ui.sentence import trace_of

HEATMAP_TEXTS, HEATMAP_FILTERS = 120, 100
_SEARCH = "filters.search"


def search_box(page: Page) -> str:
    def sort_by_match() -> None:
        page.choices.sorting = Sorting("match")

    return st.text_input(
        _("Which filters like this phrase?"),
        placeholder=_("Which filters like this phrase?"),
        key=_SEARCH,
        live="150ms",
        icon=":material/search:",
        autocomplete="off",
        label_visibility="collapsed",
        persist_state="session",
        on_change=sort_by_match,
    )


def table(page: Page, source: Source, phrase: str) -> None:
    choices, trace = page.choices, trace_of(page.classifier, phrase)
    searched = trace if trace.known.any() else None
    # The two columns take turns in one place.
    if choices.sorting.column == ("firing" if searched else "match"):
        choices.sorting = Sorting("match" if searched else "importance")
    rows = filters.table(
        source.survey, source.quote, choices.sorting, choices.rows, choices.off, searched
    )
    page.show(join(_unknown_words(trace) or filters.summary(source.survey), rows), "table")


def _unknown_words(trace: Trace) -> Html | None:
    unknown = [
        token.word for token, known in zip(trace.tokens, trace.known, strict=True) if not known
    ]
    if not unknown:
        return None
    words = ", ".join(list(dict.fromkeys(unknown))[:8])
    warning = _("No filter can match a word that the model does not know: {words}", words=words)
    return views.note(warning, warning=True)


def scale_toggle() -> bool:
    return st.toggle(_("Scale each filter to its own range"), key="filters.relative")


def heatmap(page: Page, source: Source, relative: bool) -> None:
    grid = activation_grid(source.survey, source.targets, HEATMAP_TEXTS, HEATMAP_FILTERS)
    texts = [source.text(row) for row in grid.rows.tolist()]

    def open_column(cell: dict[str, Any]) -> None:
        page.follow({"filter": int(grid.features[cell["index"][1]])})

    reading = _(
        "Max-pool activations of {filters} important filters on {texts} training texts. Blocks of "
        "strong colour show filters that fire for one class. Click a column to open its filter.",
        filters=len(grid.features),
        texts=len(texts),
    )
    show_html(views.note(reading))
    figure = filters.heatmap(source.survey, grid, texts, relative=relative)
    show(figure, key="activations", on_click=open_column, alt=reading, view=page.choices.run)
