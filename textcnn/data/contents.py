"""What a sample of a column's cells says about it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

_YES = re.compile(r"1(\.0+)?(e\+?0+)?|true|yes|y|x|是|√|✓")
_NO = re.compile(r"0(\.0+)?(e\+?0+)?|false|no|n|否|")
LONGEST_LABEL = 60

_NUMBER = re.compile(r"[-+\[]?\d[\d.,;|:/ T+eEZ-]*[\]%]?")  # dates and lists of numbers too
_DATE_WORD = re.compile(
    r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\b\.?"
    r"|(?<=\d)(st|nd|rd|th)\b|\b([ap]m|utc|gmt|[a-z]{1,2}[sd]t|at)\b|[年月日时分秒]|[上下]午",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d:\d\d|\d[-/.]\d\d?[-/.]\d|(19|20)\d\d\b.*\d|\d\b.*(19|20)\d\d")
_PROSE = re.compile(r"\w\W*\s\W*\w|[\u3040-\u9fff]{4}")
_PARTS = re.compile(r"""[;|,，；、#\n\[\]"']""")


def is_number(cell: str) -> bool:
    return len(cell) <= LONGEST_LABEL and bool(_NUMBER.fullmatch(cell))


def is_date(cell: str) -> bool:
    """A date or a time, in figures or with the names of months and days."""
    if len(cell) > LONGEST_LABEL or cell.replace(".", "", 1).isdigit():
        return False
    figures = _DATE_WORD.sub(" ", cell).strip(" ,")
    return is_number(figures) and bool(_DATE.search(figures))


def flag(cell: str) -> int:
    """1 for a yes, 0 for a no or an empty cell, and -1 for anything else."""
    word = unicodedata.normalize("NFKC", cell).casefold()
    return 1 if _YES.fullmatch(word) else 0 if _NO.fullmatch(word) else -1


def parts(cell: str) -> set[str]:
    """The labels that a cell would hold if it were a list of them."""
    return {part.strip() for part in _PARTS.split(cell.casefold())} - {""}


def weight(cell: str) -> int:
    """A length that is fair across scripts: a Chinese character counts as three letters."""
    return len(cell.encode())


class Contents:
    def __init__(self, cells: Iterable[str]) -> None:
        cells = [cell.strip()[:300] for cell in cells]
        self.cells = [cell for cell in cells if cell]
        self.filled = len(self.cells) / max(len(cells), 1)
        self.counts = Counter(cell.casefold() for cell in self.cells)

    def _mean(self, values: Iterable[float]) -> float:
        return sum(values) / max(len(self.cells), 1)

    @cached_property
    def length(self) -> float:
        return self._mean(map(weight, self.cells))

    @cached_property
    def is_date(self) -> bool:
        return self._mean(map(is_date, self.cells)) > 0.75

    @cached_property
    def is_numeric(self) -> bool:
        return self._mean(map(is_number, self.cells)) > 0.75 or self.is_date

    @cached_property
    def is_prose(self) -> bool:
        worded = self._mean(bool(_PROSE.search(cell[:80])) for cell in self.cells)
        return worded > 0.4 and not self.is_numeric

    @cached_property
    def part_counts(self) -> Counter[str]:
        return Counter(part for cell in self.cells for part in parts(cell))

    @cached_property
    def is_categorical(self) -> bool:
        """Short values that recur, whole or as the items of a list."""
        if not self.cells or self.length > LONGEST_LABEL:
            return False
        recurring = (
            self.counts[cell.casefold()] > 1
            or all(self.part_counts[part] > 1 for part in parts(cell))
            for cell in self.cells
        )
        return self._mean(recurring) >= 0.5

    @cached_property
    def is_binary(self) -> bool:
        flags = sum(count for cell, count in self.counts.items() if flag(cell) >= 0)
        return flags > 0.8 * len(self.cells)
