"""All filters at once: the table and the heatmap. A click reports `{kind: value}`."""

from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from textcnn.analysis.filters import Grid, Survey, switched_off
from textcnn.charts import theme, views
from textcnn.charts.markup import Html, join, plotly_text, shorten, tag
from textcnn.messages import N_, _
from textcnn.text.tokenizer import Token

if TYPE_CHECKING:
    from textcnn.model.model import Model
    from textcnn.model.trace import Trace

# A row of the surveyed corpus -> its text as typed, and its tokens.
Quote = Callable[[int], tuple[str, Sequence[Token]]]

# fmt: off
COLUMNS = {
    "filter": (N_("Filter"), N_("Its place in the feature vector.")),
    "width": (N_("Width"), N_("How many words it sees at once.")),
    "class": (N_("Class"), N_("The class to which it has the largest output weight.")),
    "importance": (N_("Importance"), N_(
        "How much its share of a class's score varies from text to text.")),
    "firing": (N_("Fires on"), N_("The share of texts on which its activation is above zero.")),
    "match": (N_("Match"), N_("Its activation on your phrase, as a share of its highest.")),
    "marks": (N_("Note"), N_("Dead filters never fire. A near-duplicate follows another filter.")),
}
# fmt: on
_NAMES_ACROSS, _NAME_PIXELS = 7, 14
_LARGEST_FIRST = {"importance", "firing", "match", "marks"}


class Sorting(NamedTuple):
    column: str = "importance"
    reverse: bool = False


def sorted_filters(survey: Survey, sorting: Sorting, phrase: "Trace | None") -> list[int]:
    """Ties go to the more important filter."""
    keys = {
        "filter": np.arange(len(survey.ranking)),
        "width": survey.model.filter_widths,
        "class": survey.model.filter_classes,
        "importance": survey.importance,
        "firing": survey.firing_rate,
        "match": survey.liking(phrase.pooled) if phrase else survey.importance,
        "marks": 2 * survey.dead + (survey.duplicate_of >= 0),
    }[sorting.column][survey.ranking]
    return survey.ranking[np.argsort(-keys if _falls(sorting) else keys, kind="stable")].tolist()


def _falls(sorting: Sorting) -> bool:
    return (sorting.column in _LARGEST_FIRST) != sorting.reverse


def filter_class(model: "Model", feature: int) -> Html:
    """With no output weights, a filter speaks for no class."""
    if not model.layers.output[:, feature].any():
        return tag("span.quiet", "–")
    label = int(model.layers.output[:, feature].argmax())
    return views.class_chip(model.classes[label], label)


def meter(share: float, text: str) -> Html:
    fill = tag("i", style=f"width:{min(max(share, 0), 1):.0%}")
    return tag("span.lab-meter", tag("span.value", text), tag("span.track", fill))


def switch(feature: int, *, on: bool, locked: bool = False) -> Html:
    return tag(
        "button.lab-switch",
        role="switch",
        aria_checked=str(on and not locked).lower(),
        aria_label=views.filter_name(feature),
        disabled="" if locked else None,
        click={"switch": feature},
    )


def marks(survey: Survey, feature: int, *, silent: bool) -> Html | None:
    if survey.dead[feature]:
        return tag("span.lab-mark", _("dead"), title=_("It fires on no training text."))
    if silent:
        return tag("span.lab-mark", _("off"), title=_("Its output weights are all zero."))
    if (original := int(survey.duplicate_of[feature])) >= 0:
        hint = _("A near-duplicate: it rises and falls with filter {number}.", number=original)
        copy = _("like {number}", number=original)
        return tag("span.lab-mark.copy", copy, title=hint, click={"filter": original})
    return None


