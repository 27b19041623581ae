"""Words with their vectors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textcnn.text.characters import is_han

SPARE_WORDS = 50_000
DEVIATION = 0.3


@dataclass(frozen=True, eq=False)
class VectorTable:
    words: list[str]
    vectors: np.ndarray  # [word, dim]

    def __len__(self) -> int:
        return len(self.words)

    @property
    def dim(self) -> int:
        return self.vectors.shape[1]

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def lookup(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """float32 vectors [word, dim], zero where there is none, and whether each was found.

        A Chinese word with no vector is the sum of its n characters' vectors over √n.
        """
        rows = np.array([self.rows.get(word, -1) for word in words], np.int64)
        found = rows >= 0
        vectors = np.zeros((len(words), self.dim), np.float32)
        vectors[found] = self.vectors[rows[found]]
        for at in np.flatnonzero(~found).tolist():
            if is_han(words[at]):
                known = [self.rows[each] for each in words[at] if each in self.rows]
                if known:
                    vectors[at] = self.vectors[known].sum(0, np.float32) / math.sqrt(len(words[at]))
                    found[at] = True
        return vectors, found


def is_whole_word(word: str) -> bool:
    """Not a phrase such as New_York, nor a marker such as </s> or [CLS]."""
    return len(word) == 1 or word.replace("'", "").isalnum()


def is_han_character(word: str) -> bool:
    return len(word) == 1 and is_han(word)


def usual_scale(vectors: np.ndarray) -> float:
    """The factor that brings vectors made here to about the size of published ones."""
    deviation = float(vectors.std()) if vectors.size else 0
    return DEVIATION / deviation if deviation else 1
