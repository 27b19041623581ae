"""One bank's feature maps in full, and the table of layers."""

from collections.abc import Sequence

import numpy as np

from textcnn.analysis.anatomy import Parameters, activation_name, typed_words, window_words
from textcnn.charts import theme
from textcnn.charts.anatomy.texts import POOLING_TEXTS
from textcnn.charts.markup import Html, plotly_text, shorten, tag
from textcnn.messages import _
from textcnn.model.trace import Bank, Trace

PADDING_MARK = "∅"
LEAST_WIDTH = 540  # pixels, of a chart with phrases beside it
_ROW_PIXELS, _POOLED_PIXELS, _FRAME_PIXELS = 22, 110, 40
_MOST_NUMBERED = 12
_DOT = {"size": 6, "color": "white", "line": {"width": 1, "color": "black"}}
_SIGNED = [*theme.DIVERGING[:2], [0.5, theme.faded(theme.ACTIVATION, 0)], [1, theme.ACTIVATION]]


def window_phrase(words: Sequence[str], bank: Bank, window: int) -> str:
    return " ".join(word or PADDING_MARK for word in window_words(words, bank, window))


def bank_heatmap(trace: Trace, bank: Bank) -> theme.Figure:
    """A row per window and a column per filter, under the bar of what pooling keeps."""
    words, features = typed_words(trace), list(bank.features)
    windows = list(range(bank.maps.shape[1]))
    phrases = [plotly_text(shorten(window_phrase(words, bank, at), 36)) for at in windows]
    pooled, winners = trace.pooled[features], trace.winners[features]
    pooling, firing = trace.model.pooling, np.flatnonzero(pooled)
    texts = POOLING_TEXTS[pooling]
    most = max(float(np.abs(each.maps).max()) for each in trace.banks) or 1
    signed = bool((bank.maps < 0).any())
    name = _("Filter {number}", number="%{x:d}")
    numbered = len(features) <= _MOST_NUMBERED

    maps = {
        "type": "heatmap", "x": features, "y": windows, "z": bank.maps.T,
        "zmin": -most if signed else 0, "zmax": most,
        "colorscale": _SIGNED if signed else theme.SEQUENTIAL,
        "xgap": int(len(features) <= 150), "ygap": 1, "showscale": False,
        "hovertemplate": name + "<br>%{y}<br>%{z:.3f}<extra></extra>",
    }  # fmt: skip
    marks = {
        "type": "scatter", "mode": "markers", "hoverinfo": "skip",
        "name": _("winning window") if pooling == "max" else _("strongest window"),
        # Clear of the number in the middle of the cell.
        "x": firing + features[0] - (0.35 if numbered else 0), "y": winners[firing],
        "marker": _DOT,
    }  # fmt: skip
    bars = {
        "type": "bar", "name": _(texts["pooled"]), "x": features, "y": pooled, "yaxis": "y2",
        "marker": {"color": theme.ACTIVATION},
        "hovertemplate": name + "<br>%{y:.3f}<extra></extra>",
    }  # fmt: skip
    compared = bars | {
        "type": "scatter", "mode": "markers", "name": _(texts["compared"]),
        "y": bank.maps[range(len(features)), winners] if pooling == "mean" else bank.maps.mean(1),
        "marker": {"color": theme.NEUTRAL, "symbol": "diamond", "size": 9 if numbered else 5},
    }  # fmt: skip
    height = _ROW_PIXELS * len(windows) + _POOLED_PIXELS
    return theme.figure(
        maps, marks, bars, compared, *([_numbers(bank)] if numbered else []),
        height=height + _FRAME_PIXELS,
        meta={"least_width": LEAST_WIDTH},
        xaxis={
            "range": [features[0] - 0.5, features[-1] + 0.5], "tickformat": "d",
            "tickprefix": "#", "anchor": "y2", **({"dtick": 1} if numbered else {}),
        },
        yaxis={
            "domain": [0, 1 - _POOLED_PIXELS / height], "range": [len(windows) - 0.5, -0.5],
            "tickvals": windows, "ticktext": phrases,
        },
        yaxis2={"domain": [1 - (_POOLED_PIXELS - 30) / height, 1], "nticks": 3},
    )  # fmt: skip


def _numbers(bank: Bank) -> dict[str, object]:
    # A heatmap's own text ignores the theme, and vanishes on a dark page.
    filters, windows = np.indices(bank.maps.shape).reshape(2, -1)
    return {
        "type": "scatter", "mode": "text", "hoverinfo": "skip", "showlegend": False,
        "x": filters + bank.features.start, "y": windows,
        "text": [f"{round(value, 2):g}" for value in bank.maps.ravel().tolist()],
    }  # fmt: skip


def layer_table(trace: Trace, parameters: Parameters) -> Html:
    tokens, channels, dim = trace.vectors.shape
    features, classes = len(trace.pooled), len(trace.logits)
    activation = activation_name(trace.model)
    twice = "2 × " if channels == 2 else ""
    table = f"{twice}{len(trace.model.lexicon.words):,} × {dim}"
    rows = [(_("Word matrix"), f"{twice}{tokens} × {dim}", table, parameters.vectors)]
    for bank, count in zip(trace.banks, parameters.banks, strict=True):
        filters, windows = bank.maps.shape
        name = _(
            "Filters of width {width}, then {activation}", width=bank.width, activation=activation
        )
        rows.append(
            (name, f"{windows} × {filters}", f"{filters} × ({bank.width} × {dim} + 1)", count)
        )
    rows.append((_(POOLING_TEXTS[trace.model.pooling]["pool"]), str(features), "", 0))
    rows.append(
        (_("Output layer"), str(classes), f"{classes} × ({features} + 1)", parameters.output)
    )
    frozen = (
        _("{count} of them frozen", count=f"{parameters.frozen:,}") if parameters.frozen else ""
    )
    rows.append((_("All layers"), "", frozen, parameters.total))
    headings = _("Layer"), _("Shape of its result"), _("Its weights and biases"), _("Parameters")
    return _table(headings, [(*cells, f"{count:,}") for *cells, count in rows], ".counted")


def word_table(columns: Sequence[str], groups: Sequence[tuple[list[int], list[str]]]) -> Html:
    """The whole vocabulary of the tiny model."""
    rows = [(*vector, " ".join(words)) for vector, words in groups]
    return _table([*columns, _("Words with this vector")], rows)


def _table(headings: Sequence[str], rows: Sequence[Sequence[object]], style: str = "") -> Html:
    return tag(
        f"table.lab-anatomy-table{style}",
        tag("tr", (tag("th", heading) for heading in headings)),
        (tag("tr", (tag("td", cell) for cell in row)) for row in rows),
    )
