"""Showing things outside the app: results in a notebook, and remarks in a terminal."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Displayable:
    """Its view is registered in notebook/views.py, which is imported only when a notebook asks."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        from textcnn.notebook.views import html_of

        return html_of(self)


def printable(text: object) -> str:
    """Users' text cannot move the cursor or start a line."""
    return _CONTROL.sub(" ", str(text))


def note(text: object) -> None:
    print(printable(text), file=sys.stderr, flush=True)
