"""The tab on calibration, and on leaving doubtful texts as unsure."""

import streamlit as st

from textcnn.analysis import reliability
from textcnn.charts import views
from textcnn.charts.evaluate import scores as charts
from textcnn.charts.markup import join, tag
from textcnn.classifier import Classifier
from textcnn.messages import _
from textcnn.runs.run import Run
from textcnn.ui import state
from textcnn.ui.components import show, show_html
from textcnn.ui.evaluate.source import Judged, judged_texts
from textcnn.ui.evaluate.texts import Listing, Place, show_texts
from textcnn.ui.home import current_workspace
from textcnn.workspace.corrections.fixing import set_unsure_percent, unsure_percent


def show_probabilities(classifier: Classifier) -> None:
    if (judged := judged_texts(classifier)) is None:
        return
    scored, run = judged.evaluation, classifier.run
    place = Place("probabilities", scored.identity)
    left, right = st.columns(2, gap="small", border=True)
    with left, st.container(gap="xxsmall"):
        _calibration(judged, place)
    with right, st.container(gap="xxsmall"):
        percent = _trade(judged, run)

    def listing(kind: str, numbers: list[int]) -> Listing | None:
        if kind == "band" and numbers:
            inside = reliability.band_numbers(scored) == numbers[0]
            span = f"{10 * numbers[0]}–{10 * numbers[0] + 10}%"
            title = _("Answers with a probability of {range}", range=span)
            return title, inside.any(1) if scored.multi_label else inside
        if percent:
            return _("Left as unsure"), reliability.is_unsure(scored.confidence, percent / 100)
        return None

    show_texts(scored, place, listing)


def unsure_slider(run: Run) -> int:
    """The run's threshold in percent. It is stored with the run."""
    key = state.sync_widget(
        f"evaluate.unsure.{run.id}", unsure_percent(current_workspace().notes(run))
    )
    return st.slider(
        _("Say “unsure” below this probability (0 is off)"),
        0,
        99,
        format="%d%%",
        key=key,
        on_change=lambda: set_unsure_percent(current_workspace().notes(run), st.session_state[key]),
    )


def _calibration(judged: Judged, place: Place) -> None:
    scored, title = judged.evaluation, _("Does 80% mean 80%?")
    bands = reliability.calibration(scored)
    how = _("On the dotted line, a probability comes true as often as it says. Click a point.")
    show_html(join(tag("h2.lab-heading", title), views.note(how)))
    figure = charts.reliability(bands, scored.multi_label)
    show(figure, key="reliability", on_click=place.choose, alt=title)
    gap = f"{100 * reliability.calibration_error(bands):.1f}"
    if judged.source == "dev":
        origin = _(
            "The probabilities were calibrated on these dev texts (temperature scaling), so they "
            "look a little better here than on new texts."
        )
    else:
        origin = _(
            "The probabilities were calibrated on the dev texts (temperature scaling), not on "
            "these."
        )
    error = tag(
        "p", tag("b", _("On average they are {gap} points off.", gap=gap)), style="margin:0"
    )
    show_html(join(error, views.note(origin)))


def _trade(judged: Judged, run: Run) -> int:
    scored, title = judged.evaluation, _("Answer fewer texts, and be right more often")
    trade, percent = reliability.trade(scored), unsure_percent(current_workspace().notes(run))
    answered = int(trade.answered[percent])
    if answered:
        outcome = _(
            "It answers {coverage} of the texts, gets {accuracy} of those right, and leaves "
            "{unsure} as unsure.",
            coverage=f"{trade.coverage[percent]:.0%}",
            accuracy=f"{trade.accuracy[percent]:.1%}",
            unsure=f"{len(scored) - answered:,}",
        )
    else:
        outcome = _("No text is that certain, so all are left as unsure.")
    show_html(join(tag("h2.lab-heading", title), views.note(outcome)))
    show(
        charts.coverage_trade(trade, percent),
        key="trade",
        on_click=lambda point: set_unsure_percent(current_workspace().notes(run), int(point[0])),
        alt=title,
    )
    unsure_slider(run)
    if scored.multi_label:
        show_html(views.note(_("Here the probability is that of all a text's labels being right.")))
    return percent
