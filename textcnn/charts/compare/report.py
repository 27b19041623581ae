"""A comparison to take away: a table for a spreadsheet, and one HTML file that prints."""

from collections.abc import Sequence
from itertools import chain, starmap, zip_longest
from typing import Any

import numpy as np

from textcnn.analysis import comparison as analysis
from textcnn.analysis.comparison import Comparison, Result
from textcnn.analysis.rivals import Cost
from textcnn.charts import views
from textcnn.charts.compare import details
from textcnn.charts.compare import verdict as compare
from textcnn.charts.compare.printable import printable
from textcnn.charts.markup import Html, join, shorten, tag
from textcnn.charts.still import round_ticks
from textcnn.config import SETTINGS
from textcnn.messages import _
from textcnn.workspace.studies.plan import value_name, value_text

_TEXTS_PER_SIDE = 4
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 360, 220, 44, 12, 24, 36


def results_sheet(comparison: Comparison) -> dict[str, list[Any]]:
    """Columns for `to_csv`: a row for each contender and baseline. Scores are fractions."""

    def row(result: Result, cost: Cost | None) -> dict[str, Any]:
        cells: dict[str, Any] = {"name": str(result.name), "texts": result.texts}
        cells["scored_on"] = f"{comparison.folds} folds" if comparison.folds else comparison.split
        for name, score in chain(result.scores.items(), [("difference", result.difference)]):
            for suffix, value in zip(("", "_low", "_high"), score or [None] * 3, strict=True):
                cells[name + suffix] = value and round(value, 5)
        cells["verdict"] = result.difference and result.difference.verdict
        if comparison.rows:
            cells["difference_in"] = comparison.measure
            cells["reference"] = str(comparison.results[comparison.reference].name)
        if cost:
            cells |= {name: round(value, 2) or None for name, value in cost._asdict().items()}
        if contender := result.contender:
            cells |= {"dataset": contender.info.dataset_name, "seeds": len(contender.runs)}
            cells["weights"] = round(contender.mean("weights"), 2)
            config = contender.info.config
            cells |= {name: value_text(getattr(config, name)) for name in SETTINGS}
            cells["vectors"] = details.vectors_name(contender)
        return cells

    rows = list(starmap(row, zip_longest(comparison.results, comparison.costs)))
    return {name: [each.get(name) for each in rows] for name in rows[0]}


def report(
    comparison: Comparison,
    title: str,
    *,
    author: str = "",
    notes: str = "",
    facts: Sequence[object] = (),
) -> str:
    """A page with no script and nothing to fetch. `facts` are a study's own notes."""
    body = [
        tag(
            "section",
            compare.headline(comparison),
            compare.how_to_read(comparison),
            compare.results_table(comparison),
            views.note(" ".join(map(str, [*facts, *compare.method(comparison)]))),
            details.published_table(comparison),
        ),
        _section(_("Notes"), tag("p.notes", notes.strip())) if notes.strip() else None,
        _section(_("Curves"), _curves(comparison), details.about_curves(comparison)),
        _section(
            _("Settings, time and size"),
            details.costs_table(comparison),
            details.settings_table(comparison.contenders),
            views.note(_shared_settings(comparison)),
        ),
        _disagreements(comparison),
    ]
    return printable(title, author, body, "styles/compare.css")


def _section(title: str, *content: object) -> Html:
    return tag("section", tag("h2", title), *content)


def _shared_settings(comparison: Comparison) -> str:
    """With the table above it, enough to repeat the experiment."""
    left_out = {"vectors", *analysis.differing_settings(comparison.contenders)}
    config = comparison.contenders[0].info.config
    shared = {name: value_name(getattr(config, name)) for name in SETTINGS if name not in left_out}
    listed = (
        f"{_(SETTINGS[name].label)} {shorten(text, 60)}" for name, text in shared.items() if text
    )
    return _("The same in all: {settings}.", settings=" · ".join(listed))


def _disagreements(comparison: Comparison) -> Html | None:
    if comparison.rows is None:
        return None
    first, second = (comparison.results[at] for at in analysis.main_pair(comparison))
    found = analysis.disagreements(first, second, comparison.rows)
    places = [*found.first_right[:_TEXTS_PER_SIDE], *found.second_right[:_TEXTS_PER_SIDE]]
    if not places:
        return None
    counts = _(
        "Only “{first}” is right on {one:,} texts, and only “{second}” on {other:,}. Some of them:",
        first=first.name,
        second=second.name,
        one=len(found.first_right),
        other=len(found.second_right),
    )
    table = details.disagreement_table(found, places, [first.name, second.name], comparison.rows)
    return _section(_("Disagreements"), views.note(counts), table)


def _curves(comparison: Comparison) -> Html | None:
    if not all(all(each.curves) for each in comparison.contenders):
        return None  # a run that came from elsewhere without its events
    names = enumerate(each.name for each in comparison.contenders)
    legend = tag("p.legend", (tag("span", compare.swatch(at), name) for at, name in names))
    measure = _(compare.MEASURE_NAMES[comparison.measure])
    loss = _panel(comparison, _("Loss"), ["dev_loss", "train_loss"], 1)
    score = _panel(comparison, f"{measure}, %", [f"dev_{comparison.measure}"], 100)
    return join(legend, tag("div.panels", loss, score))


def _panel(comparison: Comparison, title: str, fields: list[str], factor: float) -> Html:
    lines = [
        (
            number,
            field,
            analysis.mean_curve(each, "epoch"),
            factor * analysis.mean_curve(each, field),
        )
        for number, each in enumerate(comparison.contenders)
        for field in fields
    ]
    values = np.concatenate([line[3] for line in lines])
    across = round_ticks(0, max(line[2].max() for line in lines), least_step=1)
    up = round_ticks(values.min(), values.max(), least_step=0.01)

    def x(epoch: float) -> str:
        return f"{np.interp(epoch, across[[0, -1]], [_LEFT, _WIDTH - _RIGHT]):.1f}"

    def y(value: float) -> str:
        return f"{np.interp(value, up[[0, -1]], [_HEIGHT - _BOTTOM, _TOP]):.1f}"

    parts = [
        tag("text.title", title, x=0, y=11),
        tag("text.middle", _("Epoch"), x=x(across.mean()), y=_HEIGHT - 3),
        *(tag("text.middle", f"{each:g}", x=x(each), y=_HEIGHT - _BOTTOM + 15) for each in across),
    ]
    for value in up:
        parts.append(tag("line", x1=_LEFT, x2=_WIDTH - _RIGHT, y1=y(value), y2=y(value)))
        parts.append(tag("text.end", f"{value:g}", x=_LEFT - 6, y=y(value), dy=4))
    for number, field, epochs, line in lines:
        places = [f"{x(epoch)},{y(value)}" for epoch, value in zip(epochs, line, strict=True)]
        kind = "polyline.dotted" if field == "train_loss" else "polyline"
        # The first point twice, so that a single epoch shows as a dot.
        parts.append(tag(kind, points=" ".join(places[:1] + places), stroke=compare.colour(number)))
    return tag("svg", parts, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=title)
