"""A sentence beside a changed one. A click reports `{kind: value}`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textcnn.analysis.attributions import Target
from textcnn.analysis.what_if import FilterChange, Words, filter_changes, whole_words
from textcnn.charts import theme, views
from textcnn.charts.explain import methods as explain
from textcnn.charts.markup import Html, join, shorten, tag
from textcnn.charts.playground import answer as playground
from textcnn.messages import _

if TYPE_CHECKING:
    from textcnn.model.trace import Trace

FILTERS_SHOWN = 8


class Edit(NamedTuple):
    word: str  # put in place of the chosen one; empty to delete that
    result: "Trace"


def comparison(
    first: "Trace", second: "Trace", target: Target, chosen: int | None, edits: Sequence[Edit]
) -> Html:
    """`edits` apply to the whole word at `chosen` in the second text."""
    before, after = whole_words(first, target), whole_words(second, target)
    largest = float(np.abs([*before.shares, *after.shares, playground.PALE_BELOW]).max())

    def panel(title: str, trace: "Trace", words: Words, editable: bool) -> Html:
        coloured = views.coloured_words(
            trace.text,
            words.tokens,
            words.shares,
            known=words.known,
            largest=largest,
            numbers=max(len(before.tokens), len(after.tokens)) <= explain.MOST_NUMBERED,
            click=(lambda position: {"position": position}) if editable else None,
            click_unknown=True,
            selected=chosen if editable else None,
        )
        chance = views.percent(_chance(trace, target))
        name = explain.probability_name(trace, target)
        outcome = tag("p.lab-outcome", tag("span", name), " ", tag("b", chance))
        return views.panel(title, coloured, outcome, aside=explain.answer(trace))

    pair = tag(
        "div.lab-pair",
        panel(_("Your sentence"), first, before, editable=False),
        panel(_("Changed: click a word"), second, after, editable=True),
    )
    offers = None if chosen is None else _offers(second, target, after, chosen, edits)
    return tag("div.lab-explain", pair, offers, _filter_by_filter(first, second, target))


def _chance(trace: "Trace", target: Target) -> float:
    return float(target.probability(trace.model, trace.logits))


def _offers(
    trace: "Trace", target: Target, words: Words, chosen: int, edits: Sequence[Edit]
) -> Html:
    token = words.tokens[chosen]
    typed = shorten(trace.text[token.start : token.end], 30)

    def offer(edit: Edit) -> Html:
        change = _chance(edit.result, target) - _chance(trace, target)
        differs = playground.chosen_classes(edit.result) != playground.chosen_classes(trace)
        return tag(
            "button.lab-edit.turns" if differs else "button.lab-edit",
            tag("span.word", f"→ {shorten(edit.word, 20)}" if edit.word else _("Delete it")),
            tag("b.change", _("{change} points", change=views.signed(100 * change, 1))),
            explain.answer(edit.result),
            click={"edit": edit.word},
        )

    how = _(
        "Delete or swap “{word}”. Each button gives the measured change of the probability, and "
        "the model's answer afterwards. The word's number, {share}, is its share of the logit.",
        word=typed,
        share=views.signed(words.shares[chosen]),
    )
    return tag("div.lab-offers", views.note(how), tag("div.lab-edits", map(offer, edits)))


def _filter_by_filter(first: "Trace", second: "Trace", target: Target) -> Html:
    changes = filter_changes(first, second, target)
    if not changes:
        same = _("No filter differs yet. Change a word, or type another sentence to compare.")
        return views.panel(_("Filter by filter"), views.note(same))
    largest = abs(changes[0].after - changes[0].before)

    def matched(trace: "Trace", feature: int, share: float) -> Html:
        if trace.pooled[feature] == 0:
            phrase = tag("span.quiet", _("does not fire"))
        elif window := trace.window(feature):
            phrase = views.phrase_in_context(trace.text, *trace.span(window), context=10)
        else:
            phrase = tag("span.quiet", explain.NOTHING)
        return join(tag("td.text", phrase), tag("td.quiet", views.signed(share, 3)))

    def row(change: FilterChange) -> Html:
        by = change.after - change.before
        return tag(
            "tr",
            tag("th", views.filter_name(change.feature)),
            matched(first, change.feature, change.before),
            matched(second, change.feature, change.after),
            tag("td", views.signed(by, 3), style=f"background:{theme.score_colour(by, largest)}"),
            click={"filter": change.feature},
        )

    share = tag("th", _("Logit share"))
    head = tag(
        "tr",
        tag("th"),
        [tag("th.text", _("Its phrase in your sentence")), share],
        [tag("th.text", _("Its phrase in the changed one")), share],
        tag("th", _("Difference")),
    )
    total = _(
        "Filters that differ: {count}, by {change} logits in all. Click one to look inside it.",
        count=len(changes),
        change=views.signed(target.score(second.logits - first.logits)),
    )
    body = tag("tbody", map(row, changes[:FILTERS_SHOWN]))
    table = tag("table.lab-table.lab-changes", tag("thead", head), body)
    pooling = _("All windows count towards a share; the phrase is only the strongest of them.")
    note = None if first.model.pooling == "max" else views.note(pooling)
    return views.panel(
        _("Filter by filter"), tag("div.lab-sideways", table), note, aside=views.note(total)
    )
