"""The colours of every view. Scales fade to transparent, so one set serves light and dark."""

import colorsys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

Figure = dict[str, Any]
DEFAULT_HEIGHT = 320

# Blue and orange stay apart under every common kind of colour blindness.
FOR, AGAINST = "#2F7FE0", "#E67E17"
ACTIVATION = "#8257E6"
NEUTRAL = "#8A90A2"
TRAIN, DEV = NEUTRAL, "#6C66EE"

# The first classes keep clear of blue and orange, which mean "for" and "against".
_CLASS_COLOURS = (
    "#CC5A9B", "#12A085", "#B8960F", "#8A6BE0", "#3AA7C4",
    "#D4574E", "#739E2E", "#A5744F", "#667FA8", "#B95FD0",
)  # fmt: skip
_GOLDEN_TURN = 0.381966
# The names that take the first three colours.
_SENTIMENTS = (
    {"negative", "neg", "bad", "差评", "差評", "负面", "負面", "负向", "消极", "差", "坏"},
    {"positive", "pos", "good", "好评", "好評", "正面", "正向", "积极", "好"},
    {"neutral", "中评", "中評", "中性", "中立"},
)


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.3f})"


# Plotly colour scales. Give DIVERGING `zmid=0` and SEQUENTIAL `zmin=0`.
DIVERGING = [[0, AGAINST], [0.5, faded(AGAINST, 0)], [0.5, faded(FOR, 0)], [1, FOR]]
SEQUENTIAL = [[0, faded(ACTIVATION, 0.04)], [1, ACTIVATION]]

# Above this, text on the colour loses its contrast in one theme or the other.
_MOST_BEHIND_TEXT = 0.62


def score_colour(score: float, largest: float) -> str:
    """The diverging scale, as a background for text."""
    return faded(FOR if score >= 0 else AGAINST, _opacity(score, largest))


def activation_colour(activation: float, largest: float) -> str:
    """The sequential scale, as a background for text."""
    return faded(ACTIVATION, _opacity(activation, largest))


def _opacity(value: float, largest: float) -> float:
    return _MOST_BEHIND_TEXT * min(abs(value) / largest, 1) if largest > 0 else 0


def class_colour(index: int, classes: Sequence[str] = ()) -> str:
    """The colour of the class at this position. Praise and blame have theirs in any language."""
    if classes:
        index = _colour_order(tuple(classes))[index]
    if index < len(_CLASS_COLOURS):
        return _CLASS_COLOURS[index]
    lightness = (0.42, 0.5, 0.58)[index % 3]
    channels = colorsys.hls_to_rgb(index * _GOLDEN_TURN % 1, lightness, 0.5)
    return "#" + bytes(round(255 * channel) for channel in channels).hex().upper()


@lru_cache(64)
def _colour_order(classes: tuple[str, ...]) -> list[int]:
    names = [name.lower() for name in classes]
    fixed = {
        min(map(names.index, found)): colour
        for colour, words in enumerate(_SENTIMENTS)
        if (found := words.intersection(names))
    }
    free = (colour for colour in range(len(names)) if colour not in fixed.values())
    return [fixed[at] if at in fixed else next(free) for at in range(len(names))]


def figure(*traces: Any, **layout: Any) -> Figure:
    """A Plotly figure from plain dicts, which cost nothing to build, or from `go` traces.

    Fonts, grid, margins and legend come from the theme in the browser. With a `width`, or below
    `meta={"least_width": ...}`, the figure scrolls sideways.
    Nest the keys: `xaxis={"title": {"text": ...}}`.
    """
    return {"data": list(traces), "layout": layout}


def css_variables() -> str:
    colours = {"for": FOR, "against": AGAINST, "activation": ACTIVATION, "neutral": NEUTRAL}
    return ":root{" + "".join(f"--lab-{name}:{value};" for name, value in colours.items()) + "}"
