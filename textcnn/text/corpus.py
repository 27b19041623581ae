"""Many tokenized texts in three flat arrays."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, pairwise
from pathlib import Path

import numpy as np

from textcnn import paths

# Few enough texts that their strings stay in the processor's cache while they are numbered.
_TEXTS_PER_SLAB = 256
# Bounds the temporary index arrays, whatever the size of the corpus.
_TOKENS_PER_SLAB = 1 << 14


@dataclass(frozen=True, eq=False)
class Corpus:
    """Texts laid end to end: text `row` is `ids[offsets[row] : offsets[row + 1]]`."""

    words: list[str]  # distinct
    ids: np.ndarray  # int32 [token], indexing `words`
    offsets: np.ndarray  # int64 [text + 1]

    @classmethod
    def from_tokens(cls, texts: Iterable[Sequence[str]]) -> "Corpus":
        """Number the words in the order of their first appearance."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        ids, lengths = [np.zeros(0, np.int32)], [0]
        remaining = iter(texts)
        while slab := list(islice(remaining, _TEXTS_PER_SLAB)):
            lengths += map(len, slab)
            ids.append(np.fromiter(map(numbers.__getitem__, chain.from_iterable(slab)), np.int32))
        return cls(list(numbers), np.concatenate(ids), np.cumsum(lengths, dtype=np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    def tokens(self, row: int) -> list[str]:
        ids = self.ids[self.offsets[row] : self.offsets[row + 1]]
        return [self.words[each] for each in ids.tolist()]

    def take(self, rows: Sequence[int] | np.ndarray) -> "Corpus":
        """These texts in this order, with the same `words`."""
        rows = np.asarray(rows) if len(rows) else np.zeros(0, np.int64)
        starts, lengths = self.offsets[:-1][rows], self.lengths[rows]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        ids = np.empty(offsets[-1], np.int32)
        for first, last in _slabs(offsets):
            places = _ranges(starts[first:last], lengths[first:last])
            ids[offsets[first] : offsets[last]] = self.ids.take(places)
        return Corpus(self.words, ids, offsets)

    def followed_by(self, other: "Corpus") -> "Corpus":
        numbers = {word: number for number, word in enumerate(self.words)}
        theirs = np.array(
            [numbers.setdefault(word, len(numbers)) for word in other.words], np.int32
        )
        offsets = np.r_[self.offsets, self.offsets[-1] + other.offsets[1:]]
        return Corpus(list(numbers), np.r_[self.ids, theirs[other.ids]], offsets)

    def expand(self, parts: "Corpus") -> "Corpus":
        """Replace each word by the text of `parts` that has its number."""
        sizes = parts.lengths
        ids, offsets = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)]
        for first, last in _slabs(self.offsets):
            bounds = self.offsets[first : last + 1]
            slab = self.ids[bounds[0] : bounds[-1]].astype(np.intp)
            lengths = sizes.take(slab)
            ids.append(parts.ids.take(_ranges(parts.offsets.take(slab), lengths)))
            before = np.concatenate([[0], np.cumsum(lengths)])
            offsets.append(offsets[-1][-1] + before[bounds[1:] - bounds[0]])
        return Corpus(parts.words, np.concatenate(ids), np.concatenate(offsets))

    def save(self, path: Path) -> None:
        words = np.frombuffer("".join(f"{word}\n" for word in self.words).encode(), np.uint8)
        with paths.replacing(path) as temporary, temporary.open("wb") as file:
            np.savez(file, words=words, ids=self.ids, offsets=self.offsets)

    @classmethod
    def load(cls, path: Path) -> "Corpus":
        with np.load(path, allow_pickle=False) as stored:
            words = stored["words"].tobytes().decode().split("\n")[:-1]
            return cls(words, stored["ids"], stored["offsets"])


def distinct_ids(ids: np.ndarray, words: int) -> np.ndarray:
    """As `np.unique`, without sorting."""
    used = np.zeros(words, bool)
    used[ids] = True
    return np.flatnonzero(used)


def _slabs(offsets: np.ndarray) -> Iterable[tuple[int, int]]:
    """Ranges of texts, each of about the same number of tokens."""
    firsts = np.searchsorted(offsets, np.arange(0, offsets[-1], _TOKENS_PER_SLAB))
    return pairwise(sorted({0, *firsts.tolist(), len(offsets) - 1}))


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(start, start + length)` for each pair, end to end."""
    places = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    return places + np.arange(len(places))
