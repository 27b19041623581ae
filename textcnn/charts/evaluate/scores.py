"""Scores with their intervals, slices, calibration, and lists of judged texts."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from textcnn import metrics
from textcnn.analysis.corrections import class_numbers
from textcnn.analysis.evaluation import Estimate, Evaluation, Scored
from textcnn.analysis.reliability import Band, Trade
from textcnn.charts import theme, views
from textcnn.charts.evaluate.confusion import picking
from textcnn.charts.markup import Html, join, shorten, tag
from textcnn.messages import N_, _

MEASURES = {"accuracy": N_("Accuracy"), "macro_f1": N_("Macro-F1"), "micro_f1": N_("Micro-F1")}
SHOWN_CHARACTERS = 400
_HINTS = {
    "accuracy": N_("The share of texts that the model gets wholly right."),
    "macro_f1": N_("The mean of the classes' F1, so a rare class counts as much as a common one."),
    "micro_f1": N_("F1 over all labels together, so common labels count most."),
}
_CHART_HEIGHT = 250
_SHARE_AXIS = {"tickformat": ".0%", "fixedrange": True}


def interval_text(interval: metrics.Interval) -> str:
    return f"{100 * interval.low:.1f}–{interval.high:.1%}"


def score_tiles(evaluation: Evaluation) -> Html:
    def tile(measure: str) -> Html:
        estimate, baseline = evaluation.estimate(measure), getattr(evaluation.baseline, measure)
        name = _("All labels right") if evaluation.multi_label and measure == "accuracy" else None
        return tag(
            "div.lab-score",
            tag("span.name", name or _(MEASURES[measure]), title=_(_HINTS[measure])),
            tag("b", f"{estimate.value:.1%}"),
            tag(
                "span",
                _("95% interval {range}", range=interval_text(estimate.interval)),
                title=_("What other texts of the same kind could give. More texts narrow it."),
            ),
            tag(
                "span",
                _("baseline {score}", score=f"{baseline:.1%}"),
                title=_("Always answering the commonest class"),
            ),
        )

    single, several = ["accuracy", "macro_f1"], ["micro_f1", "macro_f1", "accuracy"]
    return tag("div.lab-scores", map(tile, several if evaluation.multi_label else single))


def few_rows(targets: np.ndarray, by_f1: bool) -> Html | None:
    """A warning, if luck alone could move a score on these texts by ten points."""
    if metrics.too_few_rows(targets, by_f1=False):
        said = _(
            "Only {rows} texts: too few for these scores to mean much. Luck alone could move them "
            "by ten points.",
            rows=len(targets),
        )
    elif metrics.too_few_rows(targets, by_f1):
        said = _("The rare classes have too few texts here for macro-F1 to mean much.")
    else:
        return None
    return views.note(said, warning=True)


def slice_table(scored: Scored, groups: dict[str, list[tuple[str, str, np.ndarray]]]) -> Html:
    """Groups of (pick, name, rows) under their titles, each against the score of all texts."""
    measure = "micro_f1" if scored.multi_label else "accuracy"
    overall = getattr(scored.scores, measure)
    estimates = {
        pick: scored.estimate(measure, rows)
        for group in groups.values()
        for pick, _name, rows in group
        if len(rows)
    }
    floor = min(np.floor(10 * min(each.interval.low for each in estimates.values())) / 10, 0.9)

    def place(value: float) -> str:
        return f"{(value - floor) / (1 - floor):.1%}"

    def whiskers(estimate: Estimate) -> Html:
        low, high = estimate.interval
        colour = theme.AGAINST if high < overall else theme.FOR if low > overall else theme.NEUTRAL
        return tag(
            "span.lab-whiskers",
            tag("u", style=f"left:{place(overall)}"),
            tag("i", style=f"left:{place(low)};right:calc(100% - {place(high)})"),
            tag("b", style=f"left:{place(estimate.value)}"),
            style=f"color:{colour}",
            title=_("95% interval {range}", range=interval_text(estimate.interval)),
        )

    def row(pick: str, name: str, rows: np.ndarray) -> Html:
        estimate = estimates.get(pick)
        return picking(
            "tr",
            pick,
            tag("th", name, title=name),
            tag("td.quiet", f"{len(rows):,}"),
            tag("td", f"{estimate.value:.1%}" if estimate else "–"),
            tag("td.picture", estimate and whiskers(estimate)),
        )

    scale = tag("span.lab-ends", tag("span", f"{floor:.0%}"), tag("span", "100%"))
    parts: list[Html] = []
    for title, group in groups.items():
        titles = ["", "", ""] if parts else [_("Texts"), _(MEASURES[measure]), scale]
        parts.append(tag("thead", tag("tr", (tag("th", each) for each in [title, *titles]))))
        parts.append(tag("tbody", (row(*each) for each in group)))
    return tag("table.lab-table.picks.slices", parts)


def reliability(bands: Sequence[Band], multi_label: bool) -> theme.Figure:
    """A point's customdata is its pick."""
    observed = np.array([band.observed for band in bands])
    low, high = np.array([metrics.accuracy_interval(b.observed, b.answers) for b in bands]).T
    start = max(bands[0].number / 10 - 0.1, 0)
    hint = _("{count} answers at about {claimed}: {observed} were right")
    points = {
        "x": [band.claimed for band in bands],
        "y": observed,
        "mode": "lines+markers",
        "line": {"color": theme.DEV, "width": 1.5},
        "marker": {"size": 10},
        "cliponaxis": False,
        "error_y": {"array": high - observed, "arrayminus": observed - low, "thickness": 1},
        "customdata": [f"band-{band.number}" for band in bands],
        "hovertext": [
            hint.format(count=b.answers, claimed=f"{b.claimed:.0%}", observed=f"{b.observed:.0%}")
            for b in bands
        ],
        "hoverinfo": "text",
    }
    dotted = {"color": theme.NEUTRAL, "dash": "dot"}
    diagonal = {"x": [0, 1], "y": [0, 1], "mode": "lines", "line": dotted, "hoverinfo": "skip"}
    outcome = _("Texts that have the label") if multi_label else _("Answers that were right")
    return _square(
        [diagonal, points],
        {"title": {"text": _("The model's probability")}, "range": [start - 0.01, 1.01]},
        {"title": {"text": outcome}, "range": [min(start, low.min()) - 0.02, 1.02]},
    )


