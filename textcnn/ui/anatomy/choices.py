"""Which class the picture explains and which filters the user picked, kept per run."""

from dataclasses import dataclass, field

import streamlit as st

from textcnn.ui import state

_KEY = "anatomy.choices"
_PICKS_KEPT = 16


@dataclass
class Choices:
    run: str
    target: int | None = None  # None follows the likeliest class
    picked: list[int] = field(default_factory=list)
    picks: int = 0  # lets the picture tell a new pick of the same filter from an old one

    def pick(self, feature: int) -> None:
        self.picked = [*(each for each in self.picked if each != feature), feature][-_PICKS_KEPT:]
        self.picks += 1
        state.remember(filter=feature)

    def explain(self, target: int) -> None:
        self.target = target

    def forget(self) -> None:
        self.target, self.picked = None, []
        state.remember(filter=None)


def choices_for(run_id: str, features: int) -> Choices:
    """A filter that is named in the address counts as picked."""
    choices = st.session_state.get(_KEY)
    if choices is None or choices.run != run_id:
        choices = st.session_state[_KEY] = Choices(run_id)
    linked = state.current().filter
    if linked is not None and linked < features and choices.picked[-1:] != [linked]:
        choices.pick(linked)
    return choices
