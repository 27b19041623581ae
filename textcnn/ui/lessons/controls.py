"""Small pieces that the exhibits share."""

from typing import Any

import streamlit as st

from textcnn.charts import views
from textcnn.charts.markup import tag
from textcnn.classifier import Classifier
from textcnn.messages import UserError, _
from textcnn.model.trace import Trace, trace
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.workspace.lessons.experiment import Result
from textcnn.workspace.lessons.measures import Subject

MOST_TOKENS = 16


def lesson_choice[T](result: Result, name: str, default: T, kind: Any = None) -> Choice[T]:
    """Kept apart from the other lessons' choices."""
    return Choice(f"{result.lesson.id}.{name}", default, kind)


def heading(title: str, how: str) -> None:
    show_html(tag("header.lab-exhibit", tag("h3", title), views.note(how)))


def first_subject(result: Result, at: int = 0) -> Subject:
    return list(result.subjects.values())[at][0]


def typed_sentence(result: Result, at_first: str = "") -> str:
    sentence = lesson_choice(result, "sentence", at_first or result.lesson.sentences[-1])
    st.text_input(
        _("Sentence"), max_chars=200, label_visibility="collapsed", live=True, **sentence.box()
    )
    return sentence.get()


def short_trace(classifier: Classifier, text: str) -> Trace:
    tokens = classifier.tokenizer.tokens(text)
    if not tokens:
        raise UserError("Type a few words in the box.")
    if len(tokens) > MOST_TOKENS:
        show_html(views.note(_("Only the first {most} tokens are used.", most=MOST_TOKENS)))
    return trace(classifier.model, text, tokens[:MOST_TOKENS])
