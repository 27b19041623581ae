"""The list of texts beside each picture: what a pick names, a page at a time."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from textcnn.analysis.evaluation import Scored
from textcnn.charts import views
from textcnn.charts.evaluate.confusion import highlight
from textcnn.charts.evaluate.scores import pager, text_list
from textcnn.charts.markup import join, tag
from textcnn.messages import _
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.ui.navigation import open_example

TEXTS_PER_PAGE = 20
_PICK = re.compile(r"[a-z]+(-\d{1,6})*", re.ASCII)

# A title, and the texts as a mask or as rows.
Listing = tuple[str, np.ndarray]


@dataclass(frozen=True)
class _Spot:
    subject: int = 0
    pick: str = ""
    page: int = 0


class Place:
    """Where the user is in one list. It is kept in the address, until `subject` changes."""

    def __init__(self, name: str, subject: object) -> None:
        self.key, self._choice = f"evaluate.list.{name}", Choice(name, _Spot(), of_run=True)
        self._start = _Spot(zlib.crc32(repr(subject).encode()))

    @property
    def _spot(self) -> _Spot:
        kept = self._choice.get()
        return kept if kept.subject == self._start.subject else self._start

    @property
    def pick(self) -> str:
        return self._spot.pick if _PICK.fullmatch(self._spot.pick) else ""

    def choose(self, pick: Any) -> None:
        """A second click on the same thing lets go of it."""
        self.restart("" if pick == self.pick else str(pick))

    def restart(self, pick: str = "") -> None:
        self._choice.set(replace(self._start, pick=pick) if pick else _Spot())

    def turn(self, page: int) -> None:
        self._choice.set(replace(self._spot, page=int(page)))

    def page_of(self, rows: np.ndarray, size: int) -> tuple[list[int], views.Html]:
        """The rows to show, and the buttons that turn the page."""
        page = max(min(self._spot.page, (len(rows) - 1) // size), 0)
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
