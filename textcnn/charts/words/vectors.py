"""Word vectors as tables, dials and a map. A click reports `{"word": word}`."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from textcnn.analysis.words import Move, Neighbour
from textcnn.charts import theme, views
from textcnn.charts.filters.concordance import number
from textcnn.charts.filters.overview import meter
from textcnn.charts.markup import Html, join, plotly_text, shorten, tag
from textcnn.messages import _

MAP_HEIGHT = 500
# The room that a map's labels are fitted into, and that one takes, in pixels.
_MAP_ROOM, _LABEL_HEIGHT, _LETTER_WIDTH = (880, MAP_HEIGHT - 70), 17, 7.5
_MOST_IN_LEGEND = 8


class Leaning(NamedTuple):
    """The class that a word speaks for when it stands alone."""

    label: int
    classes: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.classes[self.label]

    @property
    def colour(self) -> str:
        return theme.class_colour(self.label, self.classes)


# A word that hardly moves any logit is left out.
Leanings = Mapping[str, Leaning]


def word_chips(words: Sequence[str], current: str = "") -> Html:
    return join(
        tag(
            "button.lab-chip.selected" if word == current else "button.lab-chip",
            shorten(word, 24),
            click={"word": word},
        )
        for word in words
    )


def neighbours(
    title: str, found: Sequence[Neighbour], leanings: Leanings, changed: Collection[str] = ()
) -> Html:
    """`changed` are the words that the other moment's list lacks."""
    rows = (
        tag(
            "tr.changed" if word in changed else "tr",
            _word_cell(word, leanings),
            tag("td", meter(similarity, number(similarity))),
            click={"word": word},
        )
        for word, similarity in found
    )
    table = tag("table.lab-table.lab-neighbours", tag("tbody", rows))
    empty = views.note(_("Its vector is zero, so it has no direction and no neighbours."))
    return views.panel(title, table if found else empty)


def dot_legend(classes: Sequence[str]) -> Html:
    named = classes if len(classes) <= _MOST_IN_LEGEND else ()
    chips = (views.class_chip(classes, label) for label in range(len(named)))
    reading = _(
        "A dot is the class that the word, alone, now speaks for. Click a word to follow it."
    )
    return tag("div.lab-note.lab-row", tag("span", reading), chips)


def degrees(cosine: float) -> float:
    return math.degrees(math.acos(min(max(cosine, -1), 1)))


def dials(first: str, second: str, cosines: Mapping[str, float]) -> Html:
    """For each moment, the angle between the two words' vectors."""

    def dial(moment: str, cosine: float) -> Html:
        angle = degrees(cosine)
        picture = tag("div.dial", tag("i"), tag("i"), style=f"--angle:{angle:.1f}deg")
        value = tag("div", tag("small", moment), tag("b", number(cosine)))
        return tag("div.lab-angle", picture, value, tag("span", f"{angle:.0f}°"))

    reading = _(
        "The cosine of the angle between “{first}” and “{second}”: 1 is alike, 0 unrelated, "
        "−1 opposite.",
        first=shorten(first, 24),
        second=shorten(second, 24),
    )
    return join((dial(*each) for each in cosines.items()), views.note(reading))


def moves(
    moved: Sequence[Move], nearest: Sequence[Sequence[Sequence[Neighbour]]], leanings: Leanings
) -> Html:
    """`nearest` has, for each word, its neighbours before and after training."""

    def row(move: Move, lists: Sequence[Sequence[Neighbour]]) -> Html:
        leaning = leanings.get(move.word)
        near = (" · ".join(each.word for each in found) for found in lists)
        return tag(
            "tr",
            tag("th", shorten(move.word, 20), title=move.word),
            tag("td.class", views.chip(leaning.name, leaning.colour) if leaning else "–"),
            tag("td", meter(move.distance / moved[0].distance, f"{move.distance:.2f}")),
            (tag("td.near", words, title=words) for words in near),
            click={"word": move.word},
        )

    titles = (
        _("Word"),
        _("Speaks for"),
        _("Distance moved"),
        _("Nearest before"),
        _("Nearest after"),
    )
    head = tag("thead", tag("tr", (tag("th", title) for title in titles)))
    body = tag("tbody", map(row, moved, nearest))
    return tag("div.lab-filter-table", tag("table.lab-table.lab-moves", head, body))


