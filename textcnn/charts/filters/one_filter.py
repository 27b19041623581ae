"""The parts of one filter's view. A click reports `{kind: value}`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from textcnn.analysis.filters import Survey, switched_off
from textcnn.analysis.one_filter import FilterStudy, Match, Threshold
from textcnn.charts import theme, views
from textcnn.charts.filters import concordance
from textcnn.charts.filters import overview as filters
from textcnn.charts.filters.overview import Quote
from textcnn.charts.markup import Html, join, tag
from textcnn.messages import _

if TYPE_CHECKING:
    from textcnn.charts.filters.source import Source
    from textcnn.model.model import Model
    from textcnn.model.trace import Trace

_PATTERN_MEMBERS = 4


def facts(model: "Model", feature: int, survey: Survey | None) -> Html:
    def fact(name: str, value: object, hint: str = "") -> Html:
        return tag("div", tag("dt", name), tag("dd", value), title=hint or None)

    def column(name: str, value: object) -> Html:
        return fact(_(filters.COLUMNS[name][0]), value, _(filters.COLUMNS[name][1]))

    parts = [
        column("class", filters.filter_class(model, feature)),
        column("width", model.filter_widths[feature]),
        fact(_("Output weight"), views.signed(float(model.layers.output[:, feature].max()))),
    ]
    if survey:
        place = int(np.flatnonzero(survey.ranking == feature)[0]) + 1
        rank = tag("small", _("no. {place} of {count}", place=place, count=len(survey.ranking)))
        parts += [
            column("importance", join(f"{survey.importance[feature]:.3f} ", rank)),
            column("firing", filters.percent(survey.firing_rate[feature])),
        ]
        if mark := filters.marks(survey, feature, silent=switched_off(model)[feature]):
            parts.append(column("marks", mark))
    return tag("dl.lab-facts", parts)


def top_ngrams(study: FilterStudy, quote: Quote) -> Html:
    model = study.survey.model
    if study.survey.dead[study.feature]:
        dead = _("This filter is dead: it gives every training text the same activation.")
        return views.panel(_("Top n-grams"), views.note(dead, warning=True))
    reading = _(
        "Each word scores in its slot. With the bias ({bias}), the scores go through {function} "
        "to give the activation on the left.",
        bias=views.signed(study.bias),
        function=type(model.network.activation).__name__,
    )
    rows = [concordance.line(study, quote, match) for match in study.top]
    note = views.note(f"{reading} {filters.pooling_note(model)}")
    return views.panel(_("Top n-grams"), note, concordance.table(rows))


def bands(study: FilterStudy, quote: Quote) -> Html:
    rows = []
    for band in study.bands():
        title = _(
            "Activation {low} to {high}: {share} of texts",
            low=concordance.number(band.low),
            high=concordance.number(band.high),
            share=f"{band.share:.1%}",
        )
        rows.append(tag("tr", tag("th", title, colspan=study.width + 3)))
        rows += [concordance.line(study, quote, match) for match in band.examples]
    reading = _("Every text has a strongest window. Weak matches are often accidents.")
    return views.panel(_("From strong to weak"), views.note(reading), concordance.table(rows))


def negatives(study: FilterStudy, quote: Quote) -> Html:
    rows = [concordance.line(study, quote, match, negative=True) for match in study.negatives]
    if study.threshold is None:
        reading = _("This filter has no threshold, so nothing can be held back from it.")
    elif study.width == 1:
        reading = _("A filter of width 1 has no second word to hold the first one back.")
    elif not rows:
        reading = _("No phrase is held below the threshold by a single word.")
    else:
        reading = _(
            "The outlined word holds each of these below the threshold of {threshold}. "
            "After the arrow is the activation without that word.",
            threshold=f"{study.threshold.activation:.2f}",
        )
    shown = concordance.table(rows) if rows and study.width > 1 else None
    return views.panel(_("Negative n-grams"), views.note(reading), shown)


def slot_words(
    model: "Model", feature: int, slots: list[list[tuple[str, float]]], peak: float | None
) -> Html:
    largest = max(abs(score) for words in slots for _word, score in words)

    def cell(word: str, score: float) -> Html:
        colour = f"background:{theme.score_colour(score, largest)}"
        parts = tag("span", word), tag("small", views.signed(score))
        return tag("div", parts, style=colour, title=word, click={"word": word})

    columns = (
        tag("div", tag("h3", _("Slot {number}", number=at)), (cell(*each) for each in words))
        for at, words in enumerate(slots, 1)
    )
    ideal = sum(words[0][1] for words in slots) + float(model.layers.bias[feature])
    reading = _(
        "Together, the best words would give an activation of {ideal}.",
        ideal=concordance.number(float(model.activate(ideal))),
    )
    if peak:
        reading += " " + _(
            "The best phrase that occurs gives {peak}.", peak=concordance.number(peak)
        )
    body = tag("div.lab-slot-words", columns)
    return views.panel(_("Best words for each slot"), views.note(reading), body)


def patterns(study: FilterStudy, quote: Quote) -> Html:
    largest = max((abs(each) for pattern in study.patterns for each in pattern.slots), default=0)

    def card(slots: Sequence[float], members: list[Match]) -> Html:
        means = (
            tag("i", views.signed(each), style=f"background:{theme.score_colour(each, largest)}")
            for each in slots
        )
        count = tag("small", _("n-grams: {count}", count=len(members)))
        examples = (
            tag("span.lab-chip", concordance.as_typed(quote, match), click={"row": match.row})
            for match in members[:_PATTERN_MEMBERS]
        )
        return tag("div.lab-pattern", tag("div", means, count), tag("div.lab-row", examples))

    if len(study.patterns) > 1:
        reading = _("Groups that fill the slots alike, with their mean slot scores.")
    else:
        reading = _("Its strong n-grams share one pattern, with these mean slot scores.")
    cards = (card(*pattern) for pattern in study.patterns)
    return views.panel(_("Slot patterns"), views.note(reading), cards)


def similar(source: "Source", feature: int) -> Html:
    rows = [
        tag(
            "tr",
            tag("th", views.filter_name(other)),
            tag("td.phrases", filters.typical_phrases(source, (other,))),
            tag("td.alike", f"{correlation:.2f}"),
            click={"filter": other},
        )
        for other, correlation in source.survey.similar(feature)
    ]
    reading = _("By the correlation of their activations over the texts.")
    return views.panel(
        _("Similar filters"),
        views.note(reading if rows else _("No other filter rises and falls with it.")),
        tag("table.lab-table.lab-similar", tag("tbody", rows)),
    )


def trial(trace: "Trace", feature: int, threshold: Threshold | None, *, typed: bool) -> Html:
    """The filter's strongest window in a phrase `typed` for it, or in the current sentence."""
    slots, number = trace.model.slots(feature)
    scores = trace.slot_scores[:, slots, number]  # [token, slot]
    first = int(trace.winners[feature] - trace.model.filter_margins[feature])
    window, score = (
        trace.window(feature),
        trace.scores[feature] + float(trace.model.layers.bias[feature]),
    )
    activation = float(trace.model.activate(score))
    parts = [
        float(scores[first + at, at]) if first + at in window else 0
        for at in range(scores.shape[1])
    ]
    largest = max(*map(abs, parts), threshold.activation if threshold else 0)
    cells = concordance.cells(trace.text, trace.tokens, first, parts, largest, trace.known)
    if score <= 0:
        verdict = _("It does not fire.")
    elif threshold is None:
        verdict = _("It fires.")
    elif activation >= threshold.activation:
        verdict = _("Above the threshold: deliberate.")
    else:
        verdict = _("Below the threshold: accidental.")
    if trace.model.pooling != "max":
        pooled = concordance.number(trace.pooled[feature])
        verdict += " " + _("Pooled over all windows: {activation}.", activation=pooled)
    if not typed:
        verdict = _("The current sentence. {verdict}", verdict=verdict)
    line = tag("tr", tag("td.activation", concordance.number(activation)), cells)
    return tag("div.lab-trial", concordance.table([line]), views.note(verdict))
