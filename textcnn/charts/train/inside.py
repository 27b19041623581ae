"""Training from inside: histograms and norms over the epochs, and a filter's phrases."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from textcnn.charts import theme, views
from textcnn.charts.markup import Html, plotly_text, tag
from textcnn.messages import N_, _
from textcnn.runs.recording import Followed, Layer, Phrase, Recording, Spread
from textcnn.runs.records import CurvePoint
from textcnn.text.characters import is_han

_MOST_RIDGES = 10
_RIDGE_HEIGHT = 1.5  # in rows
_TWO_PANELS = {"least_width": 480}
_NAMES = {
    "vectors": N_("Word vectors"),
    "bias": N_("Filter biases"),
    "output": N_("Output weights"),
    "output_bias": N_("Output biases"),
}


def layer_name(layer: Layer) -> str:
    if layer.width:
        return _("Filters of width {width}", width=layer.width)
    return _(_NAMES.get(layer.name, layer.name))


def epoch_name(epoch: float) -> str:
    return _("epoch {epoch}", epoch=f"{epoch:g}") if epoch else _("before training")


def histograms(recording: Recording, layer: Layer) -> theme.Figure:
    """One ridge per moment, the earliest at the top: weights on the left, gradients right."""
    count = len(recording.epochs)
    moments = np.linspace(0, count - 1, min(count, _MOST_RIDGES)).round().astype(int).tolist()
    traces = []
    for row, moment in enumerate(moments):
        name = epoch_name(recording.epochs[moment])
        traces.append(_ridge(layer.weights[moment], -row, name, "x", theme.DEV))
        if moment and layer.gradients:
            traces.append(_ridge(layer.gradients[moment - 1], -row, name, "x2", theme.AGAINST))
    frozen = {"text": _("Frozen: no gradients"), "x": 0.88, "y": 0.5, "xref": "paper"}
    return theme.figure(
        *traces,
        xaxis={"domain": [0, 0.47], "title": {"text": _("Values of the weights")}, "nticks": 5},
        xaxis2={
            "domain": [0.53, 1],
            "title": {"text": _("Gradients that are not zero")},
            "exponentformat": "e",
            "nticks": 5,
        },
        yaxis={
            "title": {"text": _("Epoch")},
            "tickvals": [-row for row in range(len(moments))],
            "ticktext": [f"{recording.epochs[moment]:g}" for moment in moments],
            "zeroline": False,
        },
        annotations=[] if layer.gradients else [frozen | {"yref": "paper", "showarrow": False}],
        showlegend=False,
        margin={"t": 8},
        height=260,
        meta=_TWO_PANELS,
    )


def _ridge(spread: Spread, base: int, name: str, axis: str, colour: str) -> dict[str, Any]:
    # Weights that are all zero are one spike.
    counts = np.array(spread.counts if any(spread.counts) else [1], float)
    edges = np.linspace(-spread.reach, spread.reach, len(counts) + 1)
    return {
        "x": np.r_[edges[0], (edges[:-1] + edges[1:]) / 2, edges[-1]].astype(np.float32),
        "y": (base + np.r_[0, counts / np.abs(counts).max(), 0] * _RIDGE_HEIGHT).astype(np.float32),
        "xaxis": axis,
        "mode": "lines",
        "fill": "toself",
        "fillcolor": theme.faded(colour, 0.22),
        "line": {"color": colour, "width": 1.2},
        "name": name,
        "hoverinfo": "name",
    }


def courses(recording: Recording, chosen: Layer, points: Sequence[CurvePoint]) -> theme.Figure:
    """Norms, zero gradients and the learning rate. The other layers are faint lines."""
    epochs, traces = recording.epochs, []

    def line(x: Any, y: Any, panel: str, name: str, shown: str, colour: str) -> dict[str, Any]:
        faint = colour == theme.NEUTRAL
        return {
            "x": np.array(x, np.float32),
            "y": np.array(y, np.float32),
            "xaxis": f"x{panel}",
            "yaxis": f"y{panel}",
            "mode": "lines" if faint or panel == "4" else "lines+markers",
            "line": {
                "color": theme.faded(colour, 0.45 if faint else 1),
                "width": 1 if faint else 2,
            },
            "marker": {"size": 5},
            "name": plotly_text(name),
            "hovertemplate": f"%{{fullData.name}}: %{{y:{shown}}}<extra></extra>",
        }

    for layer in sorted(recording.layers, key=lambda layer: layer is chosen):
        name, later = layer_name(layer), epochs[1 : len(layer.gradients) + 1]
        slope = theme.AGAINST if layer is chosen else theme.NEUTRAL
        traces += [
            line(later, [each.norm for each in layer.gradients], "2", name, ".3g", slope),
            line(later, [each.zeros for each in layer.gradients], "3", name, ".1%", slope),
        ]
    norms = [each.norm for each in chosen.weights]
    traces.append(line(epochs, norms, "", layer_name(chosen), ".4g", theme.DEV))
    when, rates = [each.epoch for each in points], [each.learning_rate for each in points]
    traces.append(line(when, rates, "4", _("Learning rate"), ".3g", theme.DEV))

    panels: dict[str, tuple[str, dict[str, Any]]] = {
        "": (_("Norm of the weights"), {}),
        "2": (_("Norm of the gradient"), {"type": "log", "dtick": 1, "exponentformat": "e"}),
        "3": (_("Share of zero gradients"), {"range": [-0.05, 1.08], "tickformat": ".0%"}),
        "4": (_("Learning rate"), {"rangemode": "tozero", "exponentformat": "e"}),
    }
    layout: dict[str, Any] = {"annotations": []}
    for at, (panel, (title, axis)) in enumerate(panels.items()):
        left, top = (0, 0.56)[at % 2], (1, 0.39)[at // 2]
        across = {"domain": [left, left + 0.44], "anchor": f"y{panel}"}
        label = {"title": {"text": _("Epoch") if at > 1 else ""}}
        layout[f"xaxis{panel}"] = across | label | {"range": [0, 1.03 * epochs[-1]]}
        layout[f"yaxis{panel}"] = {"domain": [top - 0.39, top], "anchor": f"x{panel}"} | axis
        layout["annotations"].append(panel_title(title, left, top))
    return theme.figure(*traces, **layout, showlegend=False, height=360, meta=_TWO_PANELS)


def panel_title(text: str, left: float, top: float = 1) -> dict[str, Any]:
    """An annotation that names one panel of a figure."""
    place = {"x": left, "y": top, "xref": "paper", "yref": "paper"}
    anchors = {"xanchor": "left", "yanchor": "bottom", "showarrow": False}
    return {"text": f"<b>{plotly_text(text)}</b>"} | place | anchors


def phrase_text(words: Sequence[str]) -> str:
    """Tokens as they are written: with spaces, except between Chinese ones."""
    text = ""
    for word in filter(None, words):
        text += word if not text or is_han(text[-1]) or is_han(word[0]) else f" {word}"
    return text


def filter_chips(filters: Sequence[Followed], chosen: int) -> Html:
    """A click reports the position in `filters`."""
    return tag(
        "div.lab-row",
        (
            tag(
                "button.lab-chip.selected" if at == chosen else "button.lab-chip",
                views.filter_name(each.feature),
                click={"follow": at},
            )
            for at, each in enumerate(filters)
        ),
    )


def phrases(
    recording: Recording, followed: Followed, moment: int, kept: int, classes: Sequence[str]
) -> Html:
    """The top phrases at one moment, beside the `kept` epoch's if it was recorded, else the last's.

    A filter can change sides as it learns, so each has the class of its own moment.
    """
    moments = {math.ceil(epoch): at for at, epoch in enumerate(recording.epochs)}
    final = moments.get(kept, len(recording.epochs) - 1)
    # Older recordings know only the kept model's class.
    labels = dict(enumerate(followed.labels)) or {moments.get(kept, -1): followed.label}
    largest = max((each.activation for found in followed.phrases for each in found), default=0)
    lasting = {each.words for each in followed.phrases[final]}

    def row(phrase: Phrase) -> Html:
        text, share = phrase_text(phrase.words), max(phrase.activation, 0) / max(largest, 1e-9)
        return tag(
            "div.lab-bar.lasting" if phrase.words in lasting else "div.lab-bar",
            tag("span.name", text, title=text),
            tag("span.track", tag("i", style=f"width:{share:.1%}")),
            tag("span.value", views.signed(phrase.activation)),
        )

    def column(at: int, title: str) -> Html:
        bars = tag("div.lab-bars", map(row, followed.phrases[at]), style="--rows:8")
        side = None
        if (label := labels.get(at, -1)) >= 0:
            side = [_("speaks for"), views.class_chip(classes, label)]
        when = views.note(epoch_name(recording.epochs[at]))
        return views.panel(title, tag("div.side", side), bars, aside=when)

    title = _("The model that was kept") if kept in moments else _("At the end")
    return tag("div.lab-emerging", column(moment, _("Then")), column(final, title))
