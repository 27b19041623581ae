"""How runs went: curves, scores and the list of runs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from textcnn.charts import theme, views
from textcnn.charts.markup import Html, join, tag
from textcnn.messages import N_, _
from textcnn.metrics import Scores
from textcnn.runs.records import CurvePoint, Epoch, State, Status

STATE_NAMES = {
    State.QUEUED: N_("Waiting"),
    State.RUNNING: N_("Training"),
    State.FINISHED: N_("Finished"),
    State.STOPPED: N_("Stopped"),
    State.FAILED: N_("Failed"),
    State.INTERRUPTED: N_("Interrupted"),
    State.DAMAGED: N_("Damaged"),
}
ROWS_IN_SIGHT = 7


def duration(seconds: float) -> str:
    if seconds < 90:
        return _("{count} s", count=math.ceil(seconds))
    if seconds < 90 * 60:
        return _("{count} min", count=round(seconds / 60))
    return _("{count} h", count=f"{seconds / 3600:.1f}")


def curves(points: Sequence[CurvePoint], epochs: Sequence[Epoch], with_f1: bool) -> theme.Figure:
    """Loss on the left and accuracy on the right, with the kept epoch marked in both."""

    def line(events: Sequence[Any], field: str, panel: str, name: str, **style: Any) -> Any:
        return {
            "x": np.array([event.epoch for event in events], np.float32),
            "y": np.array([getattr(event, field) for event in events], np.float32),
            "xaxis": f"x{panel}",
            "yaxis": f"y{panel}",
            "name": name,
            "legendgroup": name,
            "showlegend": panel == "2",
            "hovertemplate": "%{y:.1%}" if panel else "%{y:.3f}",
            **style,
        }

    train = {"mode": "lines", "line": {"color": theme.TRAIN, "width": 1.5}}
    dev = {"mode": "lines+markers", "line": {"color": theme.DEV, "width": 2.5}}
    ring = {"symbol": "circle-open", "size": 15, "color": theme.DEV, "line": {"width": 2}}
    kept = [epoch for epoch in epochs if epoch.best][-1:]
    traces = []
    for panel, measure in ("", "loss"), ("2", "accuracy"):
        marked = "dev_macro_f1" if panel and with_f1 else f"dev_{measure}"
        traces += [
            line(points, measure, panel, _("training texts"), **train),
            line(epochs, f"dev_{measure}", panel, _("dev texts"), **dev),
            line(kept, marked, panel, _("epoch kept"), mode="markers", marker=ring),
        ]
    if with_f1:
        dotted = {"color": theme.DEV, "dash": "dot"}
        traces.append(line(epochs, "dev_macro_f1", "2", _("dev macro-F1"), line=dotted))

    across = {"title": {"text": _("Epoch")}, "rangemode": "tozero", "hoverformat": ".1f"}
    return theme.figure(
        *traces,
        xaxis={**across, "domain": [0, 0.43]},
        xaxis2={**across, "domain": [0.57, 1], "anchor": "y2"},
        yaxis={"title": {"text": _("Loss")}, "rangemode": "tozero"},
        yaxis2={"title": {"text": _("Accuracy")}, "anchor": "x2", "tickformat": ".0%"},
        hovermode="x",
        height=270,
    )


def score_table(status: Status) -> Html:
    """Each score beside that of always answering with the commonest class."""

    needed = f"{status.filters_needed:g}" if status.filters_needed else None

    def row(name: str, scores: Scores | None, majority: Scores | None) -> Html | None:
        if scores is None or majority is None:
            return None
        pairs = (scores.accuracy, majority.accuracy), (scores.macro_f1, majority.macro_f1)
        return tag(
            "tr",
            tag("th", name),
            (
                [tag("td.score", f"{own:.1%}"), tag("td.quiet", f"{base:.1%}")]
                for own, base in pairs
            ),
            tag("td.score", needed if scores is status.dev else None) if needed else None,
        )

    baseline = tag("th", _("Majority baseline"), title=_("Always answering the commonest class"))
    table = tag(
        "table.lab-table.scores",
        tag(
            "thead",
            tag(
                "tr",
                tag("td"),
                tag("th", _("Accuracy")),
                baseline,
                tag("th", _("Macro-F1")),
                baseline,
                tag("th", _("Filters needed")) if needed else None,
            ),
        ),
        tag(
            "tbody",
            row(_("Dev"), status.dev, status.dev_majority),
            row(_("Test"), status.test, status.test_majority),
        ),
    )
    return tag("div.lab-run-scores", table)


def state_badge(state: State) -> Html:
    return tag(f"span.lab-state.{state}", _(STATE_NAMES[state]))


def run_table(runs: Sequence[tuple[str, str, Status]], current: str | None) -> Html:
    """Rows of (id, name, status). A click reports the id."""

    def row(run_id: str, name: str, status: Status) -> Html:
        dev = (status.dev.accuracy, status.dev.macro_f1) if status.dev else (None, None)
        return tag(
            "tr.selected" if run_id == current else "tr",
            tag("th", name, title=name),
            tag("td", state_badge(status.state)),
            (tag("td", "–" if score is None else f"{score:.1%}") for score in dev),
            click=run_id,
        )

    titles = _("Name"), _("State"), _("Dev accuracy"), _("Dev macro-F1")
    head = tag("thead", tag("tr", (tag("th", title) for title in titles)))
    body = tag("tbody", (row(*run) for run in runs))
    table = tag("table.lab-table", head, body)
    if len(runs) <= ROWS_IN_SIGHT:
        return tag("div.lab-runs", table)
    more = views.note(_("{count} runs. Scroll the list for the older ones.", count=len(runs)))
    return join(tag("div.lab-runs.long", table, tabindex=0), more)
