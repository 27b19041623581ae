"""What the user has chosen on the Filters page, and what each click does."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from textcnn.charts.filters.source import Source
from textcnn.charts.markup import Html
from textcnn.classifier import Classifier
from textcnn.messages import _
from textcnn.ui import state
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.ui.home import current_workspace
from textcnn.ui.model_cache import per_model
from textcnn.ui.navigation import open_example, open_word
from textcnn.workspace.editing import Switches, read_switches, write_switches

VIEW, SORTING = Choice("view", "families"), Choice("sort", "importance")
ROWS = Choice("rows", 40, of_run=True)
OPENED: Choice[frozenset[int]] = Choice("open", frozenset(), frozenset[int], of_run=True)


@dataclass(frozen=True)
class Page:
    """What every part of the page needs."""

    classifier: Classifier
    source: Source | None  # None for a run that came without its texts

    @classmethod
    def of(cls, classifier: Classifier) -> "Page":
        if not classifier.run.has_dataset:
            return cls(classifier, None)
        with st.spinner(_("Running every filter over the training texts…")):
            source = _source(classifier)
            # Either may take another pass over the texts, which belongs under the spinner.
            getattr(source.survey, "dead" if state.current().filter is None else "ngrams")
        return cls(classifier, source)

    @property
    def features(self) -> range:
        return range(len(self.classifier.model.filter_widths))

    @property
    def switches(self) -> Switches:
        """Kept with the run, not in the address, where Back would undo them."""
        stored = read_switches(current_workspace(), self.classifier.run)
        # A class's demo can be trained again, with fewer filters, under a student's switches.
        return Switches(stored.off.intersection(self.features), stored.refit)

    def switch_off(self, off: frozenset[int], refit: bool | None = None) -> None:
        """Just these filters."""
        switches = Switches(off, self.switches.refit if refit is None else refit)
        write_switches(current_workspace(), self.classifier.run, switches)

    def show(self, html: Html, key: str) -> None:
        show_html(html, key=f"filters-{key}", on_click=self.follow)

    def follow(self, click: dict[str, Any]) -> None:
        off = self.switches.off
        match click:
            case {"filter": number}:
                state.remember(filter=number)
            case {"view": view}:
                VIEW.set(view)
                state.remember(filter=None)
            case {"family": number}:
                OPENED.set(OPENED.get() ^ {number})
            case {"switch": number}:
                self.switch_off(off ^ {number})
            case {"switch_all": numbers}:
                members = set(numbers)
                self.switch_off(off - members if members <= off else off | members)
            case {"restore": True}:
                self.switch_off(frozenset())
            case {"sort": column}:
                SORTING.set(f"-{column}" if SORTING.get() == column else column)
            case {"more": shown}:
                ROWS.set(3 * shown)
            case {"word": word}:
                open_word(word)
            case {"row": row} if self.source:
                open_example(self.source.text(row))


@per_model
def _source(classifier: Classifier) -> Source:
    return Source(classifier)
