"""Many filters' activations on many texts."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from textcnn.analysis.filters import Grid, Survey
from textcnn.charts import theme, views
from textcnn.charts.markup import plotly_text, shorten
from textcnn.messages import _

_NAMES_ACROSS, _NAME_PIXELS = 7, 14


def heatmap(survey: Survey, grid: Grid, texts: Sequence[str], *, relative: bool) -> theme.Figure:
    """A text's row is its place in `grid.rows`, and a filter's column that in `grid.features`."""
    values, classes = grid.activations, survey.model.classes
    if relative:
        low, high = values.min(0), values.max(0)
        values = (values - low) / np.maximum(high - low, 1e-6)
    # A few very strong cells would leave all the others pale.
    least, most = (0, 1) if relative else np.quantile(values, [0.01, 0.99]).tolist()
    # As categories, each text travels once instead of once per cell. The number keeps copies apart.
    names = [f"{at + 1}. {plotly_text(shorten(text, 70))}" for at, text in enumerate(texts)]
    cells = {
        "type": "heatmap",
        "z": values.astype(np.float32),
        "x": [views.filter_name(feature) for feature in grid.features.tolist()],
        "y": names,
        "zmin": least,
        "zmax": most if most > least else None,
        "colorscale": theme.SEQUENTIAL,
        "hovertemplate": "<b>%{x}</b>: %{z:.2f}<br>%{y}<extra></extra>",
    }
    across = _groups(survey.model.filter_classes[grid.features], classes, "x")
    down = _groups(grid.text_classes, classes, "y")
    groups = len(across.axis["tickvals"])
    return theme.figure(
        cells,
        xaxis=across.axis
        | {
            "side": "top",
            "tickangle": -90 if groups > _NAMES_ACROSS else 0,
            "title": {"text": _("Filters, by their class")},
        },
        yaxis=down.axis | {"autorange": "reversed", "title": {"text": _("Texts, by their label")}},
        shapes=across.shapes + down.shapes,
        height=max(470, _NAME_PIXELS * len(classes) + 170),
        # With a column or two for each class, the names need more room than a screen has.
        width=_NAME_PIXELS * len(grid.features) + 200
        if 3 * groups > len(grid.features) > 60
        else None,
        margin={"t": 30, "b": 8},
    )


class _Groups(NamedTuple):
    axis: dict[str, Any]
    shapes: list[dict[str, Any]]


def _groups(labels: np.ndarray, classes: Sequence[str], along: str) -> _Groups:
    """A name, a coloured strip and a dividing line for each run of one class."""
    other = "y" if along == "x" else "x"
    middles, names, shapes, first = [], [], [], 0
    for label, members in groupby(labels.tolist()):
        end = first + len(list(members))
        middles.append((first + end - 1) / 2)
        names.append(plotly_text(shorten(classes[label], 26)))
        strip = {f"{along}0": first - 0.5, f"{along}1": end - 0.5, f"{other}ref": "paper"}
        strip |= {f"{other}sizemode": "pixel", f"{other}anchor": int(along == "x")}
        strip |= {f"{other}0": 2, f"{other}1": 7} if along == "x" else {"x0": -7, "x1": -2}
        shapes.append(
            strip | {"fillcolor": theme.class_colour(label, classes), "line": {"width": 0}}
        )
        if first:
            line = {f"{along}0": first - 0.5, f"{along}1": first - 0.5, f"{other}ref": "paper"}
            style = {"color": theme.faded(theme.NEUTRAL, 0.5), "width": 1}
            shapes.append(line | {"type": "line", f"{other}0": 0, f"{other}1": 1, "line": style})
        first = end
    axis = {"type": "category", "tickvals": middles, "ticktext": names, "ticks": ""}
    return _Groups(axis | {"ticklabelstandoff": 10}, shapes)
