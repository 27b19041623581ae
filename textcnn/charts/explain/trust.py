"""The deletion test's curves, and the table of the methods' scores that is their legend."""

from collections.abc import Sequence

import numpy as np

from textcnn.analysis.attributions import METHODS
from textcnn.analysis.faithfulness import PERCENTS, RANDOM, Summary
from textcnn.charts import theme, views
from textcnn.charts.explain import methods as explain
from textcnn.charts.markup import Html, plotly_text, tag
from textcnn.messages import _

# Several methods often delete the same words, so their lines differ in width and marker too.
_STYLES = {
    "exact": (theme.faded(theme.DEV, 0.45), 8, "circle", "●"),
    "integrated-gradients": (theme.DEV, 2, "circle", "●"),
    "saliency": ("#B8960F", 2, "square", "■"),
    "input-x-gradient": ("#3AA7C4", 2, "diamond", "◆"),
    "occlusion": ("#CC5A9B", 2, "triangle-up", "▲"),
    "shapley-sampling": ("#12A085", 2, "triangle-down", "▼"),
    RANDOM: (theme.NEUTRAL, 2, "circle-open", "○"),
}


def _title(method: str) -> str:
    return _("Random deletion") if method == RANDOM else _(METHODS[method].title)


def curves(
    summaries: Sequence[Summary], probability: str, counts: np.ndarray | None = None
) -> theme.Figure:
    """Along `counts` of deleted words for one text, else along the share of each text's words."""
    across = PERCENTS / 100 if counts is None else counts

    def line(summary: Summary) -> dict[str, object]:
        colour, width, symbol, _glyph = _STYLES[summary.method]
        dash = "dash" if summary.method == RANDOM else "solid"
        return {
            "name": _title(summary.method),
            "x": across.tolist(),
            "y": summary.curve.tolist(),
            "mode": "lines" if summary.method == "exact" else "lines+markers",
            "line": {"color": colour, "width": width, "dash": dash},
            "marker": {"symbol": symbol, "size": 8},
        }

    ticks = {"tickformat": ".0%"} if counts is None else {"tickvals": np.unique(counts).tolist()}
    return theme.figure(
        *map(line, summaries),
        height=380,
        showlegend=False,
        hovermode="x unified",
        title={"text": plotly_text(probability)},
        xaxis={"title": {"text": _("Words deleted")}, "zeroline": False, **ticks},
        yaxis={"range": [-0.03, 1.03], "tickformat": ".0%", "hoverformat": ".1%"},
    )


def score_table(summaries: Sequence[Summary], notes: Sequence[str], done: float | None) -> Html:
    """`done` is the progress while there is more to come."""

    def row(summary: Summary) -> Html:
        colour, _width, _symbol, glyph = _STYLES[summary.method]
        margin = summary.margin and tag("span.quiet", f" ± {100 * summary.margin:.1f}")
        return tag(
            "tr",
            tag("th", tag("span.glyph", glyph, style=f"color:{colour}"), _title(summary.method)),
            tag("td", tag("b", views.signed(100 * summary.deletion_score, 1)), margin or None),
            tag("td", explain.error_text(summary.convergence_error)),
            tag("td", explain.distance_text(summary.distance)),
            data_method=summary.method,
        )

    head = tag(
        "tr", tag("th", _("Method")), tag("th", _("Deletion score")), explain.measure_titles()
    )
    table = tag("table.lab-table.lab-trust", tag("thead", head), tag("tbody", map(row, summaries)))
    meaning = _(
        "The deletion score is the mean fall of the probability, in percentage points, as up to "
        "half of the words go. Higher is better; for the other two, lower is."
    )
    return tag(
        "div.lab-explain",
        tag("div.lab-sideways", table),
        None if done is None else explain.working(_("Testing the methods…"), done),
        map(views.note, [meaning, *notes]),
    )
