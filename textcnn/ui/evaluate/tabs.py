"""The page's tabs. Only the open one is computed, and the address remembers it."""

from collections.abc import Callable

import streamlit as st

from textcnn.classifier import Classifier
from textcnn.messages import N_, _
from textcnn.ui import state
from textcnn.ui.evaluate import fix, predict, probabilities, scores
from textcnn.ui.home import current_workspace
from textcnn.ui.language import current_language, fragment
from textcnn.workspace.corrections import label_check

TABS: dict[str, tuple[str, Callable[[Classifier], None]]] = {
    "mistakes": (N_("Mistakes"), scores.mistakes),
    "classes": (N_("Classes"), scores.classes),
    "slices": (N_("Slices"), scores.slices),
    "probabilities": (N_("Probabilities"), probabilities.show_probabilities),
    "fix": (N_("Fix and retrain"), fix.show_fix),
    "predict": (N_("Predict a file"), predict.show_predict),
}
_OPEN = "evaluate.tab"


def show_tabs(classifier: Classifier) -> None:
    label_check.collect(current_workspace())
    names = {_(title): name for name, (title, _view) in TABS.items()}
    wanted = st.query_params.get("tab", st.session_state.get(_OPEN))
    opened = st.session_state[_OPEN] = wanted if wanted in TABS else "mistakes"
    key = state.sync_widget(f"evaluate.tabs.{current_language()}", _(TABS[opened][0]))

    def switch() -> None:
        st.query_params["tab"] = names[st.session_state[key]]

    with st.container(key="lab-evaluate"):
        tabs = dict(zip(TABS, st.tabs(list(names), key=key, on_change=switch), strict=True))
        with tabs[opened], st.container(key=f"lab-evaluate-{opened}", gap="xsmall"):
            fragment(TABS[opened][1])(classifier)
