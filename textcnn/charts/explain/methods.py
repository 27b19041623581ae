"""One text under every attribution method."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from textcnn import metrics
from textcnn.analysis.attributions import METHODS, Target
from textcnn.analysis.faithfulness import Check
from textcnn.analysis.notes import EMPTY, NO_KNOWN_WORD, note_number
from textcnn.charts import theme, views
from textcnn.charts.markup import Html, join, tag
from textcnn.charts.playground import answer as playground
from textcnn.messages import _

if TYPE_CHECKING:
    from textcnn.model.trace import Trace

NOTHING = "–"
# With more tokens, rows with numbers would wrap, and the numbers wait for the pointer.
MOST_NUMBERED = 12
_LABELS_NAMED = 2


def answer(trace: "Trace") -> Html:
    """What the model says, in one line."""
    if note_number(trace) in (EMPTY, NO_KNOWN_WORD):
        return tag("span.lab-says", _("Cannot tell"))
    chances = metrics.probabilities(trace.logits, trace.model.multi_label)
    chosen = playground.chosen_classes(trace)
    said = [
        join(views.class_chip(trace.model.classes, at), tag("b", views.percent(chances[at])))
        for at in chosen[:_LABELS_NAMED]
    ]
    more = len(chosen) - len(said)
    return tag(
        "span.lab-says",
        said or _("No label"),
        _("and {count} more", count=more) if more else None,
    )


def _names(trace: "Trace", target: Target) -> dict[str, str]:
    classes = trace.model.classes
    other = "" if target.against is None else classes[target.against]
    return {"label": classes[target.label], "other": other}


def probability_name(trace: "Trace", target: Target) -> str:
    if target.against is None:
        return _("Probability of “{label}”", **_names(trace, target))
    return _("Probability of “{label}” rather than “{other}”", **_names(trace, target))


def legend(trace: "Trace", target: Target) -> Html:
    names = _names(trace, target)
    if target.against is None:
        return views.score_legend(names["label"])
    return tag(
        "div.lab-legend",
        tag("span", _("for “{label}”", label=names["other"])),
        tag("i.lab-scale"),
        tag("span", _("for “{label}”", label=names["label"])),
    )


def working(text: str, progress: float | None) -> Html:
    bar = tag("progress", max=1, value=None if progress is None else f"{progress:.2f}")
    return tag("div.lab-working", bar, views.note(text))


def error_text(error: float | None) -> str:
    return NOTHING if error is None else f"{abs(error):.3f}"


def distance_text(distance: float | None) -> str:
    return NOTHING if distance is None else f"{distance:.1%}"


def measure_titles() -> list[Html]:
    error = _("How far the scores' sum is from the change that they should explain.")
    apart = _("The summed difference from the exact shares, as a part of their summed size.")
    return [
        tag("th.hinted", _("Convergence error"), title=error),
        tag("th.hinted", _("Distance from exact"), title=apart),
    ]


def methods(
    trace: "Trace", target: Target, checks: Sequence[Check], progress: float | None
) -> Html:
    """A row per method; those not yet in `checks` show their progress. A click reports a word."""
    # The exact shares need no waiting.
    found = {"exact": Check("exact", scores=target.score(trace.word_shares))}
    found |= {check.method: check for check in checks}
    signed = [c.scores for c in found.values() if c.scores is not None and METHODS[c.method].signed]
    largest = max(float(np.abs(signed).max()), playground.PALE_BELOW)
    waiting = [name for name in METHODS if name not in found]

    def row(name: str) -> Html:
        method, check = METHODS[name], found.get(name, Check(name))
        if check.scores is not None:
            words = views.coloured_words(
                trace.text,
                trace.tokens,
                check.scores,
                known=trace.known,
                largest=largest if method.signed else None,
                numbers=len(trace.tokens) <= MOST_NUMBERED,
                click=lambda position: trace.tokens[position].word,
                colour=theme.score_colour if method.signed else theme.activation_colour,
            )
        elif check.refusal:
            words = views.note(check.refusal)
        else:
            words = working("", (progress or 0) if name == waiting[0] else 0)
        unsigned = None if method.signed else tag("small", _("size only, no direction"))
        return tag(
            "tr",
            tag("th", _(method.title), unsigned, title=_(method.summary)),
            tag("td.words", words),
            tag("td", error_text(check.convergence_error), data_name=_("Convergence error")),
            tag("td", distance_text(check.distance), data_name=_("Distance from exact")),
            data_method=name,
        )

    # A long text's last rows are off the screen, so the head shows their progress too.
    is_long = len(trace.tokens) > views.LONG_TEXT_TOKENS
    busy = working(_(METHODS[waiting[0]].title), progress) if waiting and is_long else None
    colours = tag("th.colours", tag("div.lab-row", legend(trace, target), busy))
    head = tag("tr", tag("th", _("Method")), colours, measure_titles())
    table = tag("table.lab-table.lab-methods", tag("thead", head), tag("tbody", map(row, METHODS)))
    caveat = _(
        "These numbers are shares of a logit, not changes of the probability, and not the effect "
        "of deleting a word: its neighbours would close the gap, and other classes would move too. "
        "“What if” measures that."
    )
    stated = views.note(_statement(trace, target))
    return tag("div.lab-explain", stated, table, views.note(caveat))


def _statement(trace: "Trace", target: Target) -> str:
    facts = _names(trace, target) | {
        "start": views.signed(target.score(trace.baseline_logits)),
        "end": views.signed(target.score(trace.logits)),
    }
    if target.against is None:
        said = _(
            "The words move the score (logit) of “{label}” to {end}, from {start} at the baseline, "
            "where every word has the zero vector.",
            **facts,
        )
    else:
        said = _(
            "The words move the lead (in logits) of “{label}” over “{other}” to {end}, from "
            "{start} at the baseline, where every word has the zero vector.",
            **facts,
        )
    return f"{said} {_('Both channels count.')}" if trace.vectors.shape[1] > 1 else said


def glossary() -> Html:
    closed_form = _("Integrated Gradients in closed form")
    entries = (
        join(
            tag("dt", _(method.title)),
            tag("dd", _(method.summary), views.note(method.paper or closed_form)),
        )
        for method in METHODS.values()
    )
    return tag("dl.lab-glossary", entries)
