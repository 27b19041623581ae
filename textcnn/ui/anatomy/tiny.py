"""The tiny model on the page: the buttons that load it, and what its numbers mean."""

from typing import TYPE_CHECKING

import streamlit as st

from textcnn.charts import views
from textcnn.charts.anatomy import maps as anatomy_maps
from textcnn.charts.anatomy.texts import tiny_meanings
from textcnn.charts.markup import join
from textcnn.charts.playground import answer as playground
from textcnn.messages import N_, _
from textcnn.ui import state
from textcnn.ui.components import show_html
from textcnn.ui.examples import examples_for
from textcnn.ui.home import current_workspace
from textcnn.workspace.diagram import ensure_diagram, word_groups

if TYPE_CHECKING:
    from textcnn.classifier import Classifier

_BUTTONS = {"en": N_("Tiny English model"), "zh": N_("Tiny Chinese model")}


def tiny_model_buttons() -> None:
    for language, label in _BUTTONS.items():
        if st.button(_(label), key=f"anatomy-tiny-{language}"):
            run = ensure_diagram(current_workspace(), language)
            # It knows few words, so it starts from a sentence of its own.
            state.remember(run=run.id, sentence=None, filter=None)
            st.rerun()


def show_vocabulary(classifier: "Classifier", sentence: str) -> None:
    how = _(
        "Each of a word's five numbers was given a meaning. Filters 0 and 1 spot praise and blame, "
        "2 and 3 overrule them after a negation, and 4 and 5 favour what follows “but”. A bias of "
        "−6 makes a filter wait for both of its words. Learnt weights are never this tidy."
    )
    table = anatomy_maps.word_table(
        tiny_meanings()["columns"], word_groups(classifier.info.language)
    )
    examples = examples_for(classifier)
    show_html(
        join(playground.example_chips(examples, sentence), views.note(how), table),
        key="anatomy-vocabulary",
        on_click=lambda click: state.remember(sentence=examples[click["example"]].text),
    )
