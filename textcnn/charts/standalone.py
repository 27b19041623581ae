"""A view with its styles, for use outside the app: in a notebook, or as a file of its own."""

from functools import cache

from textcnn import paths
from textcnn.charts import theme
from textcnn.charts.markup import Html, join, tag
from textcnn.messages import language


@cache
def stylesheet(*sheets: str) -> str:
    """The shared styles and `sheets`, which are paths in assets/, such as "styles/filters.css".

    They hold inside `framed` only, so they leave the page around it alone, and outrank its rules.
    """
    frame, *own = (
        (paths.ASSETS / name).read_text(encoding="utf-8")
        for name in ("standalone.css", "styles/views.css", *sheets)
    )
    colours = theme.css_variables().replace(":root", ".lab-outside")
    return f"{colours}{frame}.lab-outside{{{''.join(own)}}}"


def framed(*view: object) -> Html:
    # The last two classes stop MathJax from reading users' dollar signs as mathematics.
    return tag("div.lab-outside.tex2jax_ignore.mathjax_ignore", tag("div.lab", *view))


def styled(view: object, *sheets: str) -> Html:
    """For a notebook's output. It takes its text colour, light or dark, from the page."""
    return join(tag("style", Html(stylesheet(*sheets))), framed(view))


def document(title: str, view: object, *sheets: str, head: object = None) -> Html:
    """A whole page, light or dark as the reader's system is."""
    opening = Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width">')
    return join(
        Html("<!doctype html>"),
        tag(
            "html.lab-document",
            tag(
                "head", opening, tag("title", title), tag("style", Html(stylesheet(*sheets))), head
            ),
            tag("body", framed(view)),
            lang=language.get(),
        ),
    )
