"""What the page explains: a model, a text and a target."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import streamlit as st

from textcnn.analysis.attributions import Target
from textcnn.charts import views
from textcnn.charts.explain.methods import answer
from textcnn.charts.markup import tag
from textcnn.messages import _
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.ui.sentence import require_trace, sentence_box

if TYPE_CHECKING:
    from textcnn.classifier import Classifier
    from textcnn.model.trace import Trace

TAB = Choice("tab", "methods")
_AUTOMATIC = -1


@dataclass(frozen=True)
class Question:
    classifier: "Classifier"
    trace: "Trace"
    target: Target

    @property
    def model_key(self) -> Hashable:
        return self.classifier.run.folder, self.classifier.run.model_version

    @property
    def key(self) -> Hashable:
        return self.model_key, self.trace.text, self.target


def ask(classifier: "Classifier") -> Question:
    """The sentence box and the choice of classes; stops the page while there are no words."""
    text = sentence_box(classifier)
    with st.container(horizontal=True, vertical_alignment="center", key="lab-target"):
        label = _choose_class(classifier, "class", _("Explain"), _("the model's answer"))
        # A softmax model's logits are saved with their mean taken off.
        rest = _("its absence") if classifier.model.multi_label else _("the average class")
        against = _choose_class(classifier, "against", _("rather than"), rest)
        verdict = st.container()
    trace = require_trace(classifier, text)
    label = trace.model.answer(trace.logits) if label is None else label
    with verdict:
        show_html(tag("div.lab-row.lab-stated", views.note(_("The model says")), answer(trace)))
    if label == against:
        show_html(
            views.note(_("A class cannot be set against itself; choose another."), warning=True)
        )
    return Question(classifier, trace, Target(label, None if against == label else against))


def _choose_class(classifier: "Classifier", name: str, label: str, automatic: str) -> int | None:
    names = {_AUTOMATIC: f"({automatic})"} | dict(enumerate(classifier.classes))
    chosen = st.selectbox(
        label,
        list(names),
        format_func=names.__getitem__,
        **Choice(name, _AUTOMATIC, of_run=True).widget(names),
    )
    return None if chosen in (_AUTOMATIC, None) else chosen
