"""The three tabs that show where the model is wrong: by cell, by class and by slice."""

import numpy as np
import streamlit as st

from textcnn.analysis.evaluation import Evaluation, Slice, containing, most_confused
from textcnn.charts import views
from textcnn.charts.evaluate import confusion
from textcnn.charts.evaluate.scores import slice_table
from textcnn.charts.markup import shorten, tag
from textcnn.classifier import Classifier
from textcnn.messages import _
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.ui.evaluate.source import judged_texts
from textcnn.ui.evaluate.texts import Listing, Place, show_texts

_WHOLE, _SEARCH = Choice("whole", False), Choice("search", "")
_NAME_CHARACTERS = 80


def mistakes(classifier: Classifier) -> None:
    if (judged := judged_texts(classifier)) is None:
        return
    scored, whole = judged.evaluation, _WHOLE.get()
    place, count = Place("mistakes", scored.identity), len(scored.classes)
    many = count > confusion.MOST_CLASSES and not scored.multi_label
    shown, switch = list(range(count)), None
    if scored.multi_label:
        title, table = _("Each label's hits and misses"), confusion.label_outcomes(scored)
    else:
        if many and not whole:
            shown = most_confused(scored.confusion, confusion.MOST_CLASSES)
        title = _("Confusion matrix") if len(shown) == count else _("The most confused classes")
        table = confusion.matrix(scored, shown)
    if many:
        label = _("Only the most confused") if whole else _("All {count} classes", count=count)
        switch = tag("button.lab-chip.selected", label, click="whole")

    def follow(pick: str) -> None:
        if pick == "whole":
            _WHOLE.set(not whole)
        else:
            place.choose(pick)

    def listing(kind: str, numbers: list[int]) -> Listing | None:
        if not numbers or max(numbers) >= len(scored.classes):
            return None
        has, given = scored.has(numbers[0]), scored.given(numbers[-1])
        label, other = _name(scored, numbers[0]), _name(scored, numbers[-1])
        if kind == "rest":
            outside = has & ~np.isin(scored.decisions, shown)
            return _("“{label}” taken for other classes", label=label), outside
        if kind == "missed":
            return _("“{label}” missed", label=label), has & ~given
        if kind == "extra":
            return _("“{label}” wrongly given", label=label), given & ~has
        if numbers[0] == numbers[-1]:
            return _("“{label}” rightly found", label=label), has & given
        return _("“{label}” taken for “{other}”", label=label, other=other), has & given

    left, right = st.columns([1.9, 1] if many and whole else [1.08, 1])
    with left:
        how = [views.note(_("Blue is right and orange is wrong. Click a cell to read its texts."))]
        if scored.multi_label:
            how.append(views.note(_("Each label has its own threshold, chosen on the dev texts.")))
        show_html(views.panel(title, how, table, aside=switch), key="matrix", on_click=follow)
    with right:
        show_texts(scored, place, listing)


def classes(classifier: Classifier) -> None:
    if (judged := judged_texts(classifier)) is None:
        return
    scored = judged.evaluation
    place = Place("classes", scored.identity)

    def listing(kind: str, numbers: list[int]) -> Listing | None:
        if not numbers or max(numbers) >= len(scored.classes):
            return None
        title = _("“{label}”: missed or wrongly given", label=_name(scored, numbers[0]))
        return title, scored.has(numbers[0]) != scored.given(numbers[0])

    left, right = st.columns([1.08, 1])
    with left:
        how = _(
            "Precision: how often this answer is right. Recall: how many of the class's texts are "
            "found. F1 combines the two. Click a class for its mistakes."
        )
        panel = views.panel(
            _("Weakest class first"), views.note(how), confusion.class_table(scored)
        )
        show_html(panel, key="classes", on_click=place.choose)
    with right:
        show_texts(scored, place, listing)


def slices(classifier: Classifier) -> None:
    if (judged := judged_texts(classifier)) is None:
        return
    scored = judged.evaluation
    place = Place("slices", scored.identity)
    box = _SEARCH.box()
    store = box.pop("on_change")

    def search() -> None:
        store()
        place.restart("search-0" if _SEARCH.get() else "")

    left, right = st.columns([1.08, 1])
    with left, st.container(gap="xsmall"):
        phrase = st.text_input(
            _("Search the texts"),
            placeholder=_("Make a slice of the texts that contain a word or phrase"),
            icon=":material/search:",
            label_visibility="collapsed",
            live=True,
            on_change=search,
            **box,
        ).strip()
        groups = _slices(scored, phrase)
        how = _(
            "Lines are 95% intervals. A slice is coloured when it clearly differs from all texts "
            "(dashed). Click one to read it."
        )
        panel = tag("section.lab-panel", views.note(how), slice_table(scored, groups))
        show_html(panel, key="slices", on_click=place.choose)

    listings = {
        pick: (f"{title} · {name}", rows)
        for title, group in groups.items()
        for pick, name, rows in group
    }
    with right:
        show_texts(scored, place, lambda kind, numbers: listings.get(place.pick))


def _slices(scored: Evaluation, phrase: str) -> dict[str, list[tuple[str, str, np.ndarray]]]:
    def length(part: Slice) -> str:
        span = part.low if part.low == part.high else f"{part.low}–{part.high}"
        return _("{count} tokens", count=span)

    def unknown(part: Slice) -> str:
        return f"{100 * part.low:.0f}–{part.high:.0%}" if part.high else _("none")

    groups = {}
    if phrase:
        found, short = containing(scored.texts, phrase), shorten(phrase, _NAME_CHARACTERS)
        groups[_("Search")] = [
            ("search-0", _("with “{phrase}”", phrase=short), np.flatnonzero(found)),
            ("search-1", _("without “{phrase}”", phrase=short), np.flatnonzero(~found)),
        ]
    groups[_("Length")] = [
        (f"length-{at}", length(part), part.rows) for at, part in enumerate(scored.by_length)
    ]
    groups[_("Unknown words")] = [
        (f"unknown-{at}", unknown(part), part.rows) for at, part in enumerate(scored.by_unknown)
    ]
    return groups


def _name(scored: Evaluation, number: int) -> str:
    return shorten(scored.classes[number], _NAME_CHARACTERS)
