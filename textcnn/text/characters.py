"""What kind each character is, and the usual form of a word."""

import re
import unicodedata
from collections.abc import Callable

_HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HAN_CHARACTER = re.compile(f"[{_HAN}]")
_HAN_ONLY = re.compile(f"[{_HAN}]+")

# Stands in for typed characters that are no part of any word, so that positions do not move.
FILLER = "\N{SOFT HYPHEN}"
# Stand in for the characters of what is private. Unicode keeps these two for such inner uses.
HIDDEN_NUMBER, HIDDEN_EMAIL = "\ufdd0", "\ufdd1"

_APOSTROPHES = "'‘’‛ʼ`´＇｀"
_USUAL_MARKS = dict.fromkeys(_APOSTROPHES, "'") | dict.fromkeys("“”„‟「」『』", '"')
_JOINER = "\N{ZERO WIDTH JOINER}"
_OWN_SHAPES = {_JOINER: "J", HIDDEN_NUMBER: "X", HIDDEN_EMAIL: "Y"}


def is_han(word: str) -> bool:
    return not word.isascii() and _HAN_ONLY.fullmatch(word) is not None


class _Translation(dict[int, str]):
    """A table for `str.translate` that works each character out when it is first met."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = self._rule(chr(code))
        return self[code]


def _narrow(character: str) -> str:
    return chr(ord(character) - 0xFEE0) if "！" <= character <= "～" else character


def _shape(character: str) -> str:
    category, narrow = unicodedata.category(character), _narrow(character)
    if character in _APOSTROPHES:
        return "'"
    if category in ("Cc", "Zs", "Zl", "Zp") or character == "\N{ZERO WIDTH SPACE}":
        return " "
    if character.isascii() or (narrow.isascii() and (narrow.isalnum() or narrow in ".@")):
        return narrow.lower()
    if HAN_CHARACTER.match(character):
        return "H"
    if character in _OWN_SHAPES:
        return _OWN_SHAPES[character]
    if category[0] == "M" or "🏻" <= character <= "🏿" or "\U000e0020" <= character <= "\U000e007f":
        return "M"
    if "🇦" <= character <= "🇿":
        return "F"
    return {"Cf": "I", "Nd": "0"}.get(category, "L" if category[0] == "L" else "S")


def _usual(character: str) -> str:
    category = unicodedata.category(character)
    invisible = category == "Cf" and character != _JOINER and character < "\U000e0020"
    if invisible or "\ufe00" <= character <= "\ufe0f":
        return ""
    if category == "Cs":
        return "\N{REPLACEMENT CHARACTER}"
    if character in _USUAL_MARKS:
        return _USUAL_MARKS[character]
    # Compatibility forms are right for letters and digits only: they would spell ™ as TM.
    if category[0] == "L" or category == "Nd":
        return unicodedata.normalize("NFKC", character).replace(" ", "")
    return _narrow(character)


_SHAPES, _USUAL = _Translation(_shape), _Translation(_usual)


def shape(text: str) -> str:
    """One ASCII character for each of the text's, so that one small pattern reads any script.

    ASCII stands for itself, in lower case. Capitals stand for kinds: H a Han character, L another
    letter, M a mark on the character before, I invisible, J the joiner, F half a flag, S a symbol,
    X a hidden number, Y a hidden email address.
    """
    return text.translate(_SHAPES)


def usual_form(word: str) -> str:
    """Ordinary widths and quotes, composed accents, and nothing invisible."""
    if word.isascii():
        return word.replace("`", "'")
    return unicodedata.normalize("NFC", word.translate(_USUAL))
