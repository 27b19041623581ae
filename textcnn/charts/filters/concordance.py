"""Windows in their context, as typed: one line each, with their slots lined up in columns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from textcnn.analysis.one_filter import FilterStudy, Match
from textcnn.charts import theme, views
from textcnn.charts.filters.overview import Quote
from textcnn.charts.markup import Html, join, shorten, tag
from textcnn.messages import _

if TYPE_CHECKING:
    from textcnn.text.tokenizer import Token

_CONTEXT_CHARACTERS = 60


def number(activation: float) -> str:
    return views.signed(activation).removeprefix("+")


def table(rows: list[Html]) -> Html:
    return tag("div.lab-concordance", tag("table", tag("tbody", rows)))


def line(study: FilterStudy, quote: Quote, match: Match, *, negative: bool = False) -> Html:
    """A `negative` n-gram has its worst word outlined, and the activation without that word."""
    text, tokens = quote(match.row)
    largest = max(abs(score) for each in study.top for score in each.slots)
    colour = theme.activation_colour(max(match.activation, 0), study.top[0].activation)
    worst = int(np.argmin(match.slots)) if negative else None
    freed = study.survey.model.activate(sum(match.slots) - min(match.slots) + study.bias)
    return tag(
        "tr",
        tag("td.activation", tag("span", number(match.activation), style=f"background:{colour}")),
        tag("td.freed", f"→ {freed:.2f}") if negative else None,
        cells(text, tokens, match.first, match.slots, largest, outlined=worst),
        title=shorten(text, 300),
        click={"row": match.row},
    )


def cells(
    text: str,
    tokens: Sequence["Token"],
    first: int,
    scores: Sequence[float],
    largest: float,
    known: np.ndarray | None = None,
    outlined: int | None = None,
) -> Html:
    """The text before the window, a cell for each slot, and the text after it, all as typed."""
    start = end = tokens[max(first, 0)].start
    slots = []
    for at, score in enumerate(scores, first):
        if not 0 <= at < len(tokens):
            slots.append(tag("td.slot", tag("div.padding", "∅", title=_("Padding: a zero vector"))))
            continue
        # What the tokenizer left out, such as a stop word, stays in view.
        skipped, typed = (
            text[end : tokens[at].start],
            text[max(end, tokens[at].start) : tokens[at].end],
        )
        kind = "td.slot.outlined" if at - first == outlined else "td.slot"
        unknown = known is not None and not known[at]
        word = tag(
            "div.unknown" if unknown else "div",
            tag("b", typed),
            tag("small", views.shown_score(score, not unknown)),
            style=f"background:{theme.score_colour(score, largest)}",
            title=_("The model does not know this word.") if unknown else None,
        )
        slots.append(tag(kind, tag("span", shorten(skipped.strip(), 20)), word))
        end = max(end, tokens[at].end)
    before, after = (
        text[max(start - _CONTEXT_CHARACTERS, 0) : start],
        text[end:][:_CONTEXT_CHARACTERS],
    )
    return join(
        tag("td.before", tag("div", tag("span", before))), slots, tag("td.after", tag("div", after))
    )


def as_typed(quote: Quote, match: Match) -> str:
    text, tokens = quote(match.row)
    inside = tokens[max(match.first, 0) : match.first + len(match.words)]
    return text[inside[0].start : inside[-1].end]
