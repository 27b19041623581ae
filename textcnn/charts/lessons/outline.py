"""What every lesson shows: its menu, its data and its scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from textcnn.charts import theme, views
from textcnn.charts.markup import Html, plotly_text, shorten, tag
from textcnn.data.dataset import Dataset, Split
from textcnn.messages import _
from textcnn.workspace.lessons.experiment import Result
from textcnn.workspace.lessons.files import Lesson
from textcnn.workspace.lessons.measures import MEASURES

_EXAMPLES = 6


def menu(titles: Mapping[str, str], current: str) -> Html:
    """A click reports the lesson's id."""
    return tag(
        "nav.lab-row.lab-lesson-menu",
        (
            tag(
                "button.lab-chip.selected" if key == current else "button.lab-chip",
                tag("b", number),
                tag("span", title),
                title=title,
                click=key,
                aria_current="true" if key == current else None,
            )
            for number, (key, title) in enumerate(titles.items(), 1)
        ),
    )


def introduction(lesson: Lesson) -> Html:
    idea = tag("div.idea", (tag("p", paragraph) for paragraph in lesson.idea))
    return tag("div.lab-lesson", tag("h2", lesson.question), idea)


def preview(lesson: Lesson, dataset: Dataset) -> Html:
    """Some training texts, to look at before guessing."""
    training = dataset.rows(Split.TRAIN)

    def example(row: int) -> Html:
        labels = [
            views.class_chip(dataset.classes, dataset.classes.index(n)) for n in dataset.labels(row)
        ]
        return tag("tr", tag("td", labels), tag("td.text", shorten(dataset.texts[row], 110)))

    counts = _(
        "{train:,} to train on, {dev:,} to score",
        train=len(training),
        dev=len(dataset.rows(Split.DEV)),
    )
    if dataset.unlabelled:
        counts += " · " + _("{count:,} with no label", count=len(dataset.unlabelled))
    texts = tag("table.lab-table", map(example, training[:_EXAMPLES].tolist()))
    panel = views.panel(
        _("The texts"), texts, views.note(lesson.data.about), aside=views.note(counts)
    )
    return tag("div.lab-lesson-preview", panel)


def value_text(value: float, measure: str) -> str:
    return f"{value:.1%}" if MEASURES[measure].is_share else f"{value:.2f}"


def scores(result: Result) -> theme.Figure:
    """A bar for each variant and measure, and a dot for each seed."""
    lesson = result.lesson
    titles = lesson.titles
    rows = [(variant, measure) for measure in lesson.measures for variant in titles]
    values = np.array([result.values(*row) for row in rows])  # [row, seed]
    means, places = values.mean(1), np.arange(len(rows))
    shares = all(MEASURES[measure].is_share for measure in lesson.measures)
    one_measure = len(lesson.measures) == 1

    def name(variant: str, measure: str) -> str:
        parts = [titles[variant]] if len(titles) > 1 else []
        parts += [] if one_measure and parts else [_(MEASURES[measure].label)]
        return plotly_text(" · ".join(parts))

    bars = {
        "type": "bar",
        "orientation": "h",
        "x": means.tolist(),
        "y": places.tolist(),
        "width": 0.6,
        "marker": {"color": theme.faded(theme.DEV, 0.45), "cornerradius": 4},
        "hoverinfo": "skip",
    }
    dots = {
        "x": values.ravel().tolist(),
        "y": places.repeat(values.shape[1]).tolist(),
        "mode": "markers",
        "marker": {"color": theme.DEV, "size": 8},
        "hovertemplate": f"%{{x:{'.1%' if shares else '.3f'}}}<extra></extra>",
    }
    figures = [
        {
            "text": f"<b>{value_text(mean, measure)}</b>",
            "x": farthest,
            "y": place,
            "xanchor": "left",
            "xshift": 8,
            "showarrow": False,
        }
        for place, (mean, farthest, (_variant, measure)) in enumerate(
            zip(means.tolist(), values.max(1).tolist(), rows, strict=True)
        )
    ]
    across: dict[str, Any] = {"range": [0, 1.04 * (1 if shares else values.max())]}
    if shares:
        across |= {"tickformat": ".0%", "tickvals": [0, 0.25, 0.5, 0.75, 1]}
    if one_measure:
        across["title"] = {"text": _(MEASURES[lesson.measures[0]].label)}
    return theme.figure(
        bars,
        dots,
        xaxis=across,
        yaxis={
            "tickvals": places.tolist(),
            "ticktext": [name(*row) for row in rows],
            "autorange": "reversed",
            "showgrid": False,
            "zeroline": False,
        },
        annotations=figures,
        showlegend=False,
        margin={"t": 8, "r": 72},  # for the figure after a full bar
        height=max(260, 60 + 32 * len(rows)),
    )
