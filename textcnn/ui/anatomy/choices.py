"""The picture's choices, kept per run and in step with the address."""

from dataclasses import dataclass

import streamlit as st

from textcnn.analysis.anatomy import Choices
from textcnn.ui import state

_KEY = "anatomy.choices"


@dataclass
class PageChoices(Choices):
    run: str = ""

    def pick(self, feature: int) -> None:
        super().pick(feature)
        state.remember(filter=feature)

    def explain(self, target: int) -> None:
        self.target = target

    def forget(self) -> None:
        super().forget()
        state.remember(filter=None)


def choices_for(run_id: str, features: int) -> PageChoices:
    """A filter that is named in the address counts as picked."""
    choices = st.session_state.get(_KEY)
    if choices is None or choices.run != run_id:
        choices = st.session_state[_KEY] = PageChoices(run=run_id)
    linked = state.current().filter
    if linked is not None and linked < features and choices.picked[-1:] != [linked]:
        choices.pick(linked)
    return choices
