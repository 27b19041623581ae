"""A figure of the app as SVG, for where no script may run. Styles are in assets/standalone.css.

It reads the part of Plotly's format that curves and feature maps use.
"""

import base64
import io
from dataclasses import dataclass
from html import unescape
from typing import Any

import numpy as np

from textcnn.charts import theme
from textcnn.charts.markup import Html, join, tag

_WIDTH, _TOP, _RIGHT, _BOTTOM, _LEFT = 760, 8, 14, 38, 58
_LETTER_PIXELS = 6.6

Series = dict[str, Any]


@dataclass(frozen=True)
class _Axis:
    layout: dict[str, Any]
    span: tuple[float, float]  # the values at its two ends
    pixels: tuple[float, float]
    ticks: list[tuple[float, str]]

    def place(self, values: Any) -> Any:
        (low, high), (start, end) = self.span, self.pixels
        return np.round(start + (np.asarray(values, float) - low) / (high - low) * (end - start), 1)

    @property
    def title(self) -> str:
        return unescape(self.layout.get("title", {}).get("text", ""))


def still(figure: theme.Figure, description: str) -> Html:
    layout, data = figure["layout"], figure["data"]
    height = layout.get("height", theme.DEFAULT_HEIGHT)
    names = map(unescape, layout.get("yaxis", {}).get("ticktext", []))
    # A Chinese character takes three bytes, and the room of two letters.
    widest = max(((len(name) + len(name.encode())) / 2 for name in names), default=0)
    left = min(max(_LEFT, 12 + widest * _LETTER_PIXELS), _WIDTH / 2)
    room = {"x": (left, _WIDTH - _RIGHT), "y": (height - _BOTTOM, _TOP)}
    used = dict.fromkeys(name for series in data for name in _axis_names(series))
    axes = {name: _axis(name, layout, data, room[name[0]]) for name in used}
    picture = tag(
        "svg",
        (_ruler(name, axes) for name in axes),
        (_drawn(series, *(axes[name] for name in _axis_names(series))) for series in data),
        viewBox=f"0 0 {_WIDTH} {height}",
        role="img",
        aria_label=description,
    )
    keys = (_key(series) for series in data if series.get("showlegend", "name" in series))
    return tag("figure.lab-still", tag("figcaption", keys), tag("div", picture))


def round_ticks(low: float, high: float, least_step: float, count: int = 5) -> np.ndarray:
    """About `count` round numbers that enclose the range."""
    rough = max((high - low) / count, least_step)
    steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    step = steps[steps >= rough * 0.999][0]
    first = np.floor(low / step)
    return step * np.arange(first, max(np.ceil(high / step), first + 1) + 1)


def _axis_names(series: Series) -> tuple[str, str]:
    return series.get("xaxis", "x"), series.get("yaxis", "y")


def _axis(
    name: str, layout: dict[str, Any], data: list[Series], room: tuple[float, float]
) -> _Axis:
    own = layout.get(f"{name[0]}axis{name[1:]}", {})
    on_it = [series for series in data if name in _axis_names(series)]
    values = np.concatenate([np.asarray(series[name[0]], float) for series in on_it])
    values = values[np.isfinite(values)]
    has_bars = any(series.get("type") == "bar" for series in on_it)
    if has_bars or own.get("rangemode") == "tozero" or not len(values):
        values = np.append(values, 0)
    style = own.get("tickformat", "g")
    low, high = sorted(own.get("range", (values.min(), values.max())))
    count = int(high - low) if own.get("dtick") == 1 else own.get("nticks", 5)
    ticks = round_ticks(low, high, 1 if style == "d" else 0.01, count)
    span = own.get("range", ticks[[0, -1]])
    if "tickvals" in own:
        named = list(zip(own["tickvals"], map(unescape, own["ticktext"]), strict=True))
    else:
        prefix, style = own.get("tickprefix", ""), style.replace("d", ".0f")
        named = [(at, f"{prefix}{at:{style}}") for at in ticks if min(span) <= at <= max(span)]
    return _Axis(own, span, tuple(np.interp(own.get("domain", (0, 1)), (0, 1), room)), named)


