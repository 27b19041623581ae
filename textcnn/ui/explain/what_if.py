"""Delete or swap a word, or type a second sentence, and see which filters notice."""

from typing import TYPE_CHECKING, Any

import streamlit as st

from textcnn.analysis.what_if import replaced, swaps
from textcnn.charts.explain.what_if import Edit, comparison
from textcnn.messages import _
from textcnn.ui import state
from textcnn.ui.components import show_html
from textcnn.ui.explain.question import Question
from textcnn.ui.navigation import open_filter
from textcnn.ui.sentence import trace_of

if TYPE_CHECKING:
    from textcnn.model.trace import Trace

SWAPS_OFFERED = 5
_BOX, _CHANGED, _CHOSEN = "explain.second", "explain.changed", "explain.chosen"


def what_if(question: Question) -> None:
    first, target = question.trace, question.target
    second = trace_of(question.classifier, _second_sentence(first.text))
    chosen = _chosen_word(second, question)

    def follow(click: dict[str, Any]) -> None:
        match click:
            case {"position": position}:
                st.session_state[_CHOSEN] = second.text, position
            case {"edit": word} if chosen is not None:
                _change(first.text, replaced(second, chosen, word))
            case {"filter": number}:
                open_filter(number)

    edits = [] if chosen is None else _edits(question, second, chosen)
    show_html(comparison(first, second, target, chosen, edits), key="what-if", on_click=follow)


def _change(original: str, changed: str) -> None:
    st.session_state[_CHANGED] = original, changed


def _second_sentence(original: str) -> str:
    """A copy of the sentence until it is changed; a new sentence starts afresh."""
    source, changed = st.session_state.get(_CHANGED, (None, None))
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


def _chosen_word(trace: "Trace", question: Question) -> int | None:
    """The one that was clicked in this text, else the one with the largest share."""
    text, position = st.session_state.get(_CHOSEN, (None, None))
    if text == trace.text and position < len(trace.tokens):
        return position
    return int(abs(question.target.score(trace.word_shares)).argmax()) if trace.tokens else None


def _edits(question: Question, trace: "Trace", position: int) -> list[Edit]:
    words = ["", *swaps(trace.model, trace.tokens[position].word, SWAPS_OFFERED)]
    logits = question.classifier.logits([replaced(trace, position, word) for word in words])
    return list(map(Edit, words, question.target.score(logits - trace.logits).tolist()))
