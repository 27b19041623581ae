"""The current sentence."""

import math
import time
from dataclasses import replace
from typing import TYPE_CHECKING

import streamlit as st

from textcnn.charts.markup import shorten, tag
from textcnn.messages import UserError, _
from textcnn.ui import state
from textcnn.ui.components import show_html
from textcnn.ui.examples import examples_for

if TYPE_CHECKING:
    from textcnn.classifier import Classifier
    from textcnn.model.trace import Trace

MOST_CHARACTERS = 50_000
_BOX, _TYPED_AT = "lab-sentence", "lab.typed-at"
_STOOD_SECONDS, _CHIP_CHARACTERS = 2, 48


def current_sentence(classifier: "Classifier") -> str:
    """What the user typed or clicked; until then, the model's first example."""
    if (sentence := state.current().sentence) is not None:
        return sentence
    return next((example.text for example in examples_for(classifier)), "")


def sentence_box(classifier: "Classifier") -> str:
    """Reruns as the user types, so put it in a fragment with whatever depends on it."""
    sentence = current_sentence(classifier)
    with st.container(gap="xxsmall"):
        st.text_input(
            _("Sentence"),
            # The box has one line, and a browser would join the words around a line break.
            state.sync_text(_BOX, sentence.replace("\n", " ")),
            key=_BOX,
            live="40ms",  # just above a held key's repeat, so that holding one sends nothing
            placeholder=_("Type a sentence"),
            autocomplete="off",
            icon=":material/edit:",
            label_visibility="collapsed",
            on_change=_typed,
        )
        _recent_sentences({sentence, *(example.text for example in examples_for(classifier))})
    return sentence


def _typed() -> None:
    """Of all that passes through the box, only what stood there for a while is kept."""
    now, here = time.monotonic(), state.place()
    if now - st.session_state.get(_TYPED_AT, -math.inf) > _STOOD_SECONDS:
        state.keep_sentence()
    st.session_state[_TYPED_AT] = now
    here.state = replace(here.state, sentence=st.session_state[_BOX])
    state.write_address()


def _recent_sentences(without: set[str]) -> None:
    if recent := [each for each in state.place().recent_sentences if each not in without]:
        chips = [
            tag("button.lab-chip", shorten(each, _CHIP_CHARACTERS), click=at)
            for at, each in enumerate(recent)
        ]
        show_html(
            tag("div.lab-recent", tag("span.lab-note", _("Recent")), chips),
            key="recent-sentences",
            on_click=lambda at: state.remember(sentence=recent[at]),
        )


def trace_of(classifier: "Classifier", text: str) -> "Trace":
    if len(text) > MOST_CHARACTERS:
        raise UserError(
            "This text has {length} characters. Shorten it to {most} to look inside it.",
            length=len(text),
            most=MOST_CHARACTERS,
        )
    return classifier.trace(text)


def require_trace(classifier: "Classifier", text: str) -> "Trace":
    """The text's Trace; if it has no words, ask for some and stop."""
    trace = trace_of(classifier, text)
    if not trace.tokens:
        st.info(_("Type a sentence above to see what the model makes of it."))
        st.stop()
    return trace
