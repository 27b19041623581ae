"""All filters at once, as families, as a table and as a heatmap."""

from typing import Any

import streamlit as st

from textcnn.analysis.filters import activation_grid
from textcnn.analysis.search import search
from textcnn.charts import views
from textcnn.charts.filters import heatmap as pictures
from textcnn.charts.filters import overview as filters
from textcnn.charts.filters.source import Source
from textcnn.charts.markup import Html, join
from textcnn.messages import _
from textcnn.model.trace import Trace
from textcnn.ui.choices import Choice
from textcnn.ui.components import show, show_html
from textcnn.ui.filters.choices import OPENED, ROWS, SORTING, Page
from textcnn.ui.sentence import trace_of

HEATMAP_TEXTS, HEATMAP_FILTERS = 120, 100
_SEARCH, _RELATIVE = Choice("search", ""), Choice("relative", False)


def search_box() -> str:
    return st.text_input(
        _("Which filters detect this phrase?"),
        placeholder=_("Which filters detect this phrase?"),
        live="150ms",
        icon=":material/search:",
        autocomplete="off",
        label_visibility="collapsed",
        **_SEARCH.box("lab-filter-search"),
    )


def table(page: Page, source: Source, phrase: str, *, grouped: bool) -> None:
    survey, trace = source.survey, trace_of(page.classifier, phrase)
    shown = source, max(ROWS.get(), ROWS.default), page.switches.off
    if trace.known.any():
        found = search(survey, trace)
        summary, rows = filters.match_summary(survey, found), filters.matches(*shown, found)
    elif grouped:
        summary, rows = filters.family_summary(source), filters.families(*shown, OPENED.get())
    else:
        sorting = SORTING.get(filters.SORTINGS)
        summary, rows = filters.table_summary(survey), filters.table(*shown, sorting)
    page.show(join(_unknown_words(trace) or summary, rows), "table")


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
    return st.toggle(_("Scale each filter to its own range"), **_RELATIVE.widget())


def heatmap(page: Page, source: Source, relative: bool) -> None:
    grid = activation_grid(source.survey, source.targets, HEATMAP_TEXTS, HEATMAP_FILTERS)
    texts = [source.text(row) for row in grid.rows.tolist()]

    def open_column(cell: dict[str, Any]) -> None:
        page.follow({"filter": int(grid.features[cell["index"][1]])})

    reading = _(
        "Pooled activations of {filters} important filters on {texts} training texts. Blocks of "
        "strong colour show filters that fire for one class. Click a column to open its filter.",
        filters=len(grid.features),
        texts=len(texts),
    )
    show_html(views.note(reading))
    figure = pictures.heatmap(source.survey, grid, texts, relative=relative)
    show(figure, key="activations", on_click=open_column, alt=reading, view=page.classifier.run.id)
