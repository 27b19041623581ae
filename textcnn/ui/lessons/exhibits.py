"""The pictures and toys that go with a lesson's `exhibit`. They use the first seed's models."""

from collections.abc import Callable
from itertools import chain, starmap
from typing import Any

import numpy as np
import streamlit as st

from textcnn.analysis import probes
from textcnn.analysis.ngrams import Ngram, top_ngrams
from textcnn.charts import views
from textcnn.charts.lessons import figures as lesson_figures
from textcnn.charts.lessons import outline as lessons
from textcnn.charts.lessons import tables as lesson_tables
from textcnn.charts.markup import join
from textcnn.data.dataset import Split
from textcnn.messages import _
from textcnn.model.trace import trace
from textcnn.ui.cache import cached
from textcnn.ui.choices import Choice
from textcnn.ui.components import show, show_html
from textcnn.ui.errors import showing_errors
from textcnn.ui.language import fragment
from textcnn.ui.lessons.controls import (
    first_subject,
    heading,
    lesson_choice,
    short_trace,
    typed_sentence,
)
from textcnn.ui.settings_form import whole_number
from textcnn.workspace.lessons.experiment import Result
from textcnn.workspace.lessons.measures import Subject

_PHRASES = 3
_SHORT = range(5, 14)  # tokens


def main_picture(result: Result) -> None:
    if result.lesson.exhibit == "matrix" and result.lesson.data.groups:
        figure = lesson_figures.group_maps(result)
        how = _(
            "Each dot is a word. The figure above a map is the share of a word's three nearest "
            "neighbours that are of its own kind."
        )
    elif result.lesson.exhibit == "overfitting":
        figure = lesson_figures.loss_curves(result)
        how = _("Lower is better. Each line is the mean over the seeds.")
    else:
        figure, how = lessons.scores(result), _("Each dot is one seed, and the bar is their mean.")
    show(figure, key="lesson-picture", view=result.study.id, alt=how)
    show_html(views.note(how))


@fragment
def look_closer(result: Result) -> None:
    _EXHIBITS[result.lesson.exhibit](result)


