"""HTML and Plotly text in which users' words stay words."""

import json
from collections.abc import Iterable
from html import escape
from typing import Any


class Html(str):
    """Markup that is safe to show. Any other value that meets it in `tag` or `join` is escaped."""

    __slots__ = ()


def join(*parts: object) -> Html:
    """Text, Html and iterables of them, end to end; None is left out."""
    return Html("".join(map(_markup, parts)))


def _markup(part: object) -> str:
    if isinstance(part, Html):
        return part
    if part is None:
        return ""
    if isinstance(part, str) or not isinstance(part, Iterable):
        return escape(str(part))
    return "".join(map(_markup, part))


def tag(selector: str, *children: object, click: Any = None, **attributes: object) -> Html:
    """An element, as in `tag("span.word.unknown", text, title=hint, click=3)`.

    `click` is any JSON value for the page's `on_click`. `aria_label` becomes `aria-label`.
    """
    name, _, classes = selector.partition(".")
    if classes:
        attributes["class"] = classes.replace(".", " ")
    if click is not None:
        attributes["data-click"] = json.dumps(click)
        if name != "button":
            attributes |= {"role": None if name == "tr" else "button", "tabindex": 0}
    written = ""
    for attribute, value in attributes.items():
        if value is not None:
            written += f' {attribute.replace("_", "-")}="{escape(str(value))}"'
    return Html(f"<{name}{written}>{''.join(map(_markup, children))}</{name}>")


def plotly_text(text: object) -> str:
    """For titles, ticks, legends and hover text, which Plotly reads as tags, templates and TeX."""
    return escape(str(text), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
