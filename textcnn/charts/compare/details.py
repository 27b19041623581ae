"""What lies behind a comparison: curves, settings, published figures and disagreements."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from textcnn.analysis import comparison as analysis
from textcnn.analysis.comparison import Comparison, Contender, Disagreements
from textcnn.analysis.held_out import HeldOut
from textcnn.charts import theme, views
from textcnn.charts.compare.verdict import MEASURE_NAMES, colour, result_name, swatch
from textcnn.charts.markup import Html, join, plotly_text, shorten, tag
from textcnn.charts.train.runs import duration
from textcnn.config import SETTINGS
from textcnn.messages import _
from textcnn.workspace.studies.plan import value_name

_MOST_CHARACTERS = 400
_MOST_COLUMNS = 6


def curves(comparison: Comparison) -> theme.Figure:
    """Loss on the left and the dev score on the right, with one colour per contender."""
    traces = []
    lines = [("", "train_loss"), ("", "dev_loss"), ("2", f"dev_{comparison.measure}")]
    for number, contender in enumerate(comparison.contenders):
        name = plotly_text(shorten(contender.name, 36))
        for panel, field in lines:
            training = field == "train_loss"
            style = {"width": 1.5, "dash": "dot"} if training else {"width": 2.5}
            traces.append(
                {
                    "x": analysis.mean_curve(contender, "epoch").astype(np.float32),
                    "y": analysis.mean_curve(contender, field).astype(np.float32),
                    "xaxis": f"x{panel}",
                    "yaxis": f"y{panel}",
                    "name": name,
                    "legendgroup": str(number),
                    "showlegend": panel == "2",
                    "mode": "lines" if training else "lines+markers",
                    "marker": {"size": 4},
                    "line": {"color": colour(number), **style},
                    "hovertemplate": "%{y:.1%}" if panel else "%{y:.3f}",
                }
            )
    across = {"title": {"text": _("Epoch")}, "rangemode": "tozero", "hoverformat": ".3~g"}
    measure = _(MEASURE_NAMES[comparison.measure])
    return theme.figure(
        *traces,
        xaxis={**across, "domain": [0, 0.45]},
        xaxis2={**across, "domain": [0.55, 1], "anchor": "y2"},
        yaxis={"title": {"text": _("Loss")}, "rangemode": "tozero"},
        yaxis2={"title": {"text": measure}, "anchor": "x2", "tickformat": ".1~%"},
        height=290 + 20 * (len(comparison.contenders) // 4),
    )


def about_curves(comparison: Comparison) -> Html:
    text = _("Solid lines are the dev texts, and dotted ones the training texts.")
    if any(len(each.statuses) > 1 for each in comparison.contenders):
        text += " " + _("Each line is the mean of its runs, until the first of them stopped.")
    return views.note(text)


def settings_table(contenders: Sequence[Contender]) -> Html:
    """The settings that differ: one column per contender."""
    differing = analysis.differing_settings(contenders)
    differing.pop("vectors", None)
    rows = {
        _(SETTINGS[name].label): list(map(value_name, each)) for name, each in differing.items()
    }
    facts = {
        _("Data set"): [each.info.dataset_name for each in contenders],
        _("Edited"): [str(each.info.edit or "–") for each in contenders],
        _(SETTINGS["device"].label): [each.statuses[0].device for each in contenders],
    }
    rows |= {title: cells for title, cells in facts.items() if len(set(cells)) > 1}
    rows |= {
        _("Word vectors"): list(map(vectors_name, contenders)),
        _("Epoch kept, of those trained"): list(map(_epochs, contenders)),
        _("Weights"): [f"{each.mean('weights'):,.0f}" for each in contenders],
    }

    def table(columns: Sequence[int]) -> Html:
        names = (tag("th", swatch(at), shorten(contenders[at].name, 60)) for at in columns)
        body = (
            tag("tr", tag("th", title), (tag("td", shorten(cells[at], 80)) for at in columns))
            for title, cells in rows.items()
        )
        head = tag("thead", tag("tr", tag("td"), names))
        return tag("table.lab-table.cmp-settings", head, tag("tbody", body))

    places = range(len(contenders))
    return join(table(places[at : at + _MOST_COLUMNS]) for at in places[::_MOST_COLUMNS])


def vectors_name(contender: Contender) -> str:
    vectors = contender.statuses[0].vectors
    if not vectors:
        return _("random")
    return vectors["name"] if vectors["pretrained"] else _("word2vec from the training texts")


def _epochs(contender: Contender) -> str:
    return f"{round(contender.mean('best_epoch'), 1):g} / {round(contender.mean('epochs'), 1):g}"


def costs_table(comparison: Comparison) -> Html:
    """What each run and rival takes to train, to use and to keep."""
    costs = comparison.costs
    columns = {
        _("Training texts"): [f"{each.train_rows:,.0f}" for each in costs],
        _("Time per run"): [_time(each.seconds) for each in costs],
        _("Size"): [_size(each.size) for each in costs],
    }
    how = _("Rivals train on one core, and a run on whatever its device has.")
    if comparison.has_asked_rivals:
        rounded = (float(f"{each.texts_a_second:.2g}") for each in costs)
        columns[_("Texts a second")] = [f"{each:,.0f}" if each else "–" for each in rounded]
        how += " " + _("Texts a second are on one core, without cutting the text into words.")

    def row(at: int) -> Html:
        name = tag("th", result_name(at, comparison.results[at]))
        return tag("tr", name, (tag("td", cells[at]) for cells in columns.values()))

    head = tag("thead", tag("tr", tag("td"), (tag("th", title) for title in columns)))
    table = tag("table.lab-table.cmp-costs", head, tag("tbody", map(row, range(len(costs)))))
    return join(tag("div.cmp-scroll", table), views.note(how) if comparison.rivals else None)


def _time(seconds: float) -> str:
    return _("{count} s", count=f"{seconds:.1f}") if seconds < 90 else duration(seconds)


def _size(size: float) -> str:
    if not size:
        return "–"
    return f"{size / 1e6:.1f} MB" if size >= 1e5 else f"{size / 1e3:.1f} kB"


def published_table(comparison: Comparison) -> Html | None:
    """None unless the data set is one of the catalogue's, with published figures."""
    if not (figures := analysis.published(comparison.contenders)):
        return None
    sources = {"Kim 2014": "kim", "harvardnlp/sent-conv-torch": "harvardnlp"}
    rows = (
        tag(
            "tr",
            tag("th", name),
            (tag("td", f"{getattr(each, key):.1%}") for each in figures.values()),
        )
        for name, key in sources.items()
    )
    head = tag("tr", tag("th", _("Published accuracy")), (tag("th", mode) for mode in figures))
    caution = _(
        "These come from GoogleNews vectors and the official test split, or else 10 folds; SST was "
        "trained on phrases. They are a guide, and cannot be paired with your scores."
    )
    table = tag("table.lab-table", tag("thead", head), tag("tbody", rows))
    return tag("div.cmp-published", table, views.note(caution))


def disagreement_table(
    found: Disagreements,
    places: Iterable[int],
    names: Sequence[object],
    rows: HeldOut,
    *,
    clickable: bool = False,
) -> Html:
    """The held-out texts at `places`, with both answers. A click reports the place."""

    def chips(decision: Any, truth: Any) -> Html:
        right = rows.labels(truth)
        labels = (
            tag("span" if at in right else "span.wrong", views.class_chip(rows.classes, at))
            for at in rows.labels(decision)
        )
        return tag("td", join(labels) or "–")

    def row(at: int) -> Html:
        text, truth = tag("td", shorten(rows.texts[at], _MOST_CHARACTERS)), rows.targets[at]
        answers = (chips(side[at], truth) for side in found.answers)
        return tag("tr", text, chips(truth, truth), answers, click=at if clickable else None)

    titles = _("Text"), _("Label"), *(shorten(str(name), 40) for name in names)
    head = tag("thead", tag("tr", (tag("th", title) for title in titles)))
    body = tag("tbody", (row(int(at)) for at in places))
    return tag("div.cmp-scroll", tag("table.lab-table.cmp-texts", head, body))