def _matrix(result: Result) -> None:
    heading(_("From a sentence to a matrix"), _("Type a sentence, and click a word on the right."))
    traced = short_trace(first_subject(result, -1).classifier, typed_sentence(result))
    words = [token.word for token in traced.tokens]
    matrix, games = st.columns(2, gap="medium")
    with matrix:
        how = _(
            "Word → its row of the table → its vector: {words} × {dim} numbers. An unknown word "
            "(?) gets zeros.",
            words=len(words),
            dim=traced.vectors.shape[2],
        )
        show(lesson_figures.word_matrix(traced), key="lesson-matrix", view=traced.text, alt=how)
        show_html(views.note(how))
    with games:
        centre = lesson_choice(result, "centre", len(words) // 2)
        both = lesson_tables.guessing_games(words, centre.get(range(len(words))))
        show_html(both, key="lesson-games", on_click=centre.set)


def _convolution(result: Result) -> None:
    classifier = first_subject(result).classifier
    first = short_trace(classifier, result.lesson.sentences[0])
    feature = int(first.filter_shares[:, first.logits.argmax()].argmax())
    how = _("Each row is the feature map of {filter}.", filter=views.filter_name(feature))
    heading(_("The same weights at every stop"), how)
    orders = (probes.moved_pair(first.tokens, at) for at in range(max(len(first.tokens) - 1, 1)))
    traces = [trace(classifier.model, first.text, tokens) for tokens in orders]
    show(lesson_figures.sliding(traces, feature), key="lesson-sliding", alt=how)

    bank = first.banks[0]
    how = _(
        "In the model above, W = {length}, F = {width}, P = {padding} and S = 1, and each feature "
        "map has {windows} cells. Try others.",
        length=len(first.tokens),
        width=bank.width,
        padding=bank.margin,
        windows=bank.maps.shape[1],
    )
    heading(_("How many windows?"), how)
    inputs = {
        "W": (_("words"), 1, 30, len(first.tokens)),
        "F": (_("filter width"), 1, 20, bank.width),
        "P": (_("padding"), 0, 19, bank.margin),
        "S": (_("stride"), 1, 10, 1),
    }
    boxes = []
    with st.container(horizontal=True):
        for letter, (name, low, high, value) in inputs.items():
            label, typed = f"{letter}: {name}", lesson_choice(result, letter, str(value))
            st.text_input(label, live=True, autocomplete="off", **typed.box())
            boxes.append((label, typed.get(), low, high))
    with showing_errors():
        show_html(lesson_tables.calculator(*starmap(whole_number, boxes)))


def _pooling(result: Result) -> None:
    classifier = first_subject(result).classifier
    how = _("Each filter's winning window has a frame. Click a row to follow its gradient.")
    heading(_("From the loss back to one window"), how)
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        text = typed_sentence(result, _shutting_sentence(result))
    traced = short_trace(classifier, text)
    directions = [_("Forward: activations"), _("Backward: gradients")]
    backwards = bar.segmented_control(
        _("View"),
        [0, 1],
        format_func=directions.__getitem__,
        required=True,
        label_visibility="collapsed",
        **lesson_choice(result, "direction", 1).widget([0, 1]),
    )
    # A wrong answer has more to teach, and larger gradients.
    label = int(traced.logits.argmin())
    back = probes.backward(classifier.model, [token.word for token in traced.tokens], label)
    strongest = int(np.abs(back.map_gradients[0]).max(1).argmax())
    followed = lesson_choice(result, "filter", strongest)
    feature = followed.get(traced.banks[0].features)
    count = _(
        "Suppose that the true label is “{label}”. Then {share:.0%} of the cells get no gradient.",
        label=classifier.classes[label],
        share=back.zeros,
    )
    grid = lesson_tables.feature_grid(traced, back if backwards else None, feature)
    path = lesson_tables.gradient_path(traced, back, label, feature)
    show_html(join(grid, views.note(count), path), key="lesson-maps", on_click=followed.set)


@cached(36)
def _shutting_sentence(result: Result) -> str:
    """One on which ReLU shuts a filter, for the class to find: the lesson's own, or a dev text."""
    own, sentences = first_subject(result).classifier, result.lesson.sentences
    texts = (own.dataset.texts[row] for row in own.dataset.rows(Split.DEV))
    traces = map(own.trace, chain(sentences, texts))
    found = (each for each in traces if len(each.tokens) in _SHORT and not each.pooled.all())
    return next((each.text for each in found), sentences[0])


def _overfitting(result: Result) -> None:
    how = _("Training accuracy counts the wrong labels as right, so a perfect score is a warning.")
    heading(_("What each brake did"), how)
    show_html(lesson_tables.brakes(result))
    how = _(
        "Training scales up what it keeps. Kim's paper scales down at test time, to the same end."
    )
    heading(_("One dropout mask"), how)
    traced = short_trace(first_subject(result).classifier, result.lesson.sentences[0])
    mask = lesson_choice(result, "mask", 0)
    drawn = mask.get(range(1000))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        rates = [tenths / 10 for tenths in range(1, 10)]
        chosen = lesson_choice(result, "rate", 0.5)
        st.select_slider(_("Dropout"), rates, width=300, **chosen.widget(rates))
        st.button(
            _("Draw another mask"), icon=":material/casino:", on_click=mask.set, args=[drawn + 1]
        )
    label = int(traced.logits.argmax())
    masks = probes.dropout_masks(traced, label, chosen.get(rates))
    how = _(
        "For “{text}”, this mask gives a logit of {one}. The mean of {count:,} masks is {mean}, "
        "and test time, with no mask, gives {test} (the grey line).",
        text=traced.text,
        one=views.signed(masks.logits[drawn]),
        count=len(masks.logits),
        mean=views.signed(masks.logits.mean()),
        test=views.signed(traced.logits[label]),
    )
    show(lesson_figures.dropout(traced, masks, drawn, label), key="lesson-mask", alt=how)
    show_html(views.note(how))


def _sentences(result: Result) -> None:
    heading(_("Ask each model"), _("The last sentence is yours to change."))
    texts = [*result.lesson.sentences[:-1], typed_sentence(result)]
    traces = {
        variant.title: [result.subjects[key][0].classifier.trace(t) for t in texts if t.strip()]
        for key, variant in result.lesson.variants.items()
    }
    show_html(lesson_tables.answers(traces))


def _shortcut(result: Result) -> None:
    subject = first_subject(result)
    switches: Choice[frozenset[int]] = lesson_choice(result, "off", frozenset(), frozenset[int])
    classifier = subject.classifier
    off = switches.get().intersection(range(len(classifier.model.filter_widths)))
    how = _(
        "Switch off the filters that watch the marker. The output layer is fitted again each time."
    )
    heading(_("Find the cheats yourself"), how)

    def switch_off(features: Any) -> None:
        switches.set(frozenset(features))

    filters, effects = st.columns([1.35, 1], gap="medium")
    with filters:
        marker = {token.word for token in classifier.tokenizer.tokens(subject.recipe.marker)}
        show_html(
            lesson_tables.suspects(
                classifier.model, _phrases(subject), subject.marker_effects, marker, off
            ),
            key="lesson-suspects",
            on_click=lambda click: switch_off(off ^ {click["switch"]}),
        )
    with effects:
        text, poolers = typed_sentence(result), (classifier.pooler, subject.without(off))
        tokens = classifier.tokenizer.tokens(text)
        scored = {_("Dev accuracy"): subject.dev, _("In the trap"): subject.trap}
        rows: list[list[object]] = [
            [name, *(f"{subject.accuracy(corpus, pooler):.1%}" for pooler in poolers)]
            for name, corpus in scored.items()
        ]
        if tokens:
            said = [lesson_tables.answer(trace(each.model, text, tokens)) for each in poolers]
            rows.insert(0, [_("This sentence"), *said])
        headings = "", _("All on"), _("{count} off", count=len(off))
        show_html(lesson_tables.table(headings, rows, ".lesson-effects"))
        with st.container(horizontal=True):
            st.button(_("Show me"), on_click=switch_off, args=[subject.cheats])
            st.button(_("Switch all back on"), on_click=switch_off, args=[()], disabled=not off)
        if off and off == set(subject.cheats):
            hint = _(
                "Those that speak for the marked class and rise by over half a standard deviation."
            )
            show_html(views.note(hint))


@cached(4)
def _phrases(subject: Subject) -> list[list[Ngram]]:
    return top_ngrams(subject.classifier.pooler, subject.examples[Split.TRAIN].corpus, _PHRASES)


_EXHIBITS: dict[str, Callable[[Result], None]] = {
    "matrix": _matrix,
    "convolution": _convolution,
    "pooling": _pooling,
    "overfitting": _overfitting,
    "sentences": _sentences,
    "shortcut": _shortcut,
}
