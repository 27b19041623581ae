"""HTML and Plotly text in which users' words stay words."""

import json
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from typing import Any


class Html(str):
    """Markup that is safe to show. Any other value that meets it in `tag` or `join` is escaped."""

    __slots__ = ()


def join(*parts: object) -> Html:
    """Text, Html and iterables of them, end to end; None is left out."""
    return Html("".join(map(_markup, parts)))


def _markup(part: object) -> str:
    if isinstance(part, str):
        return part if isinstance(part, Html) else escape(part)
    if part is None:
        return ""
    return "".join(map(_markup, part)) if isinstance(part, Iterable) else escape(str(part))


def tag(selector: str, *children: object, click: Any = None, **attributes: object) -> Html:
    """An element, as in `tag("span.word.unknown", text, title=hint, click=3)`.

    `click` is any JSON value for the page's `on_click`. `aria_label` becomes `aria-label`.
    """
    name, written = _opening(selector, click is not None)
    if click is not None:
        written += f' data-click="{escape(json.dumps(click))}"'
    for attribute, value in attributes.items():
        if value is not None:
            written += f' {attribute.replace("_", "-")}="{escape(str(value))}"'
    return Html(f"<{name}{written}>{''.join(map(_markup, children))}</{name}>")


@lru_cache(1024)
def _opening(selector: str, clickable: bool) -> tuple[str, str]:
    """The element's name, and the attributes that follow from its selector."""
    name, _, classes = selector.partition(".")
    written = f' class="{escape(classes.replace(".", " "))}"' if classes else ""
    if clickable and name != "button":
        written += ' tabindex="0"' if name == "tr" else ' role="button" tabindex="0"'
    return name, written


def plotly_text(text: object) -> str:
    """For titles, ticks, legends and hover text, which Plotly reads as tags, templates and TeX."""
    return escape(str(text), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
