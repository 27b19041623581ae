"""The cards that add up to a logit: a few phrases, each opening to its filters, and the rest."""

from textcnn.analysis.phrases import PhraseShare, phrase_sum
from textcnn.charts import theme, views
from textcnn.charts.markup import Html, tag
from textcnn.messages import _
from textcnn.model.trace import Trace

PHRASES_SHOWN, FILTERS_NAMED = 5, 12


def phrase_cards(trace: Trace, target: int, *, clickable: bool) -> Html:
    """A click on a filter reports `{"filter": number}`."""
    parts = phrase_sum(trace, target, PHRASES_SHOWN)
    largest = max((abs(phrase.share) for phrase in parts.phrases), default=0)

    def chip(feature: int, share: float) -> Html:
        return tag(
            "button.lab-chip" if clickable else "span.lab-chip",
            views.filter_name(feature),
            " ",
            tag("b", views.signed(share, 3)),
            click={"filter": feature} if clickable else None,
        )

    def card(phrase: PhraseShare) -> Html:
        colour = theme.score_colour(phrase.share, 1.3 * largest)
        named, others = phrase.filters[:FILTERS_NAMED], phrase.filters[FILTERS_NAMED:]
        together = views.signed(sum(share for _feature, share in others), 3)
        more = _("and {count} more, {share} in all", count=len(others), share=together)
        count = len(phrase.filters)
        summary = tag(
            "summary",
            views.phrase_in_context(
                trace.text, *trace.span(phrase.tokens), context=10, colour=colour
            ),
            tag("b.share", views.signed(phrase.share)),
            tag("span.about", _("1 filter") if count == 1 else _("{count} filters", count=count)),
        )
        chips = (chip(*each) for each in named)
        return tag(
            "details.lab-chosen",
            summary,
            tag("div.lab-row", chips, views.note(more) if others else None),
            data_span=f"{phrase.tokens[0]} {phrase.tokens[-1]}",
        )

    rest = tag(
        "div.lab-chosen.rest",
        tag("span", _("The rest")),
        tag("b.share", views.signed(parts.rest)),
        tag("span.about", _("the bias, and other phrases: {count}", count=parts.others)),
    )
    how = (
        _("Each filter keeps its best phrase.")
        if trace.model.pooling == "max"
        else _("All windows count: each phrase has a part of every filter's share.")
    )
    total = _(
        "The cards add up to the logit, {logit}. Click one for its filters.",
        logit=views.signed(trace.logits[target]),
    )
    return views.panel(
        _("Which phrases mattered"),
        tag("div.lab-chosen-cards", map(card, parts.phrases), rest),
        aside=views.note(f"{how} {total}"),
    )
