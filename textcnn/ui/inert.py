"""Keeps users' text from being read as Markdown. For HTML and Plotly, see charts/markup.py."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes emoji, links and arrows of these even when they are escaped.
_REWRITTEN = re.compile(
    r"(?<=:)(?=[\w+-]+:|//|material)|(?<=www)(?=\.)|(?<=\S)(?=@)|(?<=[<>~-])(?=[-=>])", re.I
)
_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """Markdown that shows `text` as typed, on one line: for labels, captions, alerts and help."""
    line = _REWRITTEN.sub(_WORD_JOINER, " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", line)
