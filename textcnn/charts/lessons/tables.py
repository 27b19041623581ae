"""The HTML pictures of the bundled lessons. Their styles are in assets/styles/lessons.css."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from textcnn import metrics
from textcnn.analysis import notes
from textcnn.analysis.ngrams import Ngram
from textcnn.analysis.probes import Backward, window_starts
from textcnn.charts import theme, views
from textcnn.charts.filters.overview import switch
from textcnn.charts.markup import Html, join, tag
from textcnn.charts.train.inside import phrase_text
from textcnn.messages import _
from textcnn.model.model import Model
from textcnn.model.trace import Trace
from textcnn.runs.recording import load_recording
from textcnn.workspace.lessons.experiment import Result

_CONTEXT = 2
_MOST_WINDOWS_DRAWN = 12


def table(headings: Iterable[object], rows: Iterable[Iterable[object]], style: str = "") -> Html:
    def row(cells: Iterable[object]) -> Html:
        return tag("tr", (tag("td" if at else "th", cell) for at, cell in enumerate(cells)))

    head = tag("thead", tag("tr", (tag("th", heading) for heading in headings)))
    return tag(
        "div.lesson-scroll", tag(f"table.lab-table{style}", head, tag("tbody", map(row, rows)))
    )


def guessing_games(words: Sequence[str], centre: int) -> Html:
    """What CBOW and skip-gram are given and must guess. A click reports a word's position."""
    around = [at for at in range(len(words)) if 0 < abs(at - centre) <= _CONTEXT]

    def chip(at: int, clickable: bool = False) -> Html:
        role = ".centre" if at == centre else ".context" if at in around else ""
        return tag(f"span.token{role}", words[at], click=at if clickable else None)

    def game(name: str, given: list[int], wanted: list[int]) -> Html:
        arrow = tag("span.arrow", _("guess"), " →")
        sides = tag("div", map(chip, given)), arrow, tag("div", map(chip, wanted))
        return views.panel(name, tag("div.game", sides))

    games = game("CBOW", around, [centre]), game("Skip-gram", [centre], around)
    sentence = tag("div.lab-row", (chip(at, True) for at in range(len(words))))
    return tag("div.lab-games", sentence, tag("div.both", games))


def calculator(length: int, width: int, padding: int, stride: int) -> Html:
    """(W − F + 2P) / S + 1, with a row for each stop of the filter."""
    starts, room = window_starts(length, width, padding, stride), length - width + 2 * padding
    if not starts:
        advice = _("The filter is wider than the padded text, so no window fits. Add padding.")
        return views.note(advice, warning=True)
    cells = range(length + 2 * padding)
    real = range(padding, padding + length)

    def row(number: int, start: int) -> Html:
        covered = range(start, start + width)
        marks = (tag("i.on" if cell in covered else "i") for cell in cells)
        return join(tag("span", number), marks)

    rows = [row(number, start) for number, start in enumerate(starts, 1)]
    if len(rows) > _MOST_WINDOWS_DRAWN:
        rows[_MOST_WINDOWS_DRAWN - 2 : -1] = [join(tag("span", "⋮"), (tag("u") for _c in cells))]
    tokens = (tag("b", cell - padding + 1) if cell in real else tag("b.pad", "0") for cell in cells)
    quotient = f"({length} − {width} + 2 × {padding}) / {stride}"
    formula = f"⌊{quotient}⌋ + 1 = " if room % stride else f"{quotient} + 1 = "
    left_over = _("The stride does not divide evenly, so the end is never seen: round down.")
    return tag(
        "div.lab-calculator",
        tag("p.formula", "(W − F + 2P) / S + 1 → ", formula, tag("output", len(starts))),
        tag("div.stops", tag("span"), tokens, rows, style=f"--cells:{len(cells)}"),
        views.note(left_over) if room % stride else None,
    )


def feature_grid(trace: Trace, back: Backward | None, chosen: int) -> Html:
    """The first bank's feature maps, or their gradients. A click reports a filter's number."""
    bank, words = trace.banks[0], [token.word for token in trace.tokens]
    values = bank.maps if back is None else back.map_gradients[0]
    colour = theme.activation_colour if back is None else theme.score_colour
    largest = float(np.abs(values).max())

    def heading(window: int) -> Html:
        places = range(window - bank.margin, window - bank.margin + bank.width)
        return tag("th", (tag("div", words[at] if 0 <= at < len(words) else "·") for at in places))

    def cell(value: float, won: bool) -> Html:
        text = _cell_text(value, signed=back is not None)
        style = f"background:{colour(value, largest)}"
        return tag("td" + ".won" * bool(won) + ".zero" * (value == 0), text, style=style)

    def row(feature: int) -> Html:
        cells = (
            cell(v, at == trace.winners[feature]) for at, v in enumerate(values[feature].tolist())
        )
        name = tag("th", views.filter_name(feature))
        return tag("tr.selected" if feature == chosen else "tr", name, cells, click=feature)

    head = tag("thead", tag("tr", tag("th"), map(heading, range(values.shape[1]))))
    return tag(
        "div.lesson-scroll", tag("table.lab-maps", head, tag("tbody", map(row, bank.features)))
    )


