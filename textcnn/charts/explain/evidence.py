"""Similar training texts, and each class's strongest phrases."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from textcnn.analysis.attributions import Target
from textcnn.charts import theme, views
from textcnn.charts.markup import Html, tag
from textcnn.messages import _

if TYPE_CHECKING:
    from textcnn.model.model import Model


class SimilarText(NamedTuple):
    text: str
    span: tuple[int, int]  # the characters that make it alike
    labels: list[str]
    similarity: float


def similar_texts(texts: Sequence[SimilarText], classes: Sequence[str]) -> Html:
    """A click reports the text's place in the list."""
    if not texts:
        return views.note(_("No training text fires the same filters as this one."))

    def row(at: int, near: SimilarText) -> Html:
        labels = (views.class_chip(classes, classes.index(label)) for label in near.labels)
        return tag(
            "tr",
            tag("td.text", views.phrase_in_context(near.text, *near.span, context=110)),
            tag("td", tag("div.lab-row", labels)),
            tag("td", f"{near.similarity:.2f}"),
            click=at,
        )

    how = _(
        "The training texts that fire the same filters as your sentence, with the phrase that is "
        "most alike marked. Click one to explain it."
    )
    titles = _("Training text"), _("Its label"), _("Cosine")
    head = tag("thead", tag("tr", (tag("th", title) for title in titles)))
    body = tag("tbody", (row(at, near) for at, near in enumerate(texts)))
    return tag("div.lab-explain", views.note(how), tag("table.lab-table.lab-similar", head, body))


def class_phrases(
    phrases: Sequence[Sequence[tuple[str, float]]], model: "Model", target: Target
) -> Html:
    """A card per class, those being explained first. A click reports the phrase."""
    classes = model.classes
    largest = max((gain for each in phrases for _text, gain in each), default=1)

    def line(text: str, gain: float) -> Html:
        bar = f"{theme.faded(theme.FOR, 0.2)} {gain / largest:.0%}, transparent 0"
        return tag(
            "div.lab-ranked",
            tag("span", text),
            tag("b", views.signed(gain)),
            style=f"background:linear-gradient(90deg, {bar})",
            click=text,
        )

    def card(label: int) -> Html:
        lines = [line(*phrase) for phrase in phrases[label]]
        nothing = views.note(_("No phrase speaks for this class."))
        return views.panel(views.class_chip(classes, label), lines or nothing)

    how = _(
        "Of all phrases of up to {most} tokens in the data set, those that raise each class's "
        "logit most when read alone. Phrases with the same strongest word count once. Click one "
        "to explain it.",
        most=model.filter_widths.max(),
    )
    order = sorted(range(len(classes)), key=lambda at: (at != target.label, at != target.against))
    return tag("div.lab-explain", views.note(how), tag("div.lab-phrase-cards", map(card, order)))
