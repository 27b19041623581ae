"""What the user has chosen on the Filters page, and what each click does."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from textcnn.charts.filters.overview import Sorting
from textcnn.charts.markup import Html
from textcnn.classifier import Classifier
from textcnn.ui import state
from textcnn.ui.components import show_html
from textcnn.ui.filters.source import Source
from textcnn.ui.navigation import open_example, open_word

ROWS_AT_FIRST = 40
_KEY = "filters.choices"


@dataclass
class Choices:
    run: str
    view: str = "overview"
    sorting: Sorting = field(default_factory=Sorting)
    rows: int = ROWS_AT_FIRST
    off: set[int] = field(default_factory=set)
    refit: bool = False


@dataclass(frozen=True)
class Page:
    """What every part of the page needs."""

    classifier: Classifier
    source: Source | None

    @property
    def choices(self) -> Choices:
        """Only the view carries over to another run, where filter numbers mean nothing."""
        run = self.classifier.run.id
        if (earlier := st.session_state.setdefault(_KEY, Choices(run))).run != run:
            st.session_state[_KEY] = Choices(run, earlier.view)
        return st.session_state[_KEY]

    @property
    def features(self) -> range:
        return range(len(self.classifier.model.filter_widths))

    def show(self, html: Html, key: str) -> None:
        show_html(html, key=f"filters-{key}", on_click=self.follow)

    def follow(self, click: dict[str, Any]) -> None:
        choices = self.choices
        match click:
            case {"filter": number}:
                state.remember(filter=number)
            case {"view": view}:
                choices.view = view
                state.remember(filter=None)
            case {"switch": number}:
                choices.off ^= {number}
            case {"restore": _}:
                choices.off = set()
            case {"sort": column}:
                again = choices.sorting == Sorting(column)
                choices.sorting = Sorting(column, reverse=again)
            case {"more": shown}:
                choices.rows = 3 * shown
            case {"word": word}:
                open_word(word)
            case {"row": row} if self.source:
                open_example(self.source.text(row))
