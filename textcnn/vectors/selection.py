"""Keeps, of a vector file, only the rows that a run will use."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from textcnn.text.characters import is_han, usual_form
from textcnn.text.chinese import simplified
from textcnn.vectors.files import open_vectors
from textcnn.vectors.table import VectorTable, is_han_character, is_whole_word


def read_file(path: Path, words: Sequence[str], *, lowercase: bool, spare: int) -> VectorTable:
    """The file's vectors for `words`, for its first `spare` whole words and its Han characters.

    The file's words are spelled as the tokenizer would. Where several then coincide, the one that
    was already spelled so wins, else the first: these files list the commonest words first.
    """
    wanted, chinese = set(words), any(map(is_han, words))
    rows: dict[str, np.ndarray] = {}
    respelled: set[str] = set()
    with open_vectors(path) as file:
        for raw, numbers in file.records:
            written = raw.decode(errors="replace")  # word2vec cuts long words inside a character
            word = usual_form(written.lower() if lowercase else written)
            if chinese and is_han(word):
                word = simplified(word)
            if word in rows:
                keep = word == written and word in respelled
            elif spare and is_whole_word(word):
                keep, spare = True, spare - 1
            else:
                keep = word in wanted or is_han_character(word)
            if keep:
                rows[word] = file.parse(numbers)
                (respelled.discard if word == written else respelled.add)(word)
        vectors = np.array(list(rows.values()), np.float32).reshape(len(rows), file.dim)
    return VectorTable(list(rows), vectors)
