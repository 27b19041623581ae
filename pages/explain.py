from typing import TYPE_CHECKING

import streamlit as st

from textcnn.messages import _
from textcnn.ui.explain import evidence, methods, what_if
from textcnn.ui.explain.question import TAB, ask
from textcnn.ui.language import fragment
from textcnn.ui.models import require_trained_run

if TYPE_CHECKING:
    from textcnn.classifier import Classifier


@fragment
def explain(classifier: "Classifier") -> None:
    question = ask(classifier)
    views = {
        _("Methods side by side"): methods.side_by_side,
        _("Deletion test"): methods.deletion_test,
        _("What if"): what_if.what_if,
        _("Similar training texts"): evidence.similar_texts,
        _("Strongest phrases"): evidence.class_phrases,
    }
    tabs = st.tabs(list(views), key=TAB, on_change="rerun")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view(question)


explain(require_trained_run())
