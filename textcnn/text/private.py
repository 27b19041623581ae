"""Finds email addresses and long numbers, so that no part of one becomes a word."""

import re

from textcnn.text.characters import HIDDEN_EMAIL, HIDDEN_NUMBER, shape

FEWEST_DIGITS = 7
_ENOUGH_DIGITS = re.compile(rf"(?:\D*+\d){{{FEWEST_DIGITS}}}")
_ASCII_MARKS = str.maketrans("‐‑‒–—−－（）＋＿／：·・", "-------()+_/:..")

# The patterns below read a text's `shape`, where capitals stand for kinds of character.
_EMAIL = re.compile(
    r"""
    (?: [a-z0-9L_] [a-z0-9LMI_.%+&'-]{0,127}+ | H{1,16}+ ) @ I*
    (?: (?: [a-z0-9LMI_-]++ | H++ ) \. I* )+ [a-zL] [a-z0-9LMI-]* [a-z0-9LM]
    """,
    re.VERBOSE,
)
_YEAR, _MONTH, _DAY = "(?:1[5-9]|20)[0-9][0-9]", "(?:1[0-2]|0?[1-9])", "(?:[12][0-9]|3[01]|0?[1-9])"
_MARK = "[ ]?[-./][ ]?"
_DATE = rf"""(?:
    {_YEAR} {_MARK} {_MONTH} {_MARK} {_DAY}
  | (?: {_DAY} {_MARK} {_MONTH} | {_MONTH} {_MARK} {_DAY} ) {_MARK} {_YEAR}
  | {_DAY} / {_DAY} / [0-9][0-9]
  | [0-2]?[0-9] : [0-5][0-9] (?: : [0-5][0-9] (?: \.[0-9]{{1,6}} )? )?
)"""
# Dates and times of day, unless they are only a stretch of a longer number.
_DATES = re.compile(
    rf"(?<![0-9]) (?<![0-9][-./]) {_DATE} (?: [-/] {_DATE} )? (?![-./]?[0-9])", re.VERBOSE
)
_AMOUNT = rf"(?:{_YEAR}|[0-9]{{1,4}}\.[0-9]{{1,2}})"
# Ranges and lists of years or prices: 2010-2011, 5.00 - 10.00.
_AMOUNTS = re.compile(f"{_AMOUNT}(?:[-/, ]+{_AMOUNT})+")
_NUMBER = re.compile(
    r"""
    (?: \( (?= \+? [0-9]{1,5} \) ) )? \+?
    [0-9] (?: (?: [IM]*+ [.,'] I*+ | [ IM]*+ (?: [-/_()] [ I]*+ ){0,3}+ ) [0-9] ){6,}
    """,
    re.VERBOSE,
)


def hide_private(text: str) -> str:
    """Overwrite each email address and each number of seven or more digits, moving nothing."""
    if "@" not in text and "＠" not in text and not _ENOUGH_DIGITS.match(text):
        return text
    shaped = shape(text.translate(_ASCII_MARKS))
    emails = _EMAIL.finditer(shaped) if "@" in shaped else ()
    found = [(*email.span(), HIDDEN_EMAIL) for email in emails]
    shaped = _DATES.sub(lambda date: "S" * len(date.group()), _overwritten(shaped, found))
    for number in _NUMBER.finditer(shaped):
        if not _AMOUNTS.fullmatch(number.group()):
            found.append((*number.span(), HIDDEN_NUMBER))
    return _overwritten(text, sorted(found))


def _overwritten(text: str, spans: list[tuple[int, int, str]]) -> str:
    parts: list[str] = []
    done = 0
    for start, end, character in spans:
        parts += text[done:start], character * (end - start)
        done = end
    return "".join([*parts, text[done:]])
