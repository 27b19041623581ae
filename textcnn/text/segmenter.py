"""Cuts runs of Simplified characters into the words that `jieba.lcut` gives, but sooner.

The dictionary and the model of unknown words are jieba's. Its search is done here in one pass,
and its dictionary is read a first character at a time, as texts need it, with no cache file.
"""

import math
import os
import subprocess
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from importlib import resources

import numpy as np

_LOCK = threading.Lock()
_ONLY_A_BEGINNING = -math.inf
_WORTH_A_PROCESS = 1_000_000  # characters


def cut_runs(runs: Sequence[str]) -> Iterator[list[str]]:
    """The words of each run. Half of a large input is cut by a second process."""
    if sum(map(len, runs)) < _WORTH_A_PROCESS or (os.cpu_count() or 1) < 2:
        yield from _cut_here(runs)
        return
    half = len(runs) // 2
    with ThreadPoolExecutor(1) as waiter:
        # Not multiprocessing, which would run Streamlit's script again.
        helper = waiter.submit(
            subprocess.run, [sys.executable, "-P", __file__],
            input="\n".join(runs[half:]).encode(), capture_output=True, check=True,
        )  # fmt: skip
        yield from _cut_here(runs[:half])
        try:
            lines = helper.result().stdout.decode().split("\n")
        except (OSError, subprocess.CalledProcessError):
            yield from _cut_here(runs[half:])
        else:
            yield from map(str.split, lines)


def _cut_here(runs: Sequence[str]) -> Iterator[list[str]]:
    if not runs:
        return iter(())
    with _LOCK:
        segmenter = _segmenter()
        segmenter.load(set("".join(runs)))
    return map(segmenter.cut, runs)


@cache
def _segmenter() -> "_Segmenter":
    return _Segmenter()


class _Segmenter:
    def __init__(self) -> None:
        with warnings.catch_warnings(action="ignore"):  # of old escapes and of pkg_resources
            from jieba import finalseg
        self._guess = lru_cache(1 << 17)(lambda singles: tuple(finalseg.cut(singles)))
        self._file = _DictionaryFile(resources.files("jieba").joinpath("dict.txt").read_bytes())
        self._unknown = -math.log(self._file.total)
        self._scores: dict[str, float] = {}  # log probability of each word and word's beginning
        self._loaded: set[str] = set()

    def load(self, characters: set[str]) -> None:
        """Add the words that begin with these characters. No thread is reading those yet."""
        scores = self._scores
        for character in characters - self._loaded:
            for word, frequency in self._file.entries(character):
                scores[word] = math.log(frequency) + self._unknown
                while (word := word[:-1]) and word not in scores:
                    scores[word] = _ONLY_A_BEGINNING
            self._loaded.add(character)

    def cut(self, run: str) -> list[str]:
        """The likeliest words. Stretches left as single characters may hide unknown words."""
        ends = self._best_ends(run)
        words: list[str] = []
        singles = start = 0
        while start < len(run):
            end = ends[start]
            if end - start > 1:
                if singles < start:
                    words += self._cut_singles(run[singles:start])
                words.append(run[start:end])
                singles = end
            start = end
        if singles < start:
            words += self._cut_singles(run[singles:])
        return words

    def _best_ends(self, run: str) -> list[int]:
        """For each position, where its word ends in the likeliest reading of the rest."""
        score_of, size = self._scores.get, len(run)
        best, ends = [0.0] * (size + 1), list(range(1, size + 1))
        for start in range(size - 1, -1, -1):
            top, end, score = -math.inf, start + 1, score_of(run[start])
            while score is not None:
                if (total := score + best[end]) >= top and score != _ONLY_A_BEGINNING:
                    top, ends[start] = total, end
                if end == size:
                    break
                end += 1
                score = score_of(run[start:end])
            best[start] = top if top != _ONLY_A_BEGINNING else self._unknown + best[start + 1]
        return ends

    def _cut_singles(self, singles: str) -> Sequence[str]:
        if len(singles) == 1 or self._scores.get(singles, _ONLY_A_BEGINNING) != _ONLY_A_BEGINNING:
            return singles
        return self._guess(singles)


class _DictionaryFile:
    """Lines of "word frequency tag", indexed by their first three bytes: one Han character."""

    def __init__(self, content: bytes) -> None:
        data = np.frombuffer(content, np.uint8)
        word_ends, number_ends, line_ends = np.flatnonzero(data <= ord(" ")).reshape(-1, 3).T
        starts = np.concatenate([[0], line_ends[:-1] + 1])
        frequencies = np.zeros(len(starts), np.int64)
        lines, at = np.arange(len(starts)), word_ends + 1
        while len(lines):
            frequencies[lines] = 10 * frequencies[lines] + data[at] - ord("0")
            going_on = at + 1 < number_ends[lines]
            lines, at = lines[going_on], at[going_on] + 1
        keys = sum(data[starts + byte].astype(np.int64) << (16 - 8 * byte) for byte in range(3))
        self._order = np.argsort(keys, kind="stable")
        self._keys = np.asarray(keys)[self._order]
        self._content, self._columns = content, (starts, word_ends, frequencies)
        self.total = int(frequencies.sum())

    def entries(self, character: str) -> Iterator[tuple[str, int]]:
        key = int.from_bytes(character.encode())
        lines = self._order[slice(*np.searchsorted(self._keys, [key, key + 1]))]
        for start, end, frequency in zip(*(c[lines].tolist() for c in self._columns), strict=True):
            yield self._content[start:end].decode(), frequency


if __name__ == "__main__":
    cuts = _cut_here(sys.stdin.buffer.read().decode().split("\n"))
    sys.stdout.buffer.write("\n".join(map(" ".join, cuts)).encode())
