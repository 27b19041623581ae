"""The methods side by side, and how far each can be trusted."""

from collections.abc import Callable, Iterator
from functools import partial

import streamlit as st

from textcnn.analysis import faithfulness
from textcnn.analysis.attributions import METHODS, Report
from textcnn.analysis.faithfulness import Check
from textcnn.charts import views
from textcnn.charts.explain import methods as explain
from textcnn.charts.explain import trust
from textcnn.charts.markup import Html
from textcnn.charts.theme import Figure
from textcnn.messages import _
from textcnn.ui.choices import Choice
from textcnn.ui.components import show, show_html
from textcnn.ui.explain.evidence import has_texts
from textcnn.ui.explain.question import Question
from textcnn.ui.jobs import follow
from textcnn.ui.navigation import open_word

SAMPLE_SIZE = 50
_SCOPE = Choice("texts", "text")


def _follow_checks(question: Question, draw: Callable[[list[Check], float | None], None]) -> None:
    work = partial(
        faithfulness.check_methods, question.classifier.pooler, question.trace, question.target
    )
    follow("text", question.key, work, draw)


def side_by_side(question: Question) -> None:
    def draw(checks: list[Check], progress: float | None) -> None:
        table = explain.methods(question.trace, question.target, checks, progress)
        show_html(table, key="methods", on_click=open_word)

    _follow_checks(question, draw)
    with st.expander(_("How each method works")):
        show_html(explain.glossary())


def deletion_test(question: Question) -> None:
    scopes = {"text": _("This text"), "sample": _("A sample of the dev texts")}
    with st.container(horizontal=True, vertical_alignment="center"):
        scope = st.segmented_control(
            _("Texts to test"),
            list(scopes),
            format_func=scopes.__getitem__,
            required=True,
            label_visibility="collapsed",
            **_SCOPE.widget(scopes),
        )
        how = _(
            "Each method deletes the words that it scores highest. The sooner the probability "
            "falls below random deletion's, the better it found the words that matter."
        )
        show_html(views.note(how))
    if scope == "text":
        _on_this_text(question)
    elif has_texts(question.classifier):
        _on_a_sample(question)


def _on_this_text(question: Question) -> None:
    trace, target = question.trace, question.target

    def draw(checks: list[Check], progress: float | None) -> None:
        summaries = faithfulness.summarise([[check for check in checks if not check.refusal]])
        counts = faithfulness.deleted_counts(len(trace.tokens))
        figure = trust.curves(summaries, explain.probability_name(trace, target), counts)
        notes = [f"{_(METHODS[c.method].title)}: {c.refusal}" for c in checks if c.refusal]
        done = None if progress is None else (len(checks) + progress) / (len(METHODS) + 1)
        _show(figure, trust.score_table(summaries, notes, done), view=str(question.key))

    _follow_checks(question, draw)


def _on_a_sample(question: Question) -> None:
    classifier = question.classifier

    def work(progress: Report) -> Iterator[tuple[int, list[Check]]]:
        texts = faithfulness.dev_sample(classifier.dataset, classifier.corpus, SAMPLE_SIZE)
        for text in texts:
            trace = classifier.trace(text)
            yield len(texts), faithfulness.check_answer(classifier.pooler, trace, progress)

    def draw(results: list[tuple[int, list[Check]]], progress: float | None) -> None:
        summaries = faithfulness.summarise([checks for _size, checks in results])
        note = _(
            "Means over {count} dev texts of up to {most} tokens, each explained for the model's "
            "own answer; ± is the 95% margin.",
            count=len(results),
            most=faithfulness.LONGEST_SAMPLED,
        )
        done = None if progress is None else len(results) / (results[0][0] if results else 1)
        figure = trust.curves(summaries, _("Probability of the model's answer"))
        _show(figure, trust.score_table(summaries, [note], done), view="sample")

    follow("sample", question.model_key, work, draw)


def _show(figure: Figure, table: Html, view: str) -> None:
    with st.container(horizontal=True, gap="medium", key="lab-deletion"):
        show(figure, key="deletion", view=view, alt=_("Probability as words are deleted"))
        show_html(table)
