"""Unlabelled texts with the model's suggestion. A button's `data-key` is the key for it."""

from collections.abc import Sequence

import numpy as np

from textcnn.analysis.corrections import class_numbers
from textcnn.charts import views
from textcnn.charts.evaluate.scores import SHOWN_CHARACTERS, chips, model_answer
from textcnn.charts.markup import Html, shorten, tag
from textcnn.messages import _

_DIGITS = "1234567890"


def suggested(words: Html, names: Sequence[str], decision: np.ndarray, chances: np.ndarray) -> Html:
    answer = model_answer(names, decision, chances)
    return tag("div", words, tag("div.facts", tag("span.key", _("Suggested")), answer))


def keys(
    row: int, names: Sequence[str], decision: np.ndarray, chances: np.ndarray, *, can_undo: bool
) -> Html:
    """A click reports {"label": row, "as": classes}, or {action: row}."""

    def button(key: str, title: object, click: object, style: str = "") -> Html:
        return tag(
            f"button.lab-chip{style}", tag("kbd", key.upper()), title,
            click=click, data_key=key, aria_keyshortcuts=key,
        )  # fmt: skip

    classes = [at for at, name in enumerate(names) if names.index(name) == at]  # merged ones once
    others = len(classes) > len(_DIGITS) or decision.ndim
    if len(classes) > len(_DIGITS):  # with fewer, a class keeps its key from text to text
        classes = sorted(classes, key=lambda at: -chances[at])
    labels = [
        button(key, views.class_chip(names, at), {"label": row, "as": [at]})
        for key, at in zip(_DIGITS, classes, strict=False)
    ]
    actions = [
        button("a", _("Accept"), {"label": row, "as": class_numbers(decision)}, ".selected"),
        button("o", _("Other…"), {"other": row}) if others else None,
        button("s", _("Skip"), {"skip": row}),
        button("u", _("Undo"), {"undo": row}) if can_undo else None,
    ]
    return tag("div.lab-keys", tag("div", labels), tag("div", actions), data_row=row)


def newly_labelled(text: str, names: Sequence[str], classes: Sequence[int], click: object) -> Html:
    facts = tag("span.key", _("New label")), tag("b", chips(names, classes))
    undo = tag("span.actions", tag("button.lab-chip", _("Undo"), click=click))
    return tag(
        "li.changed", tag("p", shorten(text, SHOWN_CHARACTERS)), tag("div.facts", facts, undo)
    )
