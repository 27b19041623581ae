"""Delete or swap a word, or type a second sentence, and see which filters notice."""

from typing import Any

import streamlit as st

from textcnn.analysis.what_if import Words, replaced, swaps, whole_words
from textcnn.charts.explain.what_if import Edit, comparison
from textcnn.messages import _
from textcnn.text.tokenizer import Token
from textcnn.ui import state
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.ui.explain.question import Question
from textcnn.ui.navigation import open_filter
from textcnn.ui.sentence import trace_of

SWAPS_OFFERED = 5
_BOX, _CHOSEN = "explain.second", "explain.chosen"
# The sentence that was changed, and what it became.
_CHANGED = Choice("changed", ("", ""), tuple[str, str])


def what_if(question: Question) -> None:
    first, target = question.trace, question.target
    changed = _second_sentence(first.text)
    second = first if changed == first.text else trace_of(question.classifier, changed)
    words = whole_words(second, target)
    chosen = _chosen_word(second.text, words)
    edits = [] if chosen is None else _edits(question, second.text, words.tokens[chosen])

    def follow(click: dict[str, Any]) -> None:
        match click:
            case {"position": position}:
                st.session_state[_CHOSEN] = second.text, position
            case {"edit": word} if chosen is not None:
                _change(first.text, replaced(second.text, words.tokens[chosen], word))
            case {"filter": number}:
                open_filter(number)

    show_html(comparison(first, second, target, chosen, edits), key="what-if", on_click=follow)


def _change(original: str, changed: str) -> None:
    _CHANGED.set(_CHANGED.default if changed == original else (original, changed))


def _second_sentence(original: str) -> str:
    """A copy of the sentence until it is changed; a new sentence starts afresh."""
    source, changed = _CHANGED.get()
    changed = changed if source == original else original
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text_input(
            _("Sentence to compare"),
            state.sync_text(_BOX, changed.replace("\n", " ")),
            key=_BOX,
            live="150ms",
            placeholder=_("Type a sentence to compare"),
            autocomplete="off",
            icon=":material/compare_arrows:",
            label_visibility="collapsed",
            on_change=lambda: _change(original, st.session_state[_BOX]),
        )
        st.button(
            _("Undo the changes"),
            icon=":material/undo:",
            disabled=changed == original,
            on_click=_change,
            args=(original, original),
        )
    return changed


def _chosen_word(text: str, words: Words) -> int | None:
    """The one that was clicked in this text, else the one with the largest share."""
    clicked_in, position = st.session_state.get(_CHOSEN, (None, None))
    if clicked_in == text and position < len(words.tokens):
        return position
    return int(abs(words.shares).argmax()) if words.tokens else None


def _edits(question: Question, text: str, token: Token) -> list[Edit]:
    classifier = question.classifier
    words = ["", *swaps(classifier.model, token.word, SWAPS_OFFERED)]
    return [Edit(word, classifier.trace(replaced(text, token, word))) for word in words]
