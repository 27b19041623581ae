"""The Plotly pictures of the bundled lessons."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from textcnn.analysis.probes import Masks
from textcnn.analysis.words import WordMap
from textcnn.charts import theme
from textcnn.charts.lessons.outline import value_text
from textcnn.charts.markup import plotly_text
from textcnn.charts.train.inside import panel_title, phrase_text
from textcnn.messages import _
from textcnn.model.trace import Trace
from textcnn.workspace.lessons.experiment import Result

_GAP = 0.03
_MOST_COLUMNS = 32


def group_maps(result: Result) -> theme.Figure:
    """Each variant's vectors of the grouped words, flattened, from the first seed."""
    variants = result.lesson.variants
    traces, layout = [], {}
    titles, share = [], 1 / len(variants)
    for at, (key, variant) in enumerate(variants.items()):
        subject, panel = result.subjects[key][0], str(at + 1) if at else ""
        every = [word for words in subject.groups.values() for word in words]
        flat = WordMap(subject.space, every)
        for number, (group, words) in enumerate(subject.groups.items()):
            points = flat.place(subject.space, words)
            traces.append(
                {
                    "x": points[:, 0].tolist(),
                    "y": points[:, 1].tolist(),
                    "xaxis": f"x{panel}",
                    "yaxis": f"y{panel}",
                    "mode": "markers",
                    "marker": {"color": theme.faded(theme.class_colour(number), 0.7), "size": 10},
                    "text": list(map(plotly_text, words)),
                    "hovertemplate": "%{text}<extra></extra>",
                    "name": plotly_text(group),
                    "legendgroup": group,
                    "showlegend": at == 0,
                }
            )
        frame = {"showticklabels": False, "showgrid": False, "zeroline": False}
        frame |= {"showline": True, "mirror": True}
        domain = [at * share, (at + 1) * share - _GAP]
        layout[f"xaxis{panel}"] = {**frame, "domain": domain, "anchor": f"y{panel}"}
        layout[f"yaxis{panel}"] = {**frame, "anchor": f"x{panel}"}
        together = value_text(float(result.values(key, "groups").mean()), "groups")
        title = panel_title(variant.title, domain[0])
        titles.append(title | {"text": f"{title['text']}<br>{together}", "align": "left"})
    legend = {"y": -0.02, "yanchor": "top"}
    return theme.figure(
        *traces, **layout, annotations=titles, legend=legend, margin={"t": 48}, height=280
    )


def word_matrix(trace: Trace) -> theme.Figure:
    ids = trace.model.lexicon.rows([token.word for token in trace.tokens]).tolist()
    names = [
        plotly_text(f"{token.word} → {row or '?'}")
        for token, row in zip(trace.tokens, ids, strict=True)
    ]
    matrix = {
        "type": "heatmap",
        "z": np.ascontiguousarray(trace.vectors[:, 0, :_MOST_COLUMNS]),
        "colorscale": theme.DIVERGING,
        "zmid": 0,
        "xgap": 2,
        "ygap": 2,
        "hovertemplate": "%{z:.3f}<extra></extra>",
    }
    return theme.figure(
        matrix,
        xaxis={"title": {"text": _("The numbers of each word's vector")}},
        yaxis={"tickvals": list(range(len(ids))), "ticktext": names, "autorange": "reversed"},
        margin={"t": 8},
        height=70 + 26 * len(ids),
    )


