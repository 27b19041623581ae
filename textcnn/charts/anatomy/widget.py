"""The Playground's answer and the Anatomy picture in a notebook, live as one types."""

from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from textcnn.analysis.anatomy import Choices
from textcnn.charts import standalone, views
from textcnn.charts.anatomy.bundle import SHEETS, bundle
from textcnn.charts.anatomy.picture import picture_of
from textcnn.charts.markup import Html, tag
from textcnn.charts.playground.answer import answer
from textcnn.messages import UserError, _

if TYPE_CHECKING:
    from textcnn.classifier import Classifier


class SentenceWidget(anywidget.AnyWidget):
    """`text` follows what is typed, and can be set."""

    _esm = bundle("anatomy/widget.js")
    _css = standalone.stylesheet(*SHEETS)

    text = traitlets.Unicode().tag(sync=True)
    _frame = traitlets.Unicode().tag(sync=True)
    _answer = traitlets.Unicode().tag(sync=True)
    _picture = traitlets.Any().tag(sync=True)  # None while there is nothing to draw

    def __init__(self, classifier: "Classifier", text: str = "") -> None:
        super().__init__(text=text, _frame=_frame())
        self._classifier, self._choices = classifier, Choices()
        self._draw()
        self.observe(lambda _change: self._draw(), "text")
        self.on_msg(lambda _widget, message, _buffers: self._follow(message))

    def __repr__(self) -> str:
        return f"SentenceWidget({self.text[:60]!r})"

    def _follow(self, message: dict[str, Any]) -> None:
        match message["event"], message["value"]:
            case ("pick", number) | ("click", {"filter": number}):
                self._choices.pick(number)
            case ("explain", label) | ("click", {"class": label}):
                self._choices.target = label
            case "reset", _:
                self._choices.forget()
        self._draw()

    def _draw(self) -> None:
        try:
            html, picture = self._views()
        except UserError as error:
            html, picture = views.note(error, warning=True), None
        with self.hold_sync():
            self._answer, self._picture = html, picture

    def _views(self) -> tuple[Html, dict[str, Any] | None]:
        classifier, choices = self._classifier, self._choices
        trace = classifier.trace(self.text)
        if not trace.tokens:
            return views.note(_("Type a sentence above to see what the model makes of it.")), None
        picture = picture_of(classifier, trace, choices, events=("pick", "explain", "reset"))
        clicks = "class", "filter"
        return answer(trace, choices.target, unsure=classifier.unsure, clicks=clicks), picture


def _frame() -> Html:
    box = tag("input.lab-sentence", placeholder=_("Type a sentence"), aria_label=_("Sentence"))
    # JupyterLab would take the keys for its own shortcuts.
    parts = tag("div.lab-widget", box, tag("div"), tag("div"), data_lm_suppress_shortcuts="true")
    return standalone.framed(parts)
