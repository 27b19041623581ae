"""Small pieces that the exhibits share."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from textcnn.charts import views
from textcnn.charts.markup import tag
from textcnn.classifier import Classifier
from textcnn.messages import UserError, _
from textcnn.model.trace import Trace, trace
from textcnn.ui.components import show_html
from textcnn.workspace.lessons.experiment import Result
from textcnn.workspace.lessons.measures import Subject

MOST_TOKENS = 16


def widget_key(result: Result, name: str) -> str:
    return f"lesson.{result.study.id}.{name}"


def heading(title: str, how: str) -> None:
    show_html(tag("header.lab-exhibit", tag("h3", title), views.note(how)))


def first_subject(result: Result, at: int = 0) -> Subject:
    return list(result.subjects.values())[at][0]


def typed_sentence(result: Result) -> str:
    return st.text_input(
        _("Sentence"),
        result.lesson.sentences[-1],
        max_chars=200,
        key=widget_key(result, "sentence"),
        label_visibility="collapsed",
        live=True,
    )


def short_trace(classifier: Classifier, text: str) -> Trace:
    tokens = classifier.tokenizer.tokens(text)
    if not tokens:
        raise UserError("Type a few words in the box.")
    if len(tokens) > MOST_TOKENS:
        show_html(views.note(_("Only the first {most} tokens are used.", most=MOST_TOKENS)))
    return trace(classifier.model, text, tokens[:MOST_TOKENS])


def clicked_number(key: str, default: int, count: int) -> tuple[int, Callable[[Any], None]]:
    """A number below `count` that a click can change, and the handler for that click."""
    chosen = st.session_state.get(key, default)
    return chosen if chosen < count else default, lambda value: st.session_state.update(
        {key: value}
    )
