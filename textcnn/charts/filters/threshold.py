"""One filter's activation histogram, and the threshold in it."""

import numpy as np

from textcnn.analysis.one_filter import FilterStudy
from textcnn.charts import theme, views
from textcnn.charts.markup import Html, plotly_text, shorten, tag
from textcnn.messages import _

_BINS, _CLASSES_APART = 30, 5


def histogram(study: FilterStudy) -> theme.Figure:
    """Each text's strongest activation, unless that is silence, by what the model says.

    A few classes are stacked. One class of many is drawn over the rest on a logarithmic scale.
    """
    model, predicted = study.survey.model, study.survey.predicted
    edges = np.histogram_bin_edges([], _BINS, study.limits)
    apart = not model.multi_label and len(model.classes) <= _CLASSES_APART
    labels = sorted(range(len(model.classes)), key=lambda label: label != study.label)
    groups = [
        (model.classes[label], theme.class_colour(label, model.classes), predicted[:, label])
        for label in (labels if apart else labels[:1])
    ]
    if not apart:
        others = theme.faded(theme.NEUTRAL, 0.45)
        groups.insert(0, (_("all others"), others, ~predicted[:, study.label]))
    bars = [
        {
            "type": "bar",
            "name": plotly_text(shorten(name, 18)),
            "x": ((edges[1:] + edges[:-1]) / 2).tolist(),
            "y": np.histogram(study.activations[members & study.heard], edges)[0].tolist(),
            "marker": {"color": colour},
            "hovertemplate": "%{y}",
        }
        for name, colour, members in groups
    ]
    shapes = []
    if study.threshold:
        at = study.threshold.activation
        place = {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1}
        shapes.append(place | {"line": {"color": theme.NEUTRAL, "dash": "dash", "width": 2}})
    return theme.figure(
        *bars,
        barmode="stack" if apart else "overlay",
        bargap=0.08,
        shapes=shapes,
        height=205,
        hovermode="x unified",
        legend={"traceorder": "normal"},
        xaxis={"title": {"text": _("Activation")}, "showgrid": False, "hoverformat": ".2f"},
        yaxis={"title": {"text": _("Texts")}} | ({} if apart else {"type": "log", "dtick": 1}),
    )


def threshold_reading(study: FilterStudy, purity: float) -> Html:
    label = shorten(study.survey.model.classes[study.label], 40)
    if study.off:
        reading = _("This filter is off, so it has no class and no threshold.")
    elif (threshold := study.threshold) is None:
        reading = _(
            "No threshold: however high it fires, under {purity} of those texts get “{label}”.",
            purity=f"{purity:.0%}",
            label=label,
        )
    else:
        reading = _(
            "From the dashed threshold ({threshold}) up, the model calls {purity} of texts "
            "“{label}” (purity). They are {coverage} of all texts (coverage).",
            threshold=f"{threshold.activation:.2f}",
            purity=f"{threshold.purity:.0%}",
            coverage=f"{threshold.coverage:.1%}",
            label=label,
        )
    return tag("div.lab-threshold", views.note(reading))
