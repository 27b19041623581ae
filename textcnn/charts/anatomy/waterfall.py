"""How a logit adds up: from the output bias, through each filter's share."""

from itertools import accumulate

from textcnn.analysis.anatomy import bank_of, logit_sum, typed_words
from textcnn.charts import theme
from textcnn.charts.anatomy.maps import LEAST_WIDTH, window_phrase
from textcnn.charts.markup import plotly_text, shorten
from textcnn.charts.views import filter_name, signed
from textcnn.messages import _
from textcnn.model.trace import Trace

_ROW_PIXELS, _FRAME_PIXELS = 25, 70


def waterfall(trace: Trace, target: int, most: int | None = None) -> theme.Figure:
    """Filters past the `most` largest share two bars. A bar's `customdata` is [filter] or []."""
    parts, words = logit_sum(trace, target, most), typed_words(trace)
    classes = trace.model.classes
    names, steps = [_("Output bias")], [parts.bias]
    for feature, share in zip(parts.features, parts.shares, strict=True):
        name = filter_name(feature)
        if trace.pooled[feature] and trace.model.pooling == "max":  # else no one phrase gave it
            phrase = window_phrase(words, bank_of(trace, feature), int(trace.winners[feature]))
            name = f"“{shorten(phrase, 32)}” · {name}"
        names.append(name)
        steps.append(share)
    if pros := [share for share in parts.rest if share > 0]:
        names.append(_("Other filters for it: {count}", count=len(pros)))
        steps.append(sum(pros))
    if cons := [share for share in parts.rest if share < 0]:
        names.append(_("Other filters against it: {count}", count=len(cons)))
        steps.append(sum(cons))

    ends = list(accumulate(steps))
    rows = list(range(len(steps) + 1))
    names.append(_("The logit of “{label}”", label=shorten(classes[target], 24)))
    colours = [theme.FOR if step > 0 else theme.AGAINST for step in steps[1:]]
    digits = 0 if all(step.is_integer() for step in steps) else 3
    low, high = min(0, *ends), max(0, *ends)
    room = (high - low) or 10
    bars = {
        "type": "bar", "orientation": "h", "y": rows,
        "x": [*steps, ends[-1]], "base": [0, *ends[:-1], 0],
        "marker": {"color": [theme.NEUTRAL, *colours, theme.class_colour(target, classes)]},
        "text": [signed(step, digits) if step else "0" for step in (*steps, ends[-1])],
        "textposition": "outside", "cliponaxis": False, "constraintext": "none",
        "customdata": [[], *([number] for number in parts.features)]
        + [[]] * (len(steps) - len(parts.features)),
        "hovertext": [_("Sum so far: {sum}", sum=signed(end, 4)) for end in (*ends, ends[-1])],
        "hoverinfo": "text",
    }  # fmt: skip
    joints = {
        "type": "scatter", "mode": "lines", "hoverinfo": "skip",
        "x": [x for end in ends for x in (end, end, None)],
        "y": [y for row in rows[:-1] for y in (row - 0.4, row + 1.4, None)],
        "line": {"color": theme.NEUTRAL, "width": 1},
    }  # fmt: skip
    return theme.figure(
        bars, joints,
        height=_ROW_PIXELS * len(rows) + _FRAME_PIXELS,
        showlegend=False,
        meta={"least_width": LEAST_WIDTH},
        margin={"r": 45},  # for a number; on the left, the range keeps them off the names
        xaxis={"range": [low - 0.3 * room, high + 0.1 * room], "zerolinewidth": 2},
        yaxis={
            "range": [len(rows) - 0.5, -0.5], "showgrid": False, "zeroline": False,
            "tickvals": rows, "ticktext": [plotly_text(name) for name in names],
        },
    )  # fmt: skip
