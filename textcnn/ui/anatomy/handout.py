"""The button that saves a handout."""

import uuid
from typing import TYPE_CHECKING

import streamlit as st

from textcnn.charts.anatomy.handout import handout
from textcnn.messages import _
from textcnn.ui.choices import Choice
from textcnn.ui.components import mount
from textcnn.ui.errors import showing_errors
from textcnn.ui.sentence import MOST_CHARACTERS

if TYPE_CHECKING:
    from textcnn.classifier import Classifier

_BOX, _TYPED = "anatomy.handout.box", Choice("handout", "")


def handout_button(classifier: "Classifier", sentence: str) -> None:
    """It offers the current sentence, until the user has typed a list of their own."""
    popover = st.popover(_("Handout"), key="anatomy.handout", on_change="rerun")
    if not popover.open:
        return
    with popover, showing_errors():
        st.caption(
            _(
                "One file with this picture and the explanation of your sentences. It opens in "
                "any browser, with no network, and holds no other text."
            )
        )
        typed = st.text_area(
            _("Sentences, one a line"),
            _TYPED.get() or sentence.replace("\n", " "),
            height=160,
            max_chars=MOST_CHARACTERS,
            key=_BOX,
            on_change=lambda: _TYPED.set(st.session_state[_BOX]),
        )
        # A download button would not wait for a sentence that was still being typed.
        if st.button(_("Download the handout"), type="primary", icon=":material/download:"):
            page = handout(classifier, [line for line in (typed or "").split("\n") if line.strip()])
            file = {"name": "handout.html", "type": "text/html", "text": page}
            mount("save", file | {"request": uuid.uuid4().hex}, key="anatomy-save")