def word_map(
    words: Sequence[str], points: np.ndarray, leanings: Leanings, chosen: Sequence[str]
) -> theme.Figure:
    """Earlier words are labelled first. `chosen` is a word and its neighbours, or empty."""
    short = [shorten(word, 24) for word in words]
    labelled, names = _with_room(short, points), list(map(plotly_text, short))
    groups: dict[Leaning | None, list[int]] = {}
    for at, word in enumerate(words):
        groups.setdefault(leanings.get(word), []).append(at)

    def dots(leaning: Leaning | None, members: list[int]) -> dict[str, object]:
        name = plotly_text(shorten(leaning.name, 20)) if leaning else _("no leaning")
        near = [words[at] in chosen for at in members]
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": points[members, 0].tolist(),
            "y": points[members, 1].tolist(),
            "hovertext": [names[at] for at in members],
            "hoverinfo": "text+name",
            "customdata": [words[at] for at in members],
            "marker": {
                "color": leaning.colour if leaning else theme.NEUTRAL,
                "size": [10 if each else 6 for each in near],
                "opacity": [0.9 if labelled[at] else 0.35 for at in members],
                "line": {"width": 0},
            },
        }

    # A trace of their own: Plotly never draws a label on a point that once had none.
    labels = {
        "type": "scatter",
        "mode": "markers+text",
        "marker": {"size": 7, "opacity": 0},  # lifts the label clear of its dot
        "x": points[labelled, 0].tolist(),
        "y": points[labelled, 1].tolist(),
        "text": [
            f"<b>{names[at]}</b>" if words[at] in chosen else names[at]
            for at in np.flatnonzero(labelled).tolist()
        ],
        "textposition": "top center",
        "hoverinfo": "skip",
        "showlegend": False,
    }
    order = sorted(groups, key=lambda leaning: leaning.label if leaning else -1)
    traces = [_spokes(points[[words.index(word) for word in chosen]])] if chosen else []
    low, high = points.min(0), points.max(0)
    margin = 0.06 * np.maximum(high - low, 1e-3)
    across, up = np.stack([low - margin, high + margin], 1).tolist()
    return theme.figure(
        *traces,
        *(dots(leaning, groups[leaning]) for leaning in order),
        labels,
        xaxis={"visible": False, "range": across},
        yaxis={"visible": False, "range": up},
        showlegend=len(groups) <= _MOST_IN_LEGEND + 1,
        legend={"itemsizing": "constant"},
        hovermode="closest",
        height=MAP_HEIGHT,
    )


def _spokes(points: np.ndarray) -> dict[str, object]:
    """A ring round the first point, and a line from it to each of the others."""
    path = np.stack([np.broadcast_to(points[0], points.shape), points], 1).reshape(-1, 2)
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": path[:, 0].tolist(),
        "y": path[:, 1].tolist(),
        "line": {"color": theme.faded(theme.ACTIVATION, 0.55), "width": 1.5},
        "marker": {
            "size": [24] + [0] * (len(path) - 1),
            "color": theme.ACTIVATION,
            "opacity": 0.45,
        },
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _with_room(words: Sequence[str], points: np.ndarray) -> np.ndarray:
    """bool [word]: whose label overlaps no earlier one."""
    pixels = (points - points.min(0)) / np.maximum(np.ptp(points, axis=0), 1e-9) * _MAP_ROOM
    # In UTF-8 a Chinese character has three bytes, and on screen the width of two letters.
    letters = np.array([(len(word) + len(word.encode())) / 2 for word in words])
    reach = _LETTER_WIDTH * letters / 2 + 6
    fits = np.zeros(len(words), bool)
    for at in range(len(words)):
        across, up = np.abs(pixels[fits] - pixels[at]).T
        fits[at] = not ((across < reach[fits] + reach[at]) & (up < _LABEL_HEIGHT)).any()
    return fits


def _word_cell(word: str, leanings: Leanings) -> Html:
    leaning = leanings.get(word)
    colour = leaning.colour if leaning else "var(--lab-line)"
    dot = tag("i.lab-dot", style=f"background:{colour}")
    title = f"{word}: {leaning.name}" if leaning else word
    return tag("th", tag("span.lab-class", dot, tag("span", word)), title=title)
