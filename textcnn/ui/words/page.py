"""Which of the Words page's views is open."""

import streamlit as st

from textcnn.charts.markup import tag
from textcnn.charts.views import note
from textcnn.charts.words import vectors as words
from textcnn.classifier import Classifier
from textcnn.messages import N_, _
from textcnn.ui.components import show_html
from textcnn.ui.language import fragment
from textcnn.ui.words import views
from textcnn.ui.words.lookup import VIEW, find, show_words, word_box
from textcnn.ui.words.source import Source, source_of

VIEWS = {"neighbours": N_("Neighbours"), "moved": N_("Moved most"), "map": N_("Map")}
_FROM_SPELLING = N_(
    "This run's vectors started from random pieces for their letters, so before training a word's "
    "neighbours are only spelt like it. Pretrained vectors start with meaning."
)
_STARTS = {
    "rand": N_(
        "This run's vectors started at random, so the neighbours before training are chance. "
        "Pretrained vectors start with meaning."
    ),
    "non-static": N_("This run's vectors started from {vectors}, and were then trained."),
    "multichannel": N_(
        "Both channels started from {vectors}. “Before” is the frozen one, “after” the trained one."
    ),
}


@fragment
def show_word_vectors(classifier: Classifier) -> None:
    source = source_of(classifier)
    bar = st.container(horizontal=True, vertical_alignment="center", key="lab-words-bar")
    view = bar.segmented_control(
        _("View"),
        list(VIEWS),
        format_func=lambda name: _(VIEWS[name]),
        required=True,
        label_visibility="collapsed",
        **VIEW.widget(VIEWS),
    )
    if not source.change.moved:
        _say_nothing_moved(source)
    if view == "moved":
        views.moved_most(source)
        return
    with bar:
        word, problem = find(source, word_box(source))
    if problem:
        show_words(problem, "problem")
    if view == "map":
        with bar:
            moment, method = views.map_controls(source)
        views.word_map(source, word, moment, method)
        return
    with bar:
        chips = words.word_chips(source.suggestions, word or "")
        show_words(tag("div.lab-examples", tag("span", _("Try")), chips), "suggestions")
    if word:
        views.neighbours(source, word, _origin(source))


def _say_nothing_moved(source: Source) -> None:
    if source.classifier.info.config.mode == "static":
        reason = _(
            "This run is static: its word vectors were frozen and did not move. "
            "Train in the non-static mode to see them change."
        )
    else:
        reason = _("Training did not move this run's word vectors.")
    show_html(note(reason, warning=True))


def _origin(source: Source) -> str | None:
    if not source.change.moved:
        return None
    config, vectors = source.classifier.info.config, source.classifier.run.status.vectors
    if config.mode == "rand" and config.spelling_start:
        return _(_FROM_SPELLING)
    name = vectors["name"] if vectors.get("pretrained") else _("word2vec on the training texts")
    return _(_STARTS[config.mode], vectors=name)