def sliding(traces: Sequence[Trace], feature: int) -> theme.Figure:
    """One filter's feature map for each of several orders of the same words."""
    bank = next(at for at, each in enumerate(traces[0].banks) if feature in each.features)
    own = [each.banks[bank] for each in traces]
    maps = np.stack([each.maps[each.features.index(feature)] for each in own])
    names = [plotly_text(phrase_text([token.word for token in each.tokens])) for each in traces]
    cells = {
        "type": "heatmap",
        "z": maps.tolist(),
        "x0": 1,
        "colorscale": theme.SEQUENTIAL,
        "zmin": 0,
        "xgap": 2,
        "ygap": 2,
        "texttemplate": "%{z:.1f}",
        "showscale": False,
        "hoverinfo": "skip",
    }
    return theme.figure(
        cells,
        xaxis={"title": {"text": _("Window")}, "dtick": 1},
        yaxis={"tickvals": list(range(len(names))), "ticktext": names, "autorange": "reversed"},
        margin={"t": 8},
        height=70 + 28 * len(names),
    )


def loss_curves(result: Result) -> theme.Figure:
    """The training loss on the left and the dev loss on the right, on one scale."""
    traces = []
    for at, (key, variant) in enumerate(result.lesson.variants.items()):
        line = {
            "color": theme.class_colour(at - 1) if at else theme.NEUTRAL,
            "width": 2 if at else 4,
        }
        traces += [
            {
                "x": result.curves(key, "epoch").tolist(),
                "y": result.curves(key, field).tolist(),
                "xaxis": axis,
                "mode": "lines",
                "line": line,
                "name": plotly_text(variant.title),
                "legendgroup": key,
                "showlegend": axis == "x",
                "hovertemplate": "%{y:.3f}",
            }
            for field, axis in (("train_loss", "x"), ("dev_loss", "x2"))
        ]
    across = {"title": {"text": _("Epoch")}}
    return theme.figure(
        *traces,
        xaxis={**across, "domain": [0, 0.48]},
        xaxis2={**across, "domain": [0.52, 1]},
        yaxis={"title": {"text": _("Loss")}, "rangemode": "tozero"},
        annotations=[panel_title(_("training texts"), 0), panel_title(_("dev texts"), 0.52)],
        legend={"y": 1.12},
        margin={"t": 76},
        hovermode="x",
        height=330,
    )


def dropout(trace: Trace, masks: Masks, number: int, label: int) -> theme.Figure:
    """The features with and without one mask, and the logits that many masks give."""

    def bars(values: np.ndarray, name: str, colour: str) -> dict[str, Any]:
        shown = {"marker": {"color": colour}, "hovertemplate": "%{y:.2f}"}
        return {"type": "bar", "y": values.tolist(), "name": name} | shown

    hidden = np.flatnonzero(~masks.kept[number]).tolist()
    crosses = {
        "x": hidden,
        "y": [0] * len(hidden),
        "mode": "markers",
        "marker": {"symbol": "x", "color": theme.AGAINST, "size": 7},
        "name": _("hidden"),
        "hoverinfo": "skip",
    }
    spread = {
        "type": "histogram",
        "x": masks.logits.astype(np.float32),
        "nbinsx": 30,
        "xaxis": "x2",
        "yaxis": "y2",
        "marker": {"color": theme.faded(theme.DEV, 0.5)},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    logit = float(trace.logits[label])
    rule = {
        "type": "line",
        "x0": logit,
        "x1": logit,
        "y0": 0,
        "y1": 1,
        "xref": "x2",
        "yref": "paper",
    }
    title = _("Logit of “{label}” under many masks", label=trace.model.classes[label])
    scaled = _("in training: kept, × {scale:.3g}", scale=masks.scale)
    return theme.figure(
        bars(trace.pooled, _("at test time: all, × 1"), theme.NEUTRAL),
        bars(trace.pooled * masks.kept[number] * masks.scale, scaled, theme.DEV),
        crosses,
        spread,
        xaxis={"domain": [0, 0.62], "title": {"text": _("Pooled feature of each filter")}},
        xaxis2={"domain": [0.68, 1], "anchor": "y2", "title": {"text": plotly_text(title)}},
        yaxis2={"anchor": "x2", "visible": False},
        shapes=[rule | {"line": {"color": theme.NEUTRAL, "width": 3}}],
        height=250,
    )
