"""One HTML file with the Anatomy picture and the explanation of some sentences."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from textcnn.analysis.anatomy import Choices
from textcnn.charts import standalone, views
from textcnn.charts.anatomy.bundle import SHEETS, bundle
from textcnn.charts.anatomy.picture import picture_of
from textcnn.charts.markup import Html, join, shorten, tag
from textcnn.charts.playground.answer import answer
from textcnn.messages import UserError, _

if TYPE_CHECKING:
    from textcnn.classifier import Classifier

MOST_SENTENCES = 30
_NO_NETWORK = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
)


def handout(classifier: "Classifier", texts: Sequence[str]) -> str:
    """It holds the sentences, their numbers, and the names of the run and its classes."""
    if not 1 <= len(texts) <= MOST_SENTENCES:
        raise UserError(
            "A handout takes 1 to {most} sentences, not {count}.",
            most=MOST_SENTENCES,
            count=len(texts),
        )
    name = classifier.info.name
    about = _("How a TextCNN reads a sentence. Press Play, or point at any number.")
    chips = (tag("button.lab-chip", shorten(text, 120)) for text in texts)
    page = join(
        tag("header.lab-handout-title", tag("h1", name), views.note(about)),
        tag(
            "main.lab-handout",
            tag("nav.lab-row", chips, hidden=""),
            tag("div"),
            tag("div", (_section(classifier, text) for text in texts)),
        ),
    )
    head = join(
        tag("meta", http_equiv="Content-Security-Policy", content=_NO_NETWORK),
        tag("script", Html(bundle("anatomy/handout.js")), type="module"),
    )
    return standalone.document(name, page, *SHEETS, head=head)


def _section(classifier: "Classifier", text: str) -> Html:
    trace = classifier.trace(text)
    if not trace.tokens:
        raise UserError('"{text}" has no words to show.', text=shorten(text, 60))
    # In an attribute, users' text is escaped like any other, and cannot end a script.
    data = json.dumps(picture_of(classifier, trace, Choices(), events=()), ensure_ascii=False)
    return tag("section", answer(trace, unsure=classifier.unsure, clicks=()), data_picture=data)
