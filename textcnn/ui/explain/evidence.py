"""The training texts nearest to the sentence, and each class's strongest phrases."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import streamlit as st

from textcnn.analysis import evidence
from textcnn.analysis.attributions import Report
from textcnn.charts.explain import evidence as charts
from textcnn.charts.explain.methods import working
from textcnn.data.dataset import Split
from textcnn.messages import _
from textcnn.ui import state
from textcnn.ui.components import show_html
from textcnn.ui.explain.question import TAB, Question
from textcnn.ui.jobs import follow
from textcnn.ui.model_cache import per_model

if TYPE_CHECKING:
    from textcnn.classifier import Classifier

TEXTS_SHOWN, PHRASES_SHOWN = 8, 10


def has_texts(classifier: "Classifier") -> bool:
    """Says so on the page if not."""
    if not (found := classifier.run.has_dataset):
        st.info(_("This needs the texts that the model was trained on, and they are not here."))
    return found


def _explain(text: str) -> None:
    state.remember(sentence=text)
    TAB.set(TAB.default)


def similar_texts(question: Question) -> None:
    classifier, trace = question.classifier, question.trace

    def work(progress: Report) -> Iterator[charts.SimilarText]:
        dataset, rows = classifier.dataset, classifier.dataset.rows(Split.TRAIN)
        for row, similarity in evidence.nearest_texts(
            classifier.pooler, classifier.corpus, rows, trace, TEXTS_SHOWN, progress
        ):
            other = classifier.trace(dataset.texts[row])
            span = other.span(evidence.shared_window(trace, other))
            yield charts.SimilarText(other.text, span, dataset.labels(row), similarity)

    def draw(texts: list[charts.SimilarText], progress: float | None) -> None:
        if progress is not None:
            show_html(working(_("Comparing with every training text…"), progress))
        else:
            table = charts.similar_texts(texts, classifier.classes)
            show_html(table, key="similar", on_click=lambda at: _explain(texts[at].text))

    if has_texts(classifier):
        follow("similar", (question.model_key, trace.text), work, draw)


@per_model
def _kept_phrases(_classifier: "Classifier") -> list[list[tuple[str, float]]]:
    """Empty until someone's search has finished, since leaving the tab abandons it."""
    return []


def class_phrases(question: Question) -> None:
    classifier = question.classifier

    def as_typed(phrase: evidence.Phrase) -> tuple[str, float]:
        text = classifier.dataset.texts[phrase.row]
        tokens = classifier.tokenizer.tokens(text)
        return text[tokens[phrase.tokens[0]].start : tokens[phrase.tokens[-1]].end], phrase.gain

    def work(progress: Report) -> list[list[tuple[str, float]]]:
        if not (kept := _kept_phrases(classifier)):
            pooler, corpus = classifier.pooler, classifier.corpus
            found = evidence.class_phrases(pooler, corpus, PHRASES_SHOWN, progress)
            kept[:] = [list(map(as_typed, phrases)) for phrases in found]
        return kept

    def draw(phrases: list[list[tuple[str, float]]], progress: float | None) -> None:
        if progress is not None:
            show_html(working(_("Reading the whole data set…"), progress))
        else:
            cards = charts.class_phrases(phrases, classifier.model, question.target)
            show_html(cards, key="phrases", on_click=_explain)

    if has_texts(classifier):
        follow("phrases", question.model_key, work, draw)
