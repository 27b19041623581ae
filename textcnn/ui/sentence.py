"""The current sentence."""

from typing import TYPE_CHECKING

import streamlit as st

from textcnn.messages import UserError, _
from textcnn.ui import state
from textcnn.ui.examples import examples_for

if TYPE_CHECKING:
    from textcnn.classifier import Classifier
    from textcnn.model.trace import Trace

MOST_CHARACTERS = 50_000


def current_sentence(classifier: "Classifier") -> str:
    """What the user typed or clicked; until then, the model's first example."""
    if (sentence := state.current().sentence) is not None:
        return sentence
    return next((example.text for example in examples_for(classifier)), "")


def sentence_box(classifier: "Classifier") -> str:
    """Reruns as the user types, so put it in a fragment with whatever depends on it."""
    sentence = current_sentence(classifier)
    key = "lab-sentence"
    st.text_input(
        _("Sentence"),
        # The box has one line, and a browser would join the words on either side of a line break.
        state.sync_text(key, sentence.replace("\n", " ")),
        key=key,
        live="60ms",
        placeholder=_("Type a sentence"),
        autocomplete="off",
        icon=":material/edit:",
        label_visibility="collapsed",
        on_change=lambda: state.remember(sentence=st.session_state[key]),
    )
    return sentence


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
