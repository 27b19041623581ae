"""The rules that find words, numbers, marks and runs of Han characters in a chunk of text."""

import html
import re
from collections.abc import Iterator

import numpy as np

from textcnn.config import RunConfig
from textcnn.text.characters import FILLER, shape, usual_form
from textcnn.text.private import FEWEST_DIGITS, hide_private

NUMBER, URL, EMAIL = "<number>", "<url>", "<email>"
# jieba takes quadratic time on a long run of Han characters that it does not know.
LONGEST_RUN = 1000

Span = tuple[str, int, int]

# The patterns below read a text's `shape`, where capitals stand for kinds of character.
_LETTER = "[a-z0-9LMI]"
_CLITIC = "'I*(?:s|re|ve|d|ll|m)"
_ADDRESSES = r"""
    (?P<url> (?:https?://|www\.) [^\sA-W<>"]* [a-z0-9XY/=_\#-] )
  | (?P<email> [a-z0-9][a-z0-9._%+-]{0,63} @ [a-z0-9-]{1,63} (?:\.[a-z0-9-]+)+ ) |
"""
_HIDDEN = "(?P<hidden_number> X+ ) | (?P<hidden_email> Y+ ) |"
_PIECES = rf"""
    (?P<han> H{{1,{LONGEST_RUN}}} )
  | (?P<number> [0-9]+ (?:[.,][0-9]+)+ (?![0-9]) | [0-9]+ (?![a-z0-9LM]) )
  | (?P<word> [a-z0-9L]{_LETTER}* (?:[J']{_LETTER}+)* )
  | (?P<quote> '' )
  | (?P<bracket> -[lr]rb- )
  | (?P<other> {_CLITIC} (?!{_LETTER}) | FF | [^\sIJM][MI]* (?:JS[MI]*)* )
"""
_ENDING = re.compile(f"(?:nI*'I*t|{_CLITIC})I*$")
_LONGEST_ENDING = 32

_DETACHED_T = re.compile(r"(?<=[nN]) (?=['’][tT]\b)")
_MARKUP = re.compile(r"<!--[^<>]*-->|<[/!]?[a-zA-Z][a-zA-Z0-9:-]*(?:\s[^<>]*)?/?>|&#?\w{1,32};")
# How much each ASCII character says that `prepare` has work to do.
_HINTS = bytes(FEWEST_DIGITS * (code in b"@<&") + (code in b"0123456789") for code in range(256))
_T_AFTER_SPACE = re.compile(b"'(?<= ')(?=[tT])")


def prepare(text: str, config: RunConfig) -> str:
    """Settle all that reaches across a space, moving no character; chunks then stand alone."""
    if config.strip_html:
        text = _MARKUP.sub(_without_markup, text)
    if config.hide_private:
        text = hide_private(text)
    if " '" in text or " ’" in text:
        text = _DETACHED_T.sub(FILLER, text)
    return text


def prepare_all(texts: list[str], config: RunConfig) -> list[str]:
    """Most texts stay as they are, which is quicker to see for thousands at a time."""
    doubtful = ~np.fromiter(map(str.isascii, texts), bool)
    joined = _T_AFTER_SPACE.sub(b"@", "".join(texts).encode("ascii", "replace"))
    hints = np.frombuffer(joined.translate(_HINTS), np.uint8)
    places, ends = np.flatnonzero(hints > 0), np.fromiter(map(len, texts), int).cumsum()
    rows = ends.searchsorted(places, side="right")
    doubtful |= np.bincount(rows, hints[places], len(texts)) >= FEWEST_DIGITS
    prepared = texts.copy()
    for row in np.flatnonzero(doubtful).tolist():
        prepared[row] = prepare(texts[row], config)
    return prepared


def _without_markup(match: re.Match[str]) -> str:
    markup = match.group()
    meaning = html.unescape(markup) if markup[0] == "&" else " "
    return meaning.ljust(len(markup), " " if meaning.isspace() else FILLER)


class Scanner:
    """Splits a chunk into pieces in their usual form. A run of Han characters stays one piece."""

    def __init__(self, config: RunConfig) -> None:
        rules = _ADDRESSES * config.mask_addresses + _HIDDEN * config.hide_private + _PIECES
        self._pattern = re.compile(rules, re.VERBOSE)
        self._lowercase = config.lowercase
        self._fixed = {"url": URL, "email": EMAIL, "quote": '"'}
        self._fixed |= {"hidden_number": NUMBER, "hidden_email": EMAIL}
        if config.mask_numbers:
            self._fixed["number"] = NUMBER

    def pieces(self, chunk: str) -> Iterator[Span]:
        shaped = shape(chunk)
        has_clitics = "'" in shaped
        for match in self._pattern.finditer(shaped):
            kind, (start, end) = match.lastgroup, match.span()
            if kind == "han":
                yield chunk[start:end], start, end
            elif kind in self._fixed:
                yield self._fixed[kind], start, end
            elif kind == "bracket":  # as the Penn Treebank spells them
                yield "(" if shaped[start + 1] == "l" else ")", start, end
            else:
                for first, last in (
                    _split_clitics(shaped, start, end) if has_clitics else [(start, end)]
                ):
                    if word := usual_form(chunk[first:last]):
                        yield word.lower() if self._lowercase else word, first, last


def _split_clitics(shaped: str, start: int, end: int) -> list[tuple[int, int]]:
    """shouldn't've -> should, n't, 've"""
    endings = []
    while ending := _ENDING.search(shaped, max(start, end - _LONGEST_ENDING), end):
        endings.append(ending.span())
        end = ending.start()
    return [(start, end), *reversed(endings)]
