"""A sentence beside a changed one. A click reports `{kind: value}`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textcnn.analysis.attributions import Target
from textcnn.analysis.what_if import FilterChange, filter_changes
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
    change: float  # of the target's score


def comparison(
    first: "Trace", second: "Trace", target: Target, chosen: int | None, edits: Sequence[Edit]
) -> Html:
    """`edits` apply to the token at `chosen` in the second text."""
    shares = [target.score(each.word_shares) for each in (first, second)]
    largest = max(float(np.abs(np.concatenate(shares)).max()), playground.PALE_BELOW)

    def panel(title: str, trace: "Trace", editable: bool) -> Html:
        words = views.coloured_words(
            trace.text,
            trace.tokens,
            target.score(trace.word_shares),
            known=trace.known,
            largest=largest,
            numbers=max(len(first.tokens), len(second.tokens)) <= explain.MOST_NUMBERED,
            click=(lambda position: {"position": position}) if editable else None,
            click_unknown=True,
            selected=chosen if editable else None,
        )
        chance = views.percent(float(target.probability(trace.model, trace.logits)))
        name = explain.probability_name(trace, target)
        outcome = tag("span.lab-outcome", tag("span", name, title=name), tag("b", chance))
        return views.panel(title, words, aside=outcome)

    pair = tag(
        "div.lab-pair",
        panel(_("Your sentence"), first, editable=False),
        panel(_("Changed: click a word"), second, editable=True),
    )
    offers = None if chosen is None else _offers(second, target, chosen, edits)
    return tag("div.lab-explain", pair, offers, _filter_by_filter(first, second, target))


def _offers(trace: "Trace", target: Target, chosen: int, edits: Sequence[Edit]) -> Html:
    def chip(edit: Edit) -> Html:
        label = shorten(edit.word, 20) or _("Delete it")
        return tag(
            "button.lab-chip" if edit.word else "button.lab-chip.selected",
            label,
            " ",
            tag("b", views.signed(edit.change)),
            click={"edit": edit.word},
        )

    token = trace.tokens[chosen]
    deletion, *swaps = edits
    share = views.signed(target.score(trace.word_shares)[chosen])
    how = _(
        "Each number is how the score would really change. The word's exact share is {share}, "
        "which is measured against the zero baseline instead.",
        share=share,
    )
    return tag(
        "div.lab-offers",
        tag(
            "div.lab-row",
            tag("b", f"“{shorten(trace.text[token.start : token.end], 30)}”"),
            chip(deletion),
            [views.note(_("or swap it for")), map(chip, swaps)] if swaps else None,
        ),
        views.note(how),
    )


def _filter_by_filter(first: "Trace", second: "Trace", target: Target) -> Html:
    changes = filter_changes(first, second, target)
    if not changes:
        same = _("No filter differs yet. Change a word, or type another sentence to compare.")
        return views.panel(_("Filter by filter"), views.note(same))
    largest = abs(changes[0].after - changes[0].before)

    def matched(trace: "Trace", feature: int, share: float) -> Html:
        if trace.pooled[feature] <= 0:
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

    share = tag("th", _("Share"))
    head = tag(
        "tr",
        tag("th"),
        [tag("th.text", _("Its phrase in your sentence")), share],
        [tag("th.text", _("Its phrase in the changed one")), share],
        tag("th", _("Difference")),
    )
    total = _(
        "Filters that differ: {count}, by {change} in all. Click one to look inside it.",
        count=len(changes),
        change=views.signed(target.score(second.logits - first.logits)),
    )
    body = tag("tbody", map(row, changes[:FILTERS_SHOWN]))
    table = tag("table.lab-table.lab-changes", tag("thead", head), body)
    return views.panel(_("Filter by filter"), table, aside=views.note(total))
