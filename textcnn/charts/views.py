"""Small HTML views that many pages share. Their styles are in assets/styles/views.css."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from textcnn.charts import theme
from textcnn.charts.markup import Html, join, tag
from textcnn.messages import _
from textcnn.text.tokenizer import Token

# Longer texts are set smaller, and scroll.
LONG_TEXT_TOKENS = 30


def signed(value: float, digits: int = 2) -> str:
    """With its sign, a true minus, and no "−0.00"."""
    return f"{value:+z.{digits}f}".replace("-", "−")


def shown_score(score: float, known: bool) -> str:
    """An unknown word's score is worth writing only if it has one."""
    return signed(score) if known or score else "?"


def percent(share: float) -> str:
    """Never rounded to a certainty that the model does not have."""
    if 0.999 < share <= 1:
        return ">99.9%"
    return "<0.1%" if share < 0.001 else f"{share:.1%}"


def filter_name(number: int) -> str:
    """A filter is known on every page by its place in the feature vector, counted from 0."""
    return _("Filter {number}", number=number)


def class_chip(classes: Sequence[str], index: int) -> Html:
    return chip(classes[index], theme.class_colour(index, classes))


def chip(name: str, colour: str) -> Html:
    dot = tag("i.lab-dot", style=f"background:{colour}")
    return tag("span.lab-class", dot, tag("span", name), title=name)


def coloured_words(
    text: str,
    tokens: Sequence[Token],
    scores: ArrayLike,
    *,
    known: ArrayLike | None = None,
    largest: float | None = None,
    numbers: bool = False,
    click: Callable[[int], Any] | None = None,
    colour: Callable[[float, float], str] = theme.score_colour,
    click_unknown: bool = False,
    selected: int | None = None,
) -> Html:
    """The text as typed, each token coloured by its score; `click(position)` is its click value.

    `largest` is the score of full colour. `numbers` writes the scores under a short text.
    """
    values = np.asarray(scores, dtype=float).tolist()
    is_known = [True] * len(tokens) if known is None else np.asarray(known).tolist()
    largest = largest or max(map(abs, values), default=0)
    style = ".long" if len(tokens) > LONG_TEXT_TOKENS else ".numbered" if numbers else ""
    unknown_hint = _("The model does not know this word.")
    parts: list[object] = []
    written = 0
    for position, (token, score) in enumerate(zip(tokens, values, strict=True)):
        number = shown_score(score, is_known[position])
        word = tag(
            "span.lab-word" if is_known[position] else "span.lab-word.unknown",
            # One typed character can give several tokens, and is still shown once.
            text[max(token.start, written) : token.end],
            style=f"background:{colour(score, largest)}",
            title=number if is_known[position] else unknown_hint,
            data_score=number if style == ".numbered" else None,
            data_position=position,
            aria_current="true" if position == selected else None,
            click=click(position) if click and (is_known[position] or click_unknown) else None,
        )
        parts += [text[written : token.start], word]
        written = max(written, token.end)
    return tag(f"div.lab-words{style}", parts, text[written:])


def score_legend(label: str) -> Html:
    """What the two colours mean for one class."""
    return tag(
        "div.lab-legend",
        tag("span", _("against “{label}”", label=label)),
        tag("i.lab-scale"),
        tag("span", _("for “{label}”", label=label)),
    )


def probability_bars(
    classes: Sequence[str],
    probabilities: ArrayLike,
    *,
    most: int = 5,
    selected: int | None = None,
    thresholds: ArrayLike | None = None,
    click: Callable[[int], Any] | None = None,
) -> Html:
    """A bar per class. Past `most` classes, the likeliest come first and the rest scroll."""
    values = np.asarray(probabilities, dtype=float)
    order = range(len(classes)) if len(classes) <= most else np.argsort(-values, kind="stable")
    marks = None if thresholds is None else np.broadcast_to(thresholds, values.shape)

    def row(index: int) -> Html:
        fill = f"width:{values[index]:.1%};background:{theme.class_colour(index, classes)}"
        mark = None if marks is None else tag("b", style=f"left:{marks[index]:.1%}")
        return tag(
            "div.lab-bar.selected" if index == selected else "div.lab-bar",
            tag("span.name", classes[index], title=classes[index]),
            tag("span.track", tag("i", style=fill), mark),
            tag("span.value", percent(values[index])),
            click=click(index) if click else None,
        )

    return tag("div.lab-bars", (row(int(index)) for index in order), style=f"--rows:{most}")


def phrase_in_context(
    text: str, start: int, end: int, *, context: int = 40, colour: str | None = None
) -> Html:
    """Characters `start:end` marked, with about `context` characters on either side."""
    before, after = text[max(start - context, 0) : start], text[end : end + context]
    if start > context:
        before = "…" + before.split(" ", 1)[-1]
    if end + context < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    marked = tag("mark", text[start:end], style=colour and f"background:{colour}")
    return tag("span.lab-phrase", before, marked, after)


def note(text: object, *, warning: bool = False) -> Html:
    """One quiet line, such as how to read a picture."""
    return tag("p.lab-note.warning" if warning else "p.lab-note", text)


def panel(title: object, *content: object, aside: object = None) -> Html:
    """A framed part of a page. `aside` stands opposite the title."""
    return tag("section.lab-panel", tag("header", tag("h2", title), join(aside)), *content)
