import streamlit as st

from textcnn.messages import _
from textcnn.ui.explain import evidence, methods, what_if
from textcnn.ui.explain.question import ask
from textcnn.ui.models import require_trained_run

question = ask(require_trained_run())
views = {
    _("Methods side by side"): methods.side_by_side,
    _("Deletion test"): methods.deletion_test,
    _("What if"): what_if.what_if,
    _("Similar training texts"): evidence.similar_texts,
    _("Strongest phrases"): evidence.class_phrases,
}
tabs = st.tabs(list(views), key=evidence.TAB, on_change="rerun")
for tab, view in zip(tabs, views.values(), strict=True):
    if tab.open:
        with tab:
            view(question)
