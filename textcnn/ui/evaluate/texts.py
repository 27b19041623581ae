"""The list of texts beside each picture: what a pick names, a page at a time."""

import re
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import streamlit as st

from textcnn.analysis.evaluation import Scored
from textcnn.charts import views
from textcnn.charts.evaluate.confusion import highlight
from textcnn.charts.evaluate.scores import pager, text_list
from textcnn.charts.markup import join, tag
from textcnn.messages import _
from textcnn.ui.components import show_html
from textcnn.ui.navigation import open_example

TEXTS_PER_PAGE = 20
_PICK = re.compile(r"[a-z]+(-\d+)*", re.ASCII)

# A title, and the texts as a mask or as rows.
Listing = tuple[str, np.ndarray]


class Place:
    """Where the user is in one list. It outlasts a visit to another page, but not `subject`."""

    def __init__(self, name: str, subject: Hashable) -> None:
        self.key = f"evaluate.list.{name}"
        self._stored = st.session_state.setdefault(f"{self.key}.place", {})
        if self._stored.get("subject") != subject:
            self._stored.update(subject=subject, pick="", page=0)

    @property
    def pick(self) -> str:
        return self._stored["pick"]

    def choose(self, pick: Any) -> None:
        """A second click on the same thing lets go of it."""
        if isinstance(pick, str) and _PICK.fullmatch(pick):
            self._stored.update(pick="" if pick == self.pick else pick, page=0)

    def restart(self, pick: str = "") -> None:
        self._stored.update(pick=pick, page=0)

    def turn(self, page: int) -> None:
        self._stored["page"] = max(int(page), 0)

    def page_of(self, rows: np.ndarray, size: int) -> tuple[list[int], views.Html]:
        """The rows to show, and the buttons that turn the page."""
        page = min(self._stored["page"], max(len(rows) - 1, 0) // size)
        return rows[page * size : (page + 1) * size].tolist(), pager(page, size, len(rows))


def show_texts(
    scored: Scored, place: Place, listing: Callable[[str, list[int]], Listing | None]
) -> None:
    """`listing(kind, numbers)` says what a pick means. With none, the mistakes are listed."""
    kind, *numbers = place.pick.split("-")
    picked = listing(kind, list(map(int, numbers)))
    title, chosen = picked or (_("The most confident mistakes"), ~scored.right)
    rows, turning = place.page_of(scored.ranked(chosen), TEXTS_PER_PAGE)

    def follow(click: dict[str, Any]) -> None:
        match click:
            case {"explain": row}:
                open_example(scored.texts[row], "explain")
            case {"page": page}:
                place.turn(page)
            case {"all": _}:
                place.restart()

    if picked and place.pick:
        back = tag("button.lab-chip", "×", click={"all": 1}, aria_label=_("Show all mistakes"))
        turning = tag("span.lab-pager", turning, back, highlight(place.pick))
    nothing = _("There are no such texts.") if picked else _("The model gets all of these right.")
    body = text_list(scored, rows) if rows else views.note(nothing)
    show_html(join(views.panel(title, body, aside=turning)), key=place.key, on_click=follow)