def phrase(text: str, tokens: Sequence[Token], window: range, context: int = 24) -> Html:
    start, end = tokens[window[0]].start, tokens[window[-1]].end
    # A Chinese character is as wide as two letters, and says more.
    wide = text[start] >= "\u2e80"
    return views.phrase_in_context(text, start, end, context=context // 3 if wide else context)


def top_phrase(survey: Survey, quote: Quote, feature: int, context: int = 24) -> Html | None:
    if not survey.ngrams[feature]:
        return None
    best = survey.ngrams[feature][0]
    return phrase(*quote(best.row), range(best.start, best.start + len(best.words)), context)


def table(
    survey: Survey,
    quote: Quote,
    sorting: Sorting,
    most: int,
    off: Collection[int],
    searched: "Trace | None" = None,
) -> Html:
    """With a `searched` phrase, each filter's match with it stands in for its firing rate."""
    model, silent = survey.model, switched_off(survey.model)
    features = sorted_filters(survey, sorting, searched)
    liking = survey.liking(searched.pooled) if searched else None
    largest = survey.importance.max() or 1

    def heading(column: str) -> Html:
        title, hint = COLUMNS[column]
        order = "descending" if _falls(sorting) else "ascending"
        button = tag("button", _(title), title=_(hint), click={"sort": column})
        return tag(f"th.{column}", button, aria_sort=order if column == sorting.column else None)

    def row(feature: int) -> Html:
        importance, firing = survey.importance[feature], survey.firing_rate[feature]
        return tag(
            "tr.off" if feature in off or silent[feature] else "tr",
            tag("th", feature),
            tag("td.width", model.filter_widths[feature]),
            tag("td.class", filter_class(model, feature)),
            tag("td.importance", meter(importance / largest, f"{importance:.3f}")),
            tag("td.firing", f"{firing:.0%}" if not 0 < firing < 0.01 else "<1%")
            if liking is None
            else tag("td.match", meter(liking[feature], f"{liking[feature]:.0%}")),
            tag("td.phrase", top_phrase(survey, quote, feature)),
            tag("td.marks", marks(survey, feature, silent=silent[feature])),
            tag("td.on", switch(feature, on=feature not in off, locked=silent[feature])),
            click={"filter": feature},
        )

    head = tag(
        "tr",
        map(heading, ["filter", "width", "class", "importance", "match" if searched else "firing"]),
        tag("th.phrase", _("Top phrase in the training texts")),
        heading("marks"),
        tag("th.on", _("On")),
    )
    more = None
    if len(features) > most:
        label = _("Show more ({count} left)", count=len(features) - most)
        more = tag("button.lab-chip", label, click={"more": most})
    body = tag("tbody", map(row, features[:most]))
    return tag("div.lab-filter-table", tag("table.lab-table", tag("thead", head), body), more)


def summary(survey: Survey) -> Html:
    counts = _(
        "{filters} filters: {dead} dead, {copies} near-duplicates.",
        filters=len(survey.dead),
        dead=survey.dead.sum(),
        copies=(survey.duplicate_of >= 0).sum(),
    )
    advice = _(
        "Each one looks for a kind of phrase. Click a row to look inside, a heading to sort."
    )
    return views.note(join(tag("b", counts), " ", advice, " ", sample_note(survey)))


def sample_note(survey: Survey) -> str:
    if len(survey.rows) == len(survey.corpus):
        return ""
    return _(
        "Statistics are from {some} of the {all} training texts, drawn at random.",
        some=f"{len(survey.rows):,}",
        all=f"{len(survey.corpus):,}",
    )


def heatmap(survey: Survey, grid: Grid, texts: Sequence[str], *, relative: bool) -> theme.Figure:
    """A text's row is its place in `grid.rows`, and a filter's column that in `grid.features`."""
    values, classes = grid.activations, survey.model.classes
    if relative:
        low, high = values.min(0), values.max(0)
        values = (values - low) / np.maximum(high - low, 1e-6)
    # As categories, each text travels once instead of once per cell. The number keeps copies apart.
    names = [f"{at + 1}. {plotly_text(shorten(text, 70))}" for at, text in enumerate(texts)]
    cells = {
        "type": "heatmap",
        "z": values.astype(np.float32),
        "x": [views.filter_name(feature) for feature in grid.features.tolist()],
        "y": names,
        "zmin": 0,
        # A few very strong cells would leave all the others pale.
        "zmax": 1 if relative else float(np.quantile(values, 0.99)) or None,
        "colorscale": theme.SEQUENTIAL,
        "hovertemplate": "<b>%{x}</b>: %{z:.2f}<br>%{y}<extra></extra>",
    }
    across = _groups(survey.model.filter_classes[grid.features], classes, "x")
    down = _groups(grid.text_classes, classes, "y")
    groups = len(across.axis["tickvals"])
    return theme.figure(
        cells,
        xaxis=across.axis
        | {
            "side": "top",
            "tickangle": -90 if groups > _NAMES_ACROSS else 0,
            "title": {"text": _("Filters, by their class")},
        },
        yaxis=down.axis | {"autorange": "reversed", "title": {"text": _("Texts, by their label")}},
        shapes=across.shapes + down.shapes,
        height=max(470, _NAME_PIXELS * len(classes) + 170),
        # With a column or two for each class, the names need more room than a screen has.
        width=_NAME_PIXELS * len(grid.features) + 200
        if 3 * groups > len(grid.features) > 60
        else None,
        margin={"t": 30, "b": 8},
    )


class _Groups(NamedTuple):
    axis: dict[str, Any]
    shapes: list[dict[str, Any]]


def _groups(labels: np.ndarray, classes: Sequence[str], along: str) -> _Groups:
    """A name, a coloured strip and a dividing line for each run of one class."""
    other = "y" if along == "x" else "x"
    middles, names, shapes, first = [], [], [], 0
    for label, members in groupby(labels.tolist()):
        end = first + len(list(members))
        middles.append((first + end - 1) / 2)
        names.append(plotly_text(shorten(classes[label], 26)))
        strip = {f"{along}0": first - 0.5, f"{along}1": end - 0.5, f"{other}ref": "paper"}
        strip |= {f"{other}sizemode": "pixel", f"{other}anchor": int(along == "x")}
        strip |= {f"{other}0": 2, f"{other}1": 7} if along == "x" else {"x0": -7, "x1": -2}
        shapes.append(strip | {"fillcolor": theme.class_colour(label), "line": {"width": 0}})
        if first:
            line = {f"{along}0": first - 0.5, f"{along}1": first - 0.5, f"{other}ref": "paper"}
            style = {"color": theme.faded(theme.NEUTRAL, 0.5), "width": 1}
            shapes.append(line | {"type": "line", f"{other}0": 0, f"{other}1": 1, "line": style})
        first = end
    axis = {"type": "category", "tickvals": middles, "ticktext": names, "ticks": ""}
    return _Groups(axis | {"ticklabelstandoff": 10}, shapes)
