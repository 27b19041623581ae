"""A user's own words, which are never cut apart."""

from collections.abc import Iterable, Iterator

from textcnn.text.characters import is_han
from textcnn.text.chinese import simplified
from textcnn.text.scanner import Scanner, Span


class UserDictionary:
    """Entries match in either script, and may mix scripts and marks, as 5G手机 and C++ do."""

    def __init__(self, entries: Iterable[str], scanner: Scanner) -> None:
        spellings = [[atom for atom, *_ in _atoms(scanner.pieces(entry))] for entry in entries]
        self.words = {"".join(atoms) for atoms in spellings if atoms}
        self._beginnings = {
            "".join(atoms[:length]) for atoms in spellings for length in range(1, len(atoms) + 1)
        }

    def join(self, pieces: Iterable[Span]) -> Iterator[Span]:
        """Each entry as one piece, leftmost and longest first; the rest as it was."""
        pieces = list(pieces)
        atoms, piece_starts = list(_atoms(pieces)), {start for _, start, _ in pieces}
        rest: list[Span] = []
        at = 0
        while at < len(atoms):
            length = self._longest_entry(atoms, at)
            if rest and (length or atoms[at][1] in piece_starts):
                yield _joined(rest)
                rest = []
            if length:
                yield _joined(atoms[at : at + length])
            else:
                rest.append(atoms[at])
            at += length or 1
        if rest:
            yield _joined(rest)

    def _longest_entry(self, atoms: list[Span], first: int) -> int:
        longest, spelling = 0, ""
        for last in range(first, len(atoms)):
            spelling += atoms[last][0]
            apart = last > first and atoms[last][1] != atoms[last - 1][2]
            if apart or spelling not in self._beginnings:
                break
            if spelling in self.words:
                longest = last - first + 1
        return longest


def _atoms(pieces: Iterable[Span]) -> Iterator[Span]:
    """The pieces, with Han runs simplified and taken apart into characters."""
    for word, start, end in pieces:
        if is_han(word):
            yield from ((each, at, at + 1) for at, each in enumerate(simplified(word), start))
        else:
            yield word, start, end


def _joined(atoms: list[Span]) -> Span:
    return "".join(word for word, *_ in atoms), atoms[0][1], atoms[-1][2]
