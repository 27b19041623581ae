"""The parts of one filter's view. A click reports `{kind: value}`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from textcnn.analysis.filters import Survey, switched_off
from textcnn.analysis.one_filter import FilterStudy, Match, Threshold
from textcnn.charts import filters, theme, views
from textcnn.charts.filters import Quote
from textcnn.charts.markup import Html, join, plotly_text, shorten, tag
from textcnn.messages import _

if TYPE_CHECKING:
    from textcnn.model.model import Model
    from textcnn.model.trace import Trace
    from textcnn.text.tokenizer import Token

_CONTEXT_CHARACTERS, _BINS, _CLASSES_APART, _FAMILY_MEMBERS = 60, 30, 5, 4


def facts(model: "Model", feature: int, survey: Survey | None) -> Html:
    def fact(name: str, value: object, hint: str = "") -> Html:
        return tag("div", tag("dt", name), tag("dd", value), title=hint or None)

    def column(name: str, value: object) -> Html:
        return fact(_(filters.COLUMNS[name][0]), value, _(filters.COLUMNS[name][1]))

    parts = [
        column("class", filters.filter_class(model, feature)),
        column("width", model.filter_widths[feature]),
        fact(_("Output weight"), views.signed(float(model.network.output[:, feature].max()))),
    ]
    if survey:
        place = int(np.flatnonzero(survey.ranking == feature)[0]) + 1
        rank = tag("small", _("no. {place} of {count}", place=place, count=len(survey.ranking)))
        parts += [
            column("importance", join(f"{survey.importance[feature]:.3f} ", rank)),
            column("firing", f"{survey.firing_rate[feature]:.0%}"),
        ]
        if mark := filters.marks(survey, feature, silent=switched_off(model)[feature]):
            parts.append(column("marks", mark))
    return tag("dl.lab-facts", parts)


def top_ngrams(study: FilterStudy, quote: Quote) -> Html:
    if not study.top:
        dead = _("This filter is dead: it fires on no training text, so it detects nothing.")
        return views.panel(_("Top n-grams"), views.note(dead, warning=True))
    reading = _(
        "Each word scores in its slot. The scores and the bias ({bias}) add up to the activation.",
        bias=views.signed(study.bias),
    )
    rows = [_line(study, quote, match) for match in study.top]
    return views.panel(_("Top n-grams"), views.note(reading), _concordance(rows))


def bands(study: FilterStudy, quote: Quote) -> Html:
    rows = []
    for band in study.bands():
        title = _(
            "Activation {low} to {high}: {share} of texts",
            low=f"{band.low:.2f}",
            high=f"{band.high:.2f}",
            share=f"{band.share:.1%}",
        )
        rows.append(tag("tr", tag("th", title, colspan=study.width + 3)))
        rows += [_line(study, quote, match) for match in band.examples]
    reading = _("Max-pooling always picks something. Weak matches are often accidents.")
    return views.panel(_("From strong to weak"), views.note(reading), _concordance(rows))


def negatives(study: FilterStudy, quote: Quote) -> Html:
    def freed(match: Match) -> Html:
        activation = sum(match.slots) - min(match.slots) + study.bias
        return tag("td.freed", f"→ {activation:.2f}")

    rows = [_line(study, quote, match, freed(match)) for match in study.negatives]
    if study.threshold is None:
        reading = _("This filter has no threshold, so nothing can be held back from it.")
    elif study.width == 1:
        reading = _("A filter of width 1 has no second word to hold the first one back.")
    elif not rows:
        reading = _("No phrase is held below the threshold by a single word.")
    else:
        reading = _(
            "The darkest orange word holds each of these below the threshold of {threshold}. "
            "After the arrow is the activation without that word.",
            threshold=f"{study.threshold.activation:.2f}",
        )
    shown = _concordance(rows) if rows and study.width > 1 else None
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
    ideal = sum(words[0][1] for words in slots) + float(model.network.bias[feature])
    reading = _("The top row would give an activation of {ideal}.", ideal=f"{max(ideal, 0):.2f}")
    if peak:
        reading += " " + _("The best phrase that occurs gives {peak}.", peak=f"{peak:.2f}")
    body = tag("div.lab-slot-words", columns)
    return views.panel(_("Best words for each slot"), views.note(reading), body)


def families(study: FilterStudy, quote: Quote) -> Html:
    largest = max((abs(each) for family in study.families for each in family.slots), default=0)

    def card(slots: Sequence[float], members: list[Match]) -> Html:
        pattern = (
            tag("i", views.signed(each), style=f"background:{theme.score_colour(each, largest)}")
            for each in slots
        )
        count = tag("small", _("n-grams: {count}", count=len(members)))
        examples = (
            tag("span.lab-chip", _typed(quote, match), click={"row": match.row})
            for match in members[:_FAMILY_MEMBERS]
        )
        return tag("div.lab-family", tag("div", pattern, count), tag("div.lab-row", examples))

    if len(study.families) > 1:
        reading = _("Groups that fill the slots alike, with their mean slot scores.")
    else:
        reading = _("Its strong n-grams form one family, with these mean slot scores.")
    cards = (card(*family) for family in study.families)
    return views.panel(_("N-gram families"), views.note(reading), cards)


def similar(study: FilterStudy, quote: Quote) -> Html:
    survey = study.survey
    rows = [
        tag(
            "tr",
            tag("th", views.filter_name(other)),
            tag("td.phrase", filters.top_phrase(survey, quote, other, context=0)),
            tag("td.alike", f"{correlation:.2f}"),
            click={"filter": other},
        )
        for other, correlation in survey.similar(study.feature)
    ]
    reading = _("By the correlation of their activations over the texts.")
    return views.panel(
        _("Similar filters"),
        views.note(reading if rows else _("No other filter fires on the same texts.")),
        tag("table.lab-table.lab-similar", tag("tbody", rows)),
    )


def histogram(study: FilterStudy) -> theme.Figure:
    """Stacked by what the model says. Texts on which it does not fire would dwarf the rest."""
    model, predicted = study.survey.model, study.survey.predicted
    edges = np.linspace(0, float(study.activations.max()) or 1, _BINS + 1)
    apart = not model.multi_label and len(model.classes) <= _CLASSES_APART
    labels = sorted(range(len(model.classes)), key=lambda label: label != study.label)
    groups = [
        (model.classes[label], theme.class_colour(label), predicted[:, label])
        for label in (labels if apart else labels[:1])
    ]
    if not apart:
        groups.append((_("all others"), theme.NEUTRAL, ~predicted[:, study.label]))
    fires = study.activations > 0
    bars = [
        {
            "type": "bar",
            "name": plotly_text(shorten(name, 18)),
            "x": ((edges[1:] + edges[:-1]) / 2).tolist(),
            "y": np.histogram(study.activations[members & fires], edges)[0].tolist(),
            "marker": {"color": colour},
            "hovertemplate": "%{y}",
        }
        for name, colour, members in groups
    ]
    shapes = []
    if study.threshold:
        at = study.threshold.activation
        place = {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1}
        shapes.append(place | {"line": {"color": theme.NEUTRAL, "dash": "dash", "width": 2}})
    return theme.figure(
        *bars,
        barmode="stack",
        bargap=0.08,
        shapes=shapes,
        height=205,
        hovermode="x unified",
        legend={"traceorder": "normal"},
        xaxis={"title": {"text": _("Activation")}, "showgrid": False, "hoverformat": ".2f"},
        yaxis={"title": {"text": _("Texts")}},
    )


def threshold_reading(study: FilterStudy, purity: float) -> Html:
    label = shorten(study.survey.model.classes[study.label], 40)
    if study.off:
        reading = _("This filter is off, so it has no class and no threshold.")
    elif (threshold := study.threshold) is None:
        reading = _(
            "No threshold: however high it fires, under {purity} of those texts get “{label}”.",
            purity=f"{purity:.0%}",
            label=label,
        )
    else:
        reading = _(
            "From the dashed threshold ({threshold}) up, the model calls {purity} of texts "
            "“{label}” (purity). They are {coverage} of all texts (coverage).",
            threshold=f"{threshold.activation:.2f}",
            purity=f"{threshold.purity:.0%}",
            coverage=f"{threshold.coverage:.1%}",
            label=label,
        )
    return tag("div.lab-threshold", views.note(reading))


def trial(trace: "Trace", feature: int, threshold: Threshold | None, *, typed: bool) -> Html:
    """The window that the filter picks in a phrase `typed` for it, or in the current sentence."""
    slots, number = trace.model.slots(feature)
    scores = trace.slot_scores[:, slots, number]  # [token, slot]
    first = int(trace.winners[feature] - trace.model.filter_margins[feature])
    window, activation = trace.window(feature), float(trace.pooled[feature])
    parts = [
        float(scores[first + at, at]) if first + at in window else 0
        for at in range(scores.shape[1])
    ]
    cells = _cells(trace.text, trace.tokens, first, parts, max(map(abs, parts)), trace.known)
    if activation == 0:
        verdict = _("It does not fire.")
    elif threshold is None:
        verdict = _("It fires.")
    elif activation >= threshold.activation:
        verdict = _("Above the threshold: deliberate.")
    else:
        verdict = _("Below the threshold: accidental.")
    if not typed:
        verdict = _("The current sentence. {verdict}", verdict=verdict)
    line = tag("tr", cells, tag("td.activation", f"{activation:.2f}"))
    return tag("div.lab-trial", _concordance([line]), views.note(verdict))


def _concordance(rows: list[Html]) -> Html:
    return tag("div.lab-concordance", tag("table", tag("tbody", rows)))


def _line(study: FilterStudy, quote: Quote, match: Match, last: Html | None = None) -> Html:
    text, tokens = quote(match.row)
    largest = max(abs(score) for each in study.top for score in each.slots)
    colour = theme.activation_colour(match.activation, study.top[0].activation)
    return tag(
        "tr",
        _cells(text, tokens, match.first, match.slots, largest),
        tag("td.activation", tag("span", f"{match.activation:.2f}", style=f"background:{colour}")),
        last,
        title=shorten(text, 300),
        click={"row": match.row},
    )


def _cells(
    text: str,
    tokens: Sequence["Token"],
    first: int,
    scores: Sequence[float],
    largest: float,
    known: np.ndarray | None = None,
) -> Html:
    """The text before the window, a cell for each slot, and the text after it, all as typed."""
    start = end = tokens[max(first, 0)].start
    cells = []
    for at, score in enumerate(scores, first):
        if not 0 <= at < len(tokens):
            cells.append(tag("td.slot", tag("div.padding", "∅", title=_("Padding: a zero vector"))))
            continue
        # What the tokenizer left out, such as a stop word, stays in view.
        skipped, typed = (
            text[end : tokens[at].start],
            text[max(end, tokens[at].start) : tokens[at].end],
        )
        unknown = known is not None and not known[at]
        word = tag(
            "div.unknown" if unknown else "div",
            tag("b", typed),
            tag("small", "?" if unknown else views.signed(score)),
            style=f"background:{theme.score_colour(score, largest)}",
            title=_("The model does not know this word.") if unknown else None,
        )
        cells.append(tag("td.slot", tag("span", shorten(skipped.strip(), 20)), word))
        end = max(end, tokens[at].end)
    before, after = (
        text[max(start - _CONTEXT_CHARACTERS, 0) : start],
        text[end:][:_CONTEXT_CHARACTERS],
    )
    return join(
        tag("td.before", tag("div", tag("span", before))), cells, tag("td.after", tag("div", after))
    )


def _typed(quote: Quote, match: Match) -> str:
    text, tokens = quote(match.row)
    inside = tokens[max(match.first, 0) : match.first + len(match.words)]
    return text[inside[0].start : inside[-1].end]