def _cell_text(value: float, *, signed: bool) -> str:
    """Only a true zero reads as one, since that is what the lesson asks the class to find."""
    if abs(value) < 0.005:
        return "0" if value == 0 else "<0.01" if value > 0 else ">−0.01"
    return views.signed(value) if signed else f"{value:.2f}"


def gradient_path(trace: Trace, back: Backward, label: int, feature: int) -> Html:
    """One gradient's way from the loss to a filter's winning window."""
    classes, weights = trace.model.classes, trace.model.layers.output[:, feature].tolist()
    chance = views.percent(float(metrics.probabilities(trace.logits, False)[label]))
    errors = back.logit_gradients.tolist()
    products = " + ".join(
        f"({views.signed(error)} × {views.signed(weight)})"
        for error, weight in zip(errors, weights, strict=True)
    )
    gradients = back.map_gradients[0][feature]
    window = phrase_text([trace.tokens[at].word for at in trace.window(feature)])
    if trace.pooled[feature] > 0:
        fate = _("It all goes to “{words}”. The other windows get 0.", words=window)
    else:
        fate = _("“{words}” won, but ReLU is shut, so even it gets 0.", words=window)

    def step(title: str, value: object, how: object) -> Html:
        return tag("div.step", tag("h3", title), tag("output", value), views.note(how))

    sureness = _("It gives “{label}” {chance}.", label=classes[label], chance=chance)
    return tag(
        "div.lab-path",
        step(_("Loss"), f"{back.loss:.2f}", sureness),
        step(_("Logits"), ", ".join(map(views.signed, errors)), _("Probability minus truth.")),
        step(views.filter_name(feature), views.signed(back.pooled_gradients[feature]), products),
        step(_("Winning window"), _cell_text(gradients[trace.winners[feature]], signed=True), fate),
    )


def brakes(result: Result) -> Html:
    """How each variant ended: the mean over the seeds."""

    def row(key: str) -> list[str]:
        subjects = result.subjects[key]
        layers = [
            layer
            for subject in subjects
            if (recording := load_recording(subject.run))
            for layer in recording.layers
        ]
        norms = [layer.weights[-1].norm for layer in layers if layer.name == "output"]
        return [
            result.lesson.variants[key].title,
            f"{result.values(key, 'train_accuracy').mean():.1%}",
            f"{result.values(key, 'last_accuracy').mean():.1%}",
            f"{result.values(key, 'last_loss').mean():.2f}",
            f"{np.mean(norms):.2f}" if norms else "–",
            f"{subjects[0].events[0][-1].learning_rate:.2g}",
        ]

    headings = (
        _("At the last epoch"), _("Training accuracy"), _("Dev accuracy"), _("Dev loss"),
        _("Norm of the output weights"), _("Learning rate"),
    )  # fmt: skip
    return table(headings, map(row, result.lesson.variants))


def answer(trace: Trace) -> Html:
    model, note = trace.model, notes.note_number(trace)
    if note:  # with no threshold for "unsure", each note means that there is no answer
        return tag("span.lab-note", notes.note_text(note))
    chances = metrics.probabilities(trace.logits, model.multi_label).tolist()
    decision = metrics.decide(trace.logits, model.thresholds)
    return join(
        [views.class_chip(model.classes, label), " ", views.percent(chances[label]), " "]
        for label in (np.flatnonzero(decision).tolist() if model.multi_label else [int(decision)])
    )


def answers(traces: Mapping[str, Sequence[Trace]]) -> Html:
    """Each variant's answer to each sentence."""
    sentences = [each.text for each in next(iter(traces.values()))]
    rows = ([name, *map(answer, own)] for name, own in traces.items())
    return table(["", *sentences], rows, ".lesson-answers")


def suspects(
    model: Model,
    ngrams: Sequence[Sequence[Ngram]],
    rises: np.ndarray,
    marker: Collection[str],
    off: Collection[int],
) -> Html:
    """Each filter with its switch and top phrases, in which the marker stands out."""

    def phrase(ngram: Ngram) -> Html:
        marked = any(word in marker for word in ngram.words)
        return tag("span.token.marker" if marked else "span.token", phrase_text(ngram.words))

    rows = (
        [
            join(switch(feature, on=feature not in off), " ", views.filter_name(feature)),
            views.class_chip(model.classes, label),
            join(map(phrase, ngrams[feature])),
            views.signed(rises[feature], 1),
        ]
        for feature, label in enumerate(model.filter_classes.tolist())
    )
    rise = tag(
        "span",
        _("Rise"),
        title=_("What adding the marker does to its activation, in standard deviations"),
    )
    headings = "", _("Speaks for"), _("Top phrases"), rise
    return table(headings, rows, ".lesson-suspects")
