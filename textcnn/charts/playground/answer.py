"""The Playground's answer, as one piece of HTML. A click reports `{kind: value}`."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textcnn import metrics
from textcnn.analysis import notes
from textcnn.charts import views
from textcnn.charts.markup import Html, join, shorten, tag
from textcnn.charts.playground.phrases import phrase_cards
from textcnn.messages import _

if TYPE_CHECKING:
    from textcnn.model.trace import Trace

# Neutral words should look pale, not be stretched to full colour.
PALE_BELOW = 0.5
# Below these, a lead in probability is a toss-up, and a sum of word shares is next to nothing.
CLOSE_CALL, SLIGHT_SHARE = 0.2, 0.2


class Example(NamedTuple):
    text: str
    labels: tuple[str, ...]
    mistaken: bool


def example_chips(examples: Sequence[Example], current: str) -> Html:
    def chip(number: int, example: Example) -> Html:
        return tag(
            "button.lab-chip.selected" if example.text == current else "button.lab-chip",
            tag("b", _("Fools it:"), " ") if example.mistaken else None,
            shorten(example.text, 120),
            title=shorten(example.text, 400),
            click={"example": number},
        )

    chips = [chip(number, example) for number, example in enumerate(examples)]
    return tag("div.lab-examples", tag("span", _("Try")), chips) if chips else Html()


def chosen_classes(trace: "Trace") -> list[int]:
    """The model's answer, likeliest first."""
    decision = metrics.decide(trace.logits, trace.model.thresholds)
    if not trace.model.multi_label:
        return [int(decision)]
    return sorted(np.flatnonzero(decision).tolist(), key=lambda index: -trace.logits[index])


def doubt(trace: "Trace", unsure: float = 0) -> str | None:
    """Why the answer should not be trusted, if it should not. `unsure` is the run's threshold."""
    note, (known, words) = notes.note_number(trace, unsure), notes.known_words(trace)
    if note in (notes.EMPTY, notes.NO_KNOWN_WORD):
        return _("No evidence: the model knows none of these words, so this is only its default.")
    if note == notes.UNSURE:
        return _("Unsure: below the {level} that was set for this model.", level=f"{unsure:.0%}")
    if 2 * known < words:
        return _("Weak evidence: the model does not know most of these words.")
    if note == notes.NO_LABEL:
        return None
    if not trace.model.multi_label:
        second, first = np.sort(metrics.probabilities(trace.logits, False))[-2:]
        if first - second < CLOSE_CALL:
            return _("Weak evidence: this is a close call.")
    if (trace.logits - trace.baseline_logits)[trace.model.answer(trace.logits)] < SLIGHT_SHARE:
        return _("Weak evidence: the words add little to what the model says by default.")
    return None


def answer(
    trace: "Trace",
    pinned: int | None = None,
    example: Example | None = None,
    *,
    unsure: float = 0,
    clicks: Collection[str] = ("class", "word", "filter"),
) -> Html:
    """Explains the class `pinned`, or else the model's answer. Only `clicks` can be clicked."""
    target = trace.model.answer(trace.logits) if pinned is None else pinned
    warning = doubt(trace, unsure)
    if example and example.mistaken:
        truth = ", ".join(example.labels) or _("No label")
        warning = _("A real mistake. The right answer: {labels}.", labels=truth)
    return tag(
        "div.lab-answer",
        _words(trace, target, "word" in clicks),
        _verdict(trace, target, warning, "class" in clicks),
        phrase_cards(trace, target, clickable="filter" in clicks),
    )


def next_steps() -> Html:
    steps = {
        "anatomy": _("Follow this sentence through the layers"),
        "explain": _("Check this explanation"),
        "data": _("Train on your own texts"),
    }
    chips = (
        tag("button.lab-chip", label, " →", click={"page": name}) for name, label in steps.items()
    )
    return tag("nav.lab-row", chips)


def _verdict(trace: "Trace", target: int, warning: str | None, clickable: bool) -> Html:
    model = trace.model
    if notes.note_number(trace) == notes.NO_KNOWN_WORD:
        said = join(_("Cannot tell"))
    else:
        said = join(views.class_chip(model.classes, at) for at in chosen_classes(trace))
    several = model.thresholds is not None
    bars = views.probability_bars(
        model.classes,
        metrics.probabilities(trace.logits, several),
        most=4,
        selected=target,
        thresholds=None
        if model.thresholds is None
        else metrics.probabilities(model.thresholds, True),
        click=(lambda index: {"class": index}) if clickable else None,
    )
    hint = _("A label is given when its bar passes the mark.") if several else None
    return views.panel(
        _("The model says"),
        tag("div.lab-verdict", said or _("No label"), role="status"),
        bars,
        warning and views.note(warning, warning=True),
        hint and views.note(hint),
        aside=views.note(_("Click a class to explain it")) if clickable else None,
    )


def _words(trace: "Trace", target: int, clickable: bool) -> Html:
    label, shares = trace.model.classes[target], trace.word_shares[:, target]
    known, words = notes.known_words(trace)
    coloured = views.coloured_words(
        trace.text,
        trace.tokens,
        shares,
        known=trace.known,
        largest=max(float(np.abs(shares).max()), PALE_BELOW),
        numbers=True,
        click=(lambda at: {"word": trace.tokens[at].word}) if clickable else None,
    )
    if known < words:
        count = _("Knows {known} of {words} words; dashes mark the rest.", known=known, words=words)
    else:
        count = _("Knows {known} of {words} words.", known=known, words=words)
    total = _(
        "The words' exact shares move the class's logit from {start} to {end}.",
        start=views.signed(trace.baseline_logits[target]),
        end=views.signed(trace.logits[target]),
    )
    return views.panel(
        _("Which words mattered"),
        coloured,
        views.note(f"{count} {total}"),
        aside=views.score_legend(label),
    )