def coverage_trade(trade: Trade, percent: int) -> theme.Figure:
    """A point's customdata is its threshold in percent."""

    def points(at: Any, **style: Any) -> dict[str, Any]:
        return {
            "x": trade.coverage[at],
            "y": trade.accuracy[at],
            "customdata": [[each] for each in np.arange(100)[at].tolist()],
            "hovertemplate": "≥ %{customdata[0]}%: %{x:.0%} → %{y:.1%}<extra></extra>",
            "cliponaxis": False,
            **style,
        }

    steps = np.flatnonzero((np.diff(trade.answered, prepend=-1) != 0) & (trade.answered > 0))
    ring = {"symbol": "circle-open", "size": 15, "color": theme.DEV, "line": {"width": 2.5}}
    line = {"color": theme.DEV, "width": 2}
    return _square(
        [
            points(steps, mode="lines+markers", line=line, marker={"size": 4}),
            points([percent], mode="markers", marker=ring),
        ],
        {"title": {"text": _("Texts answered (coverage)")}, "range": [0, 1.02]},
        {"title": {"text": _("Answers that were right")}},
    )


def _square(traces: list[Any], across: dict[str, Any], up: dict[str, Any]) -> theme.Figure:
    return theme.figure(
        *traces,
        xaxis=_SHARE_AXIS | across,
        yaxis=_SHARE_AXIS | up,
        showlegend=False,
        hovermode="closest",
        margin={"t": 10, "r": 20},
        height=_CHART_HEIGHT,
    )


def chips(names: Sequence[str], numbers: Iterable[int]) -> Html:
    """Merged classes share a name, and are shown once."""
    firsts = dict.fromkeys(names.index(names[at]) for at in numbers)
    return join(views.class_chip(names, at) for at in firsts) or tag("i", _("no label"))


def model_answer(names: Sequence[str], decision: np.ndarray, chances: np.ndarray) -> Html:
    given = class_numbers(decision)
    if not given:
        return chips(names, given)
    return join(
        tag(
            "span.answer",
            chips(names, [at]),
            tag("b", views.percent(chances[at])),
        )
        for at in given
    )


def text_list(scored: Scored, rows: Sequence[int]) -> Html:
    """A click reports {"explain": row}."""

    def item(row: int) -> Html:
        return tag(
            "li.right" if scored.right[row] else "li.wrong",
            tag("p", shorten(scored.texts[row], SHOWN_CHARACTERS)),
            tag(
                "div.facts",
                tag("span.key", _("Label")),
                chips(scored.classes, class_numbers(scored.targets[row])),
                tag("span.key", "✓" if scored.right[row] else "✗", " ", _("Model")),
                model_answer(scored.classes, scored.decisions[row], scored.probabilities[row]),
                tag("span.go", _("Explain"), " →"),
            ),
            click={"explain": row},
        )

    return tag("ul.lab-texts.lab-scroll", map(item, rows))


def pager(page: int, size: int, total: int) -> Html:
    """A click reports {"page": number}, counted from 0."""

    def turn(to: int, sign: str, name: str) -> Html:
        if not 0 <= to * size < total:
            return tag("button.lab-chip", sign, disabled="", aria_label=name)
        return tag("button.lab-chip", sign, click={"page": to}, aria_label=name)

    if total <= size:
        return tag("span.lab-pager", _("Texts: {count}", count=total))
    first, last = page * size + 1, min((page + 1) * size, total)
    return tag(
        "span.lab-pager",
        _("{first}–{last} of {total}", first=first, last=last, total=f"{total:,}"),
        turn(page - 1, "‹", _("Previous page")),
        turn(page + 1, "›", _("Next page")),
    )
