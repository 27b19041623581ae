"""Keeps, of a vector file, only the rows that a run will use."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from textcnn.messages import UserError
from textcnn.text.characters import is_han, usual_form
from textcnn.vectors.files import open_vectors
from textcnn.vectors.table import VectorTable

SPARE_WORDS = 50_000


def spelling(word: str, lowercase: bool) -> str:
    """A source's word as the tokenizer would write it."""
    return usual_form(word.lower() if lowercase else word)


def is_whole_word(word: str) -> bool:
    """Not a phrase such as New_York, nor a marker such as </s> or [CLS]."""
    return len(word) == 1 or word.replace("'", "").isalnum()


def read_table(
    path: Path, name: str, words: Sequence[str], *, lowercase: bool, spare: int = SPARE_WORDS
) -> VectorTable:
    """The file's vectors for `words`, its first `spare` whole words and its Han characters.

    The exact spelling wins; failing that, the first that differs only in case or width.
    """
    wanted = set(words)
    rows: dict[str, np.ndarray] = {}
    inexact = set()
    with open_vectors(path, name) as file:
        for raw, numbers in file.records:
            written = raw.decode(errors="replace")  # word2vec cuts long words inside a character
            word = spelling(written, lowercase)
            if word in rows:
                keep = word in inexact and word == written
            elif spare and is_whole_word(word):
                keep, spare = True, spare - 1
            else:
                keep = word in wanted or (len(word) == 1 and is_han(word))
            if keep:
                rows[word] = file.parse(numbers)
                (inexact.discard if word == written else inexact.add)(word)
        vectors = np.array(list(rows.values()), np.float32).reshape(len(rows), file.dim)
    return checked(VectorTable(list(rows), vectors), name)


def checked(table: VectorTable, name: str) -> VectorTable:
    """Refuses NaN, and numbers that would become infinite when stored in half precision."""
    most = np.finfo(np.float16).max
    usable = (table.vectors.max(axis=1) <= most) & (table.vectors.min(axis=1) >= -most)
    if not usable.all():
        raise UserError(
            'In {name}, the vector of "{word}" holds NaN or a huge number. '
            "Use another copy of the vectors.",
            name=name,
            word=table.words[int(usable.argmin())],
        )
    return table
