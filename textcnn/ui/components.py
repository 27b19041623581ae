"""Figures, HTML and custom scripts on the page. A click calls back before the next rerun."""

import base64
import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
import streamlit as st

from textcnn import paths
from textcnn.charts.markup import Html
from textcnn.charts.theme import DEFAULT_HEIGHT, Figure
from textcnn.messages import _
from textcnn.ui.language import translated

Handler = Callable[[Any], object]
SCRIPTS = paths.ASSETS / "components"
SCRIPTS_PATH = "lab/components"

# The browser fetches and keeps the script, so reruns do not carry it and it can import others.
# Only the browser knows a proxy's path. Like Streamlit's own scripts, ours are relative to the
# address that the page was loaded from; the current one may have lost its last slash.
_LOADER = """const [loaded] = performance.getEntriesByType("navigation");
const script = await import(new URL("{path}/{name}.js", loaded.name));
export default script.default;"""


@cache
def _register(name: str) -> Callable[..., Any]:
    style = SCRIPTS / f"{name}.css"
    return st.components.v2.component(
        f"lab_{name}",
        js=_LOADER.format(path=SCRIPTS_PATH, name=name),
        css=style.read_text(encoding="utf-8") if style.exists() else None,
        isolate_styles=False,
    )


def mount(
    name: str,
    data: Mapping[str, Any],
    *,
    key: str,
    on: Mapping[str, Handler] | None = None,
    height: int | str = "content",
) -> None:
    """Show assets/components/NAME.js, with NAME.css if there is one.

    `setTriggerValue(event, value)` in the script calls `on[event](value)`.
    """

    def callback(event: str, handler: Handler) -> Callable[[], object]:
        # An event can arrive just after a rerun has removed its component.
        return translated(lambda: key in st.session_state and handler(st.session_state[key][event]))

    callbacks = {f"on_{event}_change": callback(event, each) for event, each in (on or {}).items()}
    _register(name)(data=data, key=key, height=height, **callbacks)


def show_html(html: Html, *, key: str | None = None, on_click: Handler | None = None) -> None:
    """With `on_click` and a key, a click on `tag(..., click=value)` calls `on_click(value)`."""
    if on_click is None:
        st.html(f'<div class="lab">{html}</div>')
    elif key is None:
        raise ValueError("clickable HTML needs a key")
    else:
        mount("html", {"html": html}, key=key, on={"click": on_click})


def show(
    figure: Figure | Any,
    *,
    key: str,
    on_click: Handler | None = None,
    alt: str = "",
    view: str = "",
) -> None:
    """Draw a `theme.figure` or a `go.Figure`. Its zoom lasts until `view` changes.

    `on_click` gets the point's `customdata` if it has any, else {trace, index, x, y}.
    """
    parts = figure if isinstance(figure, dict) else figure.to_plotly_json()
    layout = {"height": DEFAULT_HEIGHT, **parts["layout"], "uirevision": f"{key} {view}"}
    # The script supplies a template that fits the theme.
    layout.pop("template", None)
    data = {
        "figure": figure_json({"data": parts["data"], "layout": layout}),
        "name": key,
        "alt": alt,
        "clickable": on_click is not None,
        "titles": {"download": _("Download as a picture"), "reset": _("Reset the zoom")},
    }
    mount("plot", data, key=key, on={"click": on_click} if on_click else None)


def figure_json(figure: Figure) -> str:
    from plotly.utils import PlotlyJSONEncoder

    class Encoder(PlotlyJSONEncoder):
        def default(self, value: Any) -> Any:
            # As bytes, a heatmap is a quarter of the size and needs no formatting.
            if isinstance(value, np.ndarray) and value.dtype == np.float32 and value.size:
                encoded = base64.b64encode(value.astype("<f4").tobytes()).decode("ascii")
                return {"dtype": "f4", "bdata": encoded, "shape": ",".join(map(str, value.shape))}
            return super().default(value)

    return json.dumps(figure, cls=Encoder)
