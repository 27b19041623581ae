"""The page's tabs. Only the open one is computed, and the address remembers it."""

from collections.abc import Callable

import streamlit as st

from textcnn.classifier import Classifier
from textcnn.messages import N_, _
from textcnn.ui import choices
from textcnn.ui.evaluate import fix, predict, probabilities, scores
from textcnn.ui.home import current_workspace
from textcnn.ui.language import fragment
from textcnn.workspace.corrections import label_check

TABS: dict[str, tuple[str, Callable[[Classifier], None]]] = {
    "mistakes": (N_("Mistakes"), scores.mistakes),
    "classes": (N_("Classes"), scores.classes),
    "slices": (N_("Slices"), scores.slices),
    "probabilities": (N_("Probabilities"), probabilities.show_probabilities),
    "fix": (N_("Fix and retrain"), fix.show_fix),
    "predict": (N_("Predict a file"), predict.show_predict),
}
_TAB = choices.Choice("tab", "mistakes")


def show_tabs(classifier: Classifier) -> None:
    label_check.collect(current_workspace())
    with st.container(key="lab-evaluate"):
        opened, tab = choices.tabs({name: _(title) for name, (title, _view) in TABS.items()}, _TAB)
        with tab, st.container(key=f"lab-evaluate-{opened}", gap="xsmall"):
            fragment(TABS[opened][1])(classifier)
