"""What switching filters off does to a sentence and to the dev score."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from textcnn import metrics
from textcnn.analysis.filters import output_logits
from textcnn.analysis.switching import DevScores, Preview
from textcnn.charts import views
from textcnn.charts.filters import overview as filters
from textcnn.charts.markup import Html, join, shorten, tag
from textcnn.messages import _

if TYPE_CHECKING:
    from textcnn.model.model import Model
    from textcnn.model.trace import Trace

_FILTERS_SHOWN, _CLASSES_SHOWN = 30, 3


def strip(trace: "Trace", count: int, preview: Preview) -> Html:
    """One line for the views that have no room for more."""
    parts = [tag("b", _("Filters off: {count}", count=count))]
    if dev := preview.dev:
        parts.append(tag("span.dev", _headline(dev)[0][0], " ", _change(*_headline(dev)[0][1:])))
    if trace.tokens:
        before, after = _probabilities(trace, preview.model)
        label = trace.model.answer(trace.logits)
        sentence = tag("q", shorten(trace.text, 16), title=shorten(trace.text, 300))
        chip = views.class_chip(trace.model.classes, label)
        parts.append(tag("span.sentence", sentence, chip, _change(before[label], after[label])))
    buttons = (
        tag("button.lab-chip", _("Details and saving"), click={"view": "switches"}),
        tag("button.lab-chip", _("All back on"), click={"restore": True}),
    )
    return tag("div.lab-off-strip", parts, tag("span.buttons", buttons), role="status")


def effects(trace: "Trace", preview: Preview) -> Html:
    if dev := preview.dev:
        rows = [_row(name, before, after) for name, before, after in _headline(dev)]
        count = views.note(_("{count} texts", count=f"{dev.before.rows:,}"))
        saved = views.note(_("“Now” is the model as it would be saved, calibrated again."))
        scores = views.panel(_("The dev texts"), _table("dev", rows), saved, aside=count)
    else:
        scores = views.panel(_("The dev texts"), views.note(_("They are not here.")))
    return tag("div.lab-effects", _sentence(trace, preview), scores)


def sentence_filters(trace: "Trace", off: Collection[int]) -> Html:
    """The filters with the largest shares in the sentence's answer, each with a switch."""
    label = trace.model.answer(trace.logits)
    shares = trace.filter_shares[:, label]
    shown = np.argsort(-np.abs(shares), kind="stable")[: np.count_nonzero(shares)][:_FILTERS_SHOWN]
    rows = (
        tag(
            "tr.off" if feature in off else "tr",
            tag("td.on", filters.switch(feature, on=feature not in off)),
            tag("th", views.filter_name(feature)),
            tag("td.phrase", filters.phrase(trace.text, trace.tokens, trace.window(feature), 12)),
            tag("td", views.signed(shares[feature])),
            click={"filter": feature},
        )
        for feature in (shown.tolist() if trace.tokens else [])
    )
    about = _("share of “{label}”", label=trace.model.classes[label])
    return views.panel(
        _("Filters that matter most here"),
        tag("div.lab-switch-list", tag("table.lab-table", tag("tbody", rows))),
        views.note(filters.pooling_note(trace.model)),
        aside=views.note(about),
    )


def _sentence(trace: "Trace", preview: Preview) -> Html:
    if not trace.tokens:
        prompt = _("Type a sentence above to see what the model makes of it.")
        return views.panel(_("This sentence"), views.note(prompt))
    before, after = _probabilities(trace, preview.model)
    likeliest = np.argsort(-np.maximum(before, after), kind="stable")[:_CLASSES_SHOWN].tolist()
    rows = [
        _row(views.class_chip(trace.model.classes, label), before[label], after[label])
        for label in sorted(likeliest, key=lambda label: -before[label])
    ]
    answer = views.note(_("Answer now: {labels}", labels=_answer(trace, preview.model)))
    return views.panel(_("This sentence"), _table("sentence", rows), aside=answer)


def _answer(trace: "Trace", model: "Model") -> str:
    """With several labels per text, an edit moves the thresholds too."""
    said = metrics.decide(output_logits(model, trace.pooled[None]), model.thresholds)
    labels = np.flatnonzero(said) if model.multi_label else said
    return ", ".join(model.classes[label] for label in labels) or "–"


def _probabilities(trace: "Trace", edited: "Model") -> np.ndarray:
    """[before and after, class]"""
    logits = np.stack([trace.logits, output_logits(edited, trace.pooled)])
    return metrics.probabilities(logits, edited.multi_label)


def _headline(dev: DevScores) -> list[tuple[str, float, float]]:
    scores = [
        (_("Dev accuracy"), dev.before.accuracy, dev.after.accuracy),
        (_("Dev macro-F1"), dev.before.macro_f1, dev.after.macro_f1),
    ]
    return scores[::-1] if dev.by_f1 else scores


def _table(kind: str, rows: list[Html]) -> Html:
    head = tag("tr", (tag("th", each) for each in ("", _("All on"), _("Now"), _("Change"))))
    return tag(f"table.lab-table.{kind}", tag("thead", head), tag("tbody", rows))


def _row(name: object, before: float, after: float) -> Html:
    return tag(
        "tr",
        tag("th", name),
        tag("td.quiet", f"{before:.1%}"),
        tag("td.score", f"{after:.1%}"),
        tag("td", views.signed(round(100 * after, 1) - round(100 * before, 1), 1)),
    )


def _change(before: float, after: float) -> Html:
    return join(f"{before:.1%} → ", tag("b", f"{after:.1%}"))
