"""From what was typed to one of the model's words, or to the reason why there is none."""

from difflib import get_close_matches
from typing import Any

import streamlit as st

from textcnn.charts import views
from textcnn.charts.markup import Html, shorten, tag
from textcnn.charts.words import vectors as words
from textcnn.messages import _
from textcnn.ui import state
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.ui.words.source import Source

MOST_CHARACTERS = 200
VIEW = Choice("view", "neighbours")
_BOX, _SEARCHED_WORDS = "lab-word", 20_000


def word_box(source: Source) -> str:
    typed = state.current().word
    typed = next(iter(source.suggestions), "") if typed is None else typed[:MOST_CHARACTERS]
    st.text_input(
        _("Word"),
        state.sync_text(_BOX, typed),
        key=_BOX,
        placeholder=_("Type a word"),
        live="200ms",
        icon=":material/search:",
        autocomplete="off",
        label_visibility="collapsed",
        on_change=lambda: state.remember(word=st.session_state[_BOX]),
        width=200,
    )
    return typed


def find(source: Source, typed: str) -> tuple[str | None, Html | None]:
    """The word; or a message, with known words to click instead."""
    found = source.words_in(typed[:MOST_CHARACTERS])
    if len(found) == 1 and source.knows(found[0]):
        return found[0], None
    if not found:
        return None, views.note(_("Type a word."))
    if len(found) > 1:
        problem = _("The model reads this as several tokens. Choose one.")
        offers = [word for word in dict.fromkeys(found) if source.knows(word)][:12]
    else:
        problem = _("The model does not know “{word}”.", word=shorten(typed.strip(), 40))
        offers = get_close_matches(found[0], source.change.after.words[:_SEARCHED_WORDS], 5)
    return None, tag("div.lab-note.warning.lab-row", tag("span", problem), words.word_chips(offers))


def show_words(html: Html, key: str, *, then: str | None = None) -> None:
    """A click on a word chooses it, and opens the view `then`."""

    def choose(click: dict[str, Any]) -> None:
        state.remember(word=click["word"])
        if then:
            VIEW.set(then)

    show_html(html, key=f"words-{key}", on_click=choose)
