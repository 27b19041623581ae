"""The Playground's answer, as one piece of HTML. A click reports `{kind: value}`."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textcnn import metrics
from textcnn.charts import theme, views
from textcnn.charts.markup import Html, join, shorten, tag
from textcnn.messages import _

if TYPE_CHECKING:
    from textcnn.model.trace import Trace

FILTERS_SHOWN = 6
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


def known_words(trace: "Trace") -> tuple[int, int]:
    """How many words the model knows, of how many. Punctuation counts only where it is all."""
    is_word = np.array([any(map(str.isalnum, token.word)) for token in trace.tokens], bool)
    known = trace.known[is_word] if is_word.any() else trace.known
    return int(known.sum()), len(known)


def chosen_classes(trace: "Trace") -> list[int]:
    """The model's answer, likeliest first."""
    decision = metrics.decide(trace.logits, trace.model.thresholds)
    if not trace.model.multi_label:
        return [int(decision)]
    return sorted(np.flatnonzero(decision).tolist(), key=lambda index: -trace.logits[index])


def doubt(trace: "Trace") -> str | None:
    """Why the answer should not be trusted, if it should not."""
    known, words = known_words(trace)
    chosen = chosen_classes(trace)
    if known == 0:
        return _("No evidence: the model knows none of these words, so this is only its default.")
    if 2 * known < words:
        return _("Weak evidence: the model does not know most of these words.")
    if not chosen:
        return None
    if not trace.model.multi_label:
        second, first = np.sort(metrics.probabilities(trace.logits, False))[-2:]
        if first - second < CLOSE_CALL:
            return _("Weak evidence: this is a close call.")
    if trace.word_shares[:, chosen[0]].sum() < SLIGHT_SHARE:
        return _("Weak evidence: the words add little to what the model says by default.")
    return None


def answer(trace: "Trace", pinned: int | None = None, example: Example | None = None) -> Html:
    """Explains the class `pinned`, or else the model's own choice."""
    chosen = chosen_classes(trace)
    target = [*chosen, int(trace.logits.argmax())][0] if pinned is None else pinned
    return tag(
        "div.lab-answer",
        _words(trace, target),
        _verdict(trace, chosen, target, example),
        _filters(trace, target),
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


def _verdict(trace: "Trace", chosen: list[int], target: int, example: Example | None) -> Html:
    model, (known, _words) = trace.model, known_words(trace)
    if known == 0:
        said = join(_("Cannot tell"))
    else:
        said = join(views.class_chip(model.classes[index], index) for index in chosen)
    warnings = [doubt(trace)]
    if example and example.mistaken:
        truth = ", ".join(example.labels) or _("No label")
        warnings = [_("A real mistake. The right answer: {labels}.", labels=truth)]
    several = model.thresholds is not None
    bars = views.probability_bars(
        model.classes,
        metrics.probabilities(trace.logits, several),
        most=4,
        selected=target,
        thresholds=None
        if model.thresholds is None
        else metrics.probabilities(model.thresholds, True),
        click=lambda index: {"class": index},
    )
    hint = _("A label is given when its bar passes the mark.") if several else None
    return views.panel(
        _("The model says"),
        tag("div.lab-verdict", said or _("No label"), role="status"),
        bars,
        (views.note(text, warning=True) for text in warnings if text),
        hint and views.note(hint),
        aside=views.note(_("Click a class to explain it")),
    )


def _words(trace: "Trace", target: int) -> Html:
    label, shares = trace.model.classes[target], trace.word_shares[:, target]
    known, words = known_words(trace)
    coloured = views.coloured_words(
        trace.text,
        trace.tokens,
        shares,
        known=trace.known,
        largest=max(float(np.abs(shares).max()), PALE_BELOW),
        numbers=True,
        click=lambda position: {"word": trace.tokens[position].word},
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


def telling_filters(trace: "Trace", target: int) -> list[tuple[int, int]]:
    """The filters with the largest shares, one per window, each with how many more chose it."""
    shares, model = np.abs(trace.filter_shares[:, target]), trace.model
    ranked = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    starts = (trace.winners - model.filter_margins)[ranked]
    ends = np.minimum(starts + model.filter_widths[ranked], len(trace.tokens))
    windows: dict[tuple[int, int], list[int]] = {}
    for feature, start, end in np.stack([ranked, starts.clip(0), ends], 1).tolist():
        windows.setdefault((start, end), []).append(feature)
    telling = (
        (first, len(others))
        for (start, end), (first, *others) in windows.items()
        if trace.known[start:end].any()
    )
    return list(islice(telling, FILTERS_SHOWN))


def _filters(trace: "Trace", target: int) -> Html:
    shares = trace.filter_shares[:, target]
    shown = telling_filters(trace, target)
    largest = max((abs(shares[feature]) for feature, _more in shown), default=0)

    overhang = _("The rest of its window hangs over the edge of the text.")

    def card(feature: int, more: int) -> Html:
        window, share = trace.window(feature), float(shares[feature])
        start, end = trace.tokens[window[0]].start, trace.tokens[window[-1]].end
        colour = theme.score_colour(share, 1.3 * largest)
        width = _("width {width}", width=trace.model.filter_widths[feature])
        return tag(
            "div.lab-filter",
            tag("b", views.filter_name(feature)),
            tag(
                "span.about",
                width,
                " · " + _("chosen by {count} more", count=more) if more else None,
            ),
            tag("span.share", views.signed(share)),
            views.phrase_in_context(trace.text, start, end, context=10, colour=colour),
            title=overhang if len(window) < trace.model.filter_widths[feature] else None,
            data_span=f"{window[0]} {window[-1]}",
            click={"filter": feature},
        )

    return views.panel(
        _("Which filters mattered"),
        tag("div.lab-filters", (card(*each) for each in shown))
        if shown
        else views.note(_("No filter found a phrase that it knows.")),
        aside=views.note(
            _("Each filter keeps the phrase that it matches best. Click one to look inside it.")
        ),
    )
