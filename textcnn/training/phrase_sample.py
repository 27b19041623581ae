"""The windows of a few training texts, among which a filter's top phrases are quick to find."""

import numpy as np

from textcnn.model.model import Model
from textcnn.model.windows import window_scores
from textcnn.runs.recording import Phrase
from textcnn.text.corpus import Corpus

PHRASES = 6
_SHARE, _LEAST_TOKENS, _MOST_TOKENS = 0.1, 400, 20_000
_LONGEST_WORD = 24  # characters


class PhraseSample:
    def __init__(self, corpus: Corpus, model: Model) -> None:
        wanted = min(max(_SHARE * len(corpus.ids), _LEAST_TOKENS), _MOST_TOKENS)
        rows = np.flatnonzero(corpus.lengths)
        # Evenly spaced, as files are often sorted by label.
        sample = corpus.take(rows[:: max(round(len(corpus.ids) / wanted), 1)])
        used, tokens = np.unique(sample.ids, return_inverse=True)
        self.texts = len(sample)
        self.words = ["", *(corpus.words[word] for word in used.tolist())]

        # End to end, with enough of word 0, the padding, that no window sees two texts.
        gap = max(model.widths)
        shifts = gap * np.arange(1, len(sample) + 1)
        self._tokens = np.zeros(len(tokens) + gap * (len(sample) + 1), np.intp)
        self._tokens[np.arange(len(tokens)) + shifts.repeat(sample.lengths)] = tokens + 1
        self._firsts = sample.offsets[:-1] + shifts
        self._overhang = any(model.margins)
        self._windows: dict[int, np.ndarray] = {}

    def top(self, table: np.ndarray, bias: np.ndarray) -> list[list[Phrase]]:
        """Per moment, given one filter's slot scores [word, slot, moment] and bias [moment]."""
        windows = self._distinct_windows(table.shape[1])
        scores = window_scores(table, windows.T).T.copy()  # [moment, window]
        moments, found = np.arange(len(scores)), []
        # For so few, this is quicker than a partition.
        for _ in range(min(PHRASES, windows.shape[1])):
            best = scores.argmax(1)
            activations = (scores[moments, best] + bias).tolist()
            found.append(list(map(self._phrase, windows.T[best].tolist(), activations)))
            scores[moments, best] = -np.inf
        return list(map(list, zip(*found, strict=True)))

    def _phrase(self, window: list[int], activation: float) -> Phrase:
        words = [self.words[word][:_LONGEST_WORD] for word in window if word]
        return Phrase(tuple(words), round(activation, 4))

    def _distinct_windows(self, width: int) -> np.ndarray:
        """[slot, window]"""
        if width not in self._windows:
            count = len(self._tokens) - width + 1
            slots = np.stack([self._tokens[slot : slot + count] for slot in range(width)])
            real = np.count_nonzero(slots, axis=0) >= (1 if self._overhang else width)
            real[self._firsts] = True  # a text shorter than the filter is filled up
            slots = slots.compress(real, axis=1)
            keys = np.zeros(slots.shape[1], np.int64)
            for slot in slots:
                keys = keys * 1_000_003 + slot  # may wrap around, as a hash does
            order = keys.argsort()
            distinct = order[np.flatnonzero(np.diff(keys[order], prepend=-1))]
            self._windows[width] = slots.take(distinct, axis=1)
        return self._windows[width]