def _ruler(name: str, axes: dict[str, _Axis]) -> Html:
    axis, across = axes[name], name[0] == "x"
    start, end = axes[axis.layout.get("anchor", "y" if across else "x")].pixels
    ticks, middle = [(axis.place(at), text) for at, text in axis.ticks], sum(axis.pixels) / 2
    if across:
        numbers = [tag("text", text, x=at, y=start + 15) for at, text in ticks]
        return join(numbers, tag("text", axis.title, x=middle, y=start + 32))
    lines = [tag("line", x1=start, x2=end, y1=at, y2=at) for at, _text in ticks]
    return join(
        None if "tickvals" in axis.layout else lines,
        (tag("text.end", text, x=start - 6, y=at) for at, text in ticks),
        tag("text", axis.title, transform=f"translate({start - 46} {middle}) rotate(-90)"),
    )


def _drawn(series: Series, across: _Axis, up: _Axis) -> Html:
    if series.get("type") == "heatmap":
        return _heatmap(series, across, up)
    xs, ys = across.place(series["x"]).tolist(), up.place(series["y"]).tolist()
    places, mode = list(zip(xs, ys, strict=True)), series.get("mode", "lines")
    if series.get("type") == "bar":
        width = 0.8 * (across.place(1) - across.place(0))
        bars = "".join(f"M{x} {up.place(0)}V{y}" for x, y in places)
        return tag("path", d=bars, stroke=_colour(series), stroke_width=f"{width:.1f}")
    if mode == "text":
        texts = zip(places, map(unescape, series["text"]), strict=True)
        return join(tag("text.number", text, x=x, y=y) for (x, y), text in texts)
    line = series.get("line", {})
    curve = tag(
        "polyline.dotted" if line.get("dash") else "polyline",
        points=" ".join(f"{x},{y}" for x, y in places),
        stroke=_colour(series),
        stroke_width=line.get("width", 2),
    )
    radius, paint = series.get("marker", {}).get("size", 6) / 2, _paint(series)
    dots = [tag("circle", cx=x, cy=y, r=radius) for x, y in places if "markers" in mode]
    return join(curve if "lines" in mode else None, tag("g", dots, **paint))


def _heatmap(series: Series, across: _Axis, up: _Axis) -> Html:
    """One pixel for each cell. The first row is on top."""
    from PIL import Image

    shares = (np.asarray(series["z"]) - series["zmin"]) / (series["zmax"] - series["zmin"])
    stops, colours = zip(*series["colorscale"], strict=True)
    channels = [np.interp(shares, stops, each) for each in zip(*map(_rgba, colours), strict=True)]
    picture = Image.fromarray(np.stack(channels, -1).round().astype(np.uint8))
    picture.save(png := io.BytesIO(), "PNG")
    left, right = across.place([series["x"][0] - 0.5, series["x"][-1] + 0.5])
    top, bottom = up.place([series["y"][0] - 0.5, series["y"][-1] + 0.5])
    return tag(
        "image",
        href="data:image/png;base64," + base64.b64encode(png.getvalue()).decode(),
        x=left,
        y=top,
        width=f"{right - left:.1f}",
        height=f"{bottom - top:.1f}",
        preserveAspectRatio="none",
    )


def _rgba(colour: str) -> list[float]:
    """From 0 to 255, of a colour as `theme` writes it."""
    if colour.startswith("#"):
        return [*bytes.fromhex(colour[1:]), 255]
    *rgb, opacity = map(float, colour.removeprefix("rgba(").removesuffix(")").split(","))
    return [*rgb, 255 * opacity]


def _colour(series: Series) -> str:
    return (series.get("marker") or series["line"])["color"]


def _paint(series: Series) -> dict[str, Any]:
    marker, colour = series.get("marker", {}), _colour(series)
    fill = "none" if marker.get("symbol") == "circle-open" else colour
    return {"fill": fill, "stroke": marker.get("line", {}).get("color", colour)}


def _key(series: Series) -> Html:
    paint = _paint(series)
    edge = "dotted" if series.get("line", {}).get("dash") else "solid"
    fill = paint["fill"] if edge == "solid" else "none"
    dot = tag("i.lab-dot", style=f"background:{fill};border:2px {edge} {paint['stroke']}")
    return tag("span.lab-class", dot, unescape(series["name"]))
