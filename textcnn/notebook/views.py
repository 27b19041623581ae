"""Each kind of result as HTML. It runs no script, so a saved notebook shows it as it was."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import singledispatch

from textcnn.analysis import summary
from textcnn.analysis.attributions import METHODS
from textcnn.analysis.one_filter import DEFAULT_PURITY, best_words
from textcnn.analysis.predictions import ROWS_SHOWN, Prediction, Predictions
from textcnn.charts import theme, views
from textcnn.charts.anatomy.maps import bank_heatmap
from textcnn.charts.filters import one_filter, overview
from textcnn.charts.markup import Html, join, shorten, tag
from textcnn.charts.playground import answer as playground
from textcnn.charts.standalone import styled
from textcnn.charts.still import still
from textcnn.charts.train.runs import curves, score_table
from textcnn.classifier import Classifier, Explanation
from textcnn.display import Displayable
from textcnn.messages import Message, _
from textcnn.model.trace import Trace
from textcnn.notebook.filters import Filter, Filters
from textcnn.runs.records import CurvePoint, Epoch
from textcnn.runs.run import Run

_FILTERS_SHOWN, _LONGEST_TEXT = 15, 300
_FILTER_STYLES = "styles/filters.css"


@dataclass(repr=False)
class Training(Displayable):
    remarks: Sequence[Message]
    events: list[CurvePoint | Epoch] = field(default_factory=list)
    run: Run | None = None  # once it has ended

    def __repr__(self) -> str:
        epochs = [summary.epoch_line(each) for each in self.events if isinstance(each, Epoch)]
        return "\n".join([*map(str, self.remarks), *epochs[-1:]])


@singledispatch
def html_of(result: object) -> Html:
    raise NotImplementedError(type(result))


@html_of.register
def _training(training: Training) -> Html:
    remarks = tag("div", map(views.note, training.remarks))
    if training.run:
        return _result(remarks, _run(training.run))
    points = [each for each in training.events if isinstance(each, CurvePoint)]
    epochs = [each for each in training.events if isinstance(each, Epoch)]
    return _result(remarks, views.panel(_("Training"), _curves(points, epochs, with_f1=False)))


@html_of.register
def _classifier(classifier: Classifier) -> Html:
    return _result(_run(classifier.run))


def _run(run: Run) -> Html:
    status, (points, epochs) = run.status, run.events()
    return views.panel(
        f"TextCNN · {run.info.name}",
        views.note(" ".join(map(str, summary.facts(run, with_filters_needed=False)))),
        score_table(status) if status.dev else None,
        (views.note(caution, warning=True) for caution in summary.cautions(run)),
        _curves(points, epochs, with_f1=status.headline == "macro_f1") if epochs else None,
    )


def _curves(points: Sequence[CurvePoint], epochs: Sequence[Epoch], *, with_f1: bool) -> Html:
    return still(curves(points, epochs, with_f1), _("Loss and accuracy, epoch by epoch"))


@html_of.register
def _prediction(prediction: Prediction) -> Html:
    text, _labels, chances = prediction
    return _result(
        views.panel(
            shorten(text, _LONGEST_TEXT),
            views.probability_bars(list(chances), list(chances.values())) if chances else None,
            _caution(prediction.note),
            aside=_said(prediction),
        )
    )


@html_of.register
def _predictions(predictions: Predictions) -> Html:
    def row(each: Prediction) -> Html:
        text = shorten(each.text, _LONGEST_TEXT)
        said = tag("td.label", _said(each)), tag("td.label", _caution(each.note))
        return tag("tr", tag("td.text", text, title=text), said)

    head = tag("tr", (tag("th.label", title) for title in (_("Text"), _("The model says"), "")))
    body = tag("tbody", map(row, predictions[:ROWS_SHOWN]))
    rest = _rest(len(predictions) - ROWS_SHOWN)
    return _result(tag("table.lab-table", tag("thead", head), body), rest)


def _said(prediction: Prediction) -> Html:
    chances, classes = prediction.probabilities, list(prediction.probabilities)
    said = (
        [views.class_chip(classes, classes.index(label)), views.percent(chances[label])]
        for label in prediction.labels
    )
    return tag("span.lab-said", said)


@html_of.register
def _explanation(found: Explanation) -> Html:
    method = METHODS[found.method]
    words = views.coloured_words(
        found.text,
        found.spans,
        found.scores,
        known=found.known,
        largest=max([playground.PALE_BELOW, *map(abs, found.scores)]) if method.signed else None,
        numbers=True,
        colour=theme.score_colour if method.signed else theme.activation_colour,
    )
    logits = _(
        "The logit of “{label}” is {end}; with the zero vector for every word it is {start}.",
        label=found.label,
        end=views.signed(found.logit),
        start=views.signed(found.baseline_logit),
    )
    return _result(
        views.panel(
            _(method.title),
            words,
            views.note(f"{_(method.summary)} {logits}"),
            _caution(found.note),
            aside=views.score_legend(found.label) if method.signed else None,
        )
    )


@html_of.register
def _trace(trace: Trace) -> Html:
    reading = _("Feature maps: a row for each window, and a column for each filter.")
    maps = [
        views.panel(
            _("Filters of width {width}", width=bank.width),
            still(bank_heatmap(trace, bank), reading),
            aside=views.note(reading),
        )
        for bank in trace.banks
    ]
    answer = playground.answer(trace, clicks=()) if trace.tokens else None
    return _result(answer, maps, sheet="styles/playground.css")


@html_of.register
def _filters(filters: Filters) -> Html:
    source = filters.source
    table = overview.table(source, _FILTERS_SHOWN, ())
    remarks = overview.sample_note(source.survey), overview.pooling_note(source.survey.model)
    return _result(
        table,
        _rest(len(filters) - _FILTERS_SHOWN),
        map(views.note, filter(None, remarks)),
        sheet=_FILTER_STYLES,
    )


@html_of.register
def _filter(one: Filter) -> Html:
    survey, quote, number = one.source.survey, one.source.quote, one.number
    model, study = survey.model, one.source.study(number, DEFAULT_PURITY)
    return _result(
        views.panel(views.filter_name(number), one_filter.facts(model, number, survey)),
        one_filter.top_ngrams(study, quote),
        one_filter.slot_words(model, number, best_words(model, number), survey.peaks[number]),
        None if survey.dead[number] else one_filter.negatives(study, quote),
        sheet=_FILTER_STYLES,
    )


def _caution(note: str | None) -> Html:
    return views.note(note, warning=True) if note else join()


def _rest(count: int) -> Html | None:
    more = _("{count} more; to_frame() gives them all.", count=f"{count:,}")
    return views.note(more) if count > 0 else None


def _result(*parts: object, sheet: str = "") -> Html:
    return styled(tag("div.lab-result", parts), *filter(None, [sheet, "notebook.css"]))
