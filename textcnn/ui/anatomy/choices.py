"""The picture's choices, kept per run and in step with the address."""

from typing import TYPE_CHECKING

import streamlit as st

from textcnn.analysis.anatomy import Choices
from textcnn.ui import state
from textcnn.ui.choices import Choice

if TYPE_CHECKING:
    from textcnn.classifier import Classifier

_KEY = "anatomy.choices"
_CLASS: Choice[int | None] = Choice("class", None, int | None, of_run=True)


def current_choices(classifier: "Classifier") -> Choices:
    """The address names the class and the last pick; the session remembers the picks before."""
    run_id, choices = st.session_state.get(_KEY, (None, None))
    if run_id != classifier.run.id:
        choices = Choices()
        st.session_state[_KEY] = classifier.run.id, choices
    linked = state.current().filter
    if linked is None or linked >= len(classifier.model.filter_widths):
        choices.forget()
    elif choices.picked[-1:] != [linked]:
        choices.pick(linked)
    choices.target = _CLASS.get(range(len(classifier.classes)))
    return choices


def pick(choices: Choices, feature: int) -> None:
    choices.pick(feature)
    state.remember(filter=feature)


def explain(target: int) -> None:
    _CLASS.set(target)


def forget() -> None:
    _CLASS.set(None)
    state.remember(filter=None)
