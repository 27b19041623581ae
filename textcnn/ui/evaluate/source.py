"""Which texts the model is judged on: dev, test, or a labelled file."""

from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st

from textcnn.analysis import new_labels
from textcnn.analysis.evaluation import Evaluation, evaluate, evaluate_split
from textcnn.charts import views
from textcnn.charts.evaluate.scores import few_rows, score_tiles
from textcnn.charts.markup import shorten
from textcnn.classifier import Classifier
from textcnn.data.dataset import Dataset, Split
from textcnn.data.options import quoted
from textcnn.messages import _
from textcnn.runs.run import Run
from textcnn.ui import state
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.ui.evaluate.files import HeldFile, file_menu, held_file, read_held
from textcnn.ui.inert import plain
from textcnn.ui.model_cache import per_model

_SOURCE = Choice("texts", "dev")
_MOST_MATCHED = 30


class Judged(NamedTuple):
    source: str  # "dev", "test" or "file"
    evaluation: Evaluation


def judged_texts(classifier: Classifier) -> Judged | None:
    """Draw the scores beside the choice of texts. None while a file is awaited."""
    with st.container(horizontal=True, vertical_alignment="center", key="lab-scores"):
        tiles = st.container()
        source = _choose_source(classifier.run)
    if source == "file":
        evaluation = _on_file(classifier)
    else:
        with st.spinner(_("Scoring the texts…")):
            evaluation = _on_split(classifier, source)
    if source == "test":
        caution = _(
            "These are the test texts. Whatever you change after studying them makes the test "
            "score too hopeful, so explore on dev."
        )
        show_html(views.note(caution, warning=True))
    with tiles:
        if evaluation is None:
            offer = [_("Score the model on labelled texts of your own.")]
            if not classifier.run.has_dataset:
                offer += [
                    _("This run came without its texts, so it has no dev or test texts to show.")
                ]
            show_html(views.note(" ".join(offer)))
            return None
        show_html(score_tiles(evaluation))
    if thin := few_rows(evaluation.targets, classifier.run.status.headline == "macro_f1"):
        show_html(thin)
    return Judged(source, evaluation)


def _choose_source(run: Run) -> str:
    titles = {"dev": _("Dev"), "test": _("Test"), "file": _("New file")}
    if not run.has_dataset:
        return "file"
    st.segmented_control(
        _("Texts to score"), list(titles), format_func=titles.__getitem__, required=True,
        label_visibility="collapsed", **_SOURCE.widget(titles),
    )  # fmt: skip
    return _SOURCE.get(titles)


@per_model
def _on_split(classifier: Classifier, name: str) -> Evaluation:
    split = Split[name.upper()]
    return evaluate_split(classifier.pooler, classifier.dataset, classifier.corpus, split)


def _on_file(classifier: Classifier) -> Evaluation | None:
    hint = _("Any format that the Data page reads. It may lack some classes, or have new ones.")
    held = held_file("labelled", _("A file of labelled texts"), hint)
    if held is None:
        return None
    model, run = classifier.model, classifier.run
    read = partial(new_labels.read_for, model.multi_label, learnt=run.columns)
    dataset = read_held(held, (run.columns, model.multi_label), read, labels=True)
    if dataset is None:
        return None

    def score() -> Evaluation:
        corpus = classifier.tokenizer.corpus(dataset.texts)
        aligned = new_labels.align(model, dataset, held.same_as)
        return evaluate(classifier.pooler, dataset.texts, corpus, *aligned)

    model_key = run.folder, run.model_version
    with st.spinner(_("Scoring the texts…")):
        evaluation = held.cached("scores", (model_key, tuple(held.same_as.items())), score)
    with st.container(horizontal=True, vertical_alignment="center", key="lab-file-facts"):
        show_html(_file_facts(classifier, dataset, evaluation))
        if new := held.cached("new", model_key, lambda: new_labels.new_labels(model, dataset)):
            _match_labels(held, new, model.classes)
        columns = [] if dataset.columns is None else dataset.columns.column_names
        chosen = {"text": dataset.text_columns, "label": dataset.label_columns}
        file_menu(held, columns, dict(chosen), dataset.decisions)
    return evaluation


def _file_facts(classifier: Classifier, dataset: Dataset, evaluation: Evaluation) -> views.Html:
    learnt, support = len(classifier.classes), evaluation.class_scores.support
    facts = [_("Texts scored: {count}.", count=f"{len(dataset):,}")]
    text, label = quoted(dataset.text_columns), quoted(dataset.label_columns, 4)
    facts.append(_("Text: {text}. Label: {label}.", text=text, label=label))
    if dataset.unlabelled:
        facts.append(_("Without a label, so not scored: {count}.", count=len(dataset.unlabelled)))
    if dataset.skipped:
        first = dataset.skipped[0]
        facts.append(
            _(
                "Rows skipped: {count}. Line {line}: {reason}",
                count=len(dataset.skipped),
                line=first.line,
                reason=first.reason,
            )
        )
    if new := evaluation.classes[learnt:]:
        facts.append(
            _("Never learnt, so always counted as mistakes: {labels}.", labels=quoted(new, 4))
        )
    if absent := [classifier.classes[at] for at in np.flatnonzero(support[:learnt] == 0)]:
        facts.append(_("Not in this file: {labels}.", labels=quoted(absent, 4)))
    return views.note(" ".join(facts), warning=bool(new or dataset.skipped))


def _match_labels(held: HeldFile, new: list[str], classes: tuple[str, ...]) -> None:
    """For a file that calls the same classes by other names, such as 0 and 1."""

    def match(label: str, key: str) -> None:
        held.same_as.pop(label, None)
        if st.session_state[key] is not None:
            held.same_as[label] = st.session_state[key]

    with st.popover(_("Match labels"), icon=":material/link:", key=f"{held.id}.match"):
        for label in new[:_MOST_MATCHED]:
            now = held.same_as.get(label)
            key = state.sync_widget(f"{held.id}.same.{label}", now if now in classes else None)
            st.selectbox(
                plain(_("“{label}” in the file is the model's", label=shorten(label, 40))),
                classes,
                None,
                placeholder=_("A new class"),
                key=key,
                on_change=match,
                args=(label, key),
            )
