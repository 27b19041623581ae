"""From the `vectors` setting to the rows that a run starts with."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from textcnn.config import CORPUS_VECTORS, RunConfig
from textcnn.data.download import Progress
from textcnn.data.files import decode, gather
from textcnn.messages import UserError
from textcnn.text.corpus import Corpus
from textcnn.text.private import hide_private
from textcnn.text.tokenizer import Tokenizer
from textcnn.text.vocabulary import commonest_words, word_counts
from textcnn.vectors import catalogue, hub, uploads
from textcnn.vectors.embeddings import read_model, weights_name
from textcnn.vectors.selection import read_file
from textcnn.vectors.table import SPARE_WORDS, VectorTable, is_han_character
from textcnn.vectors.word2vec import train_word2vec

MISSING_SHOWN = 20


@dataclass(frozen=True, eq=False)
class WordVectors:
    name: str
    origin: str  # a content hash, or a hub revision
    pretrained: bool
    vectors: np.ndarray  # float32 [word, dim], zero where not found
    found: np.ndarray  # bool [word]
    spare: VectorTable  # float16: other words, and Han characters to compose unknown words from


@dataclass(frozen=True)
class Coverage:
    dim: int
    words: float  # the share of distinct words that have a vector
    tokens: float  # the same, counting each occurrence
    missing: list[tuple[str, int]]  # the commonest words without one, and their counts


def load_vectors(
    config: RunConfig,
    words: Sequence[str],
    training: Corpus,
    progress: Progress | None = None,
    should_stop: Callable[[], bool] = lambda: False,
) -> WordVectors:
    """Vectors for `words`. A catalogue name or hub model is downloaded if it is not here yet."""
    pretrained = config.vectors != CORPUS_VECTORS
    if pretrained:
        path = _named_path(config.vectors) or catalogue.obtain(config.vectors, progress)
        table, origin = _read(config, path, words, SPARE_WORDS), _origin(path)
    else:
        if not len(training.ids):
            raise UserError("The training texts have no words for word2vec to learn from.")
        table = train_word2vec(config, words, [training, *unlabelled_texts(config)], should_stop)
        origin = hashlib.sha256(table.vectors.data).hexdigest()
    vectors, found = _look_up(config, table, words)
    spare = _spare(config, table, words)
    return WordVectors(_name(config), origin, pretrained, vectors, found, spare)


def coverage(config: RunConfig, corpus: Corpus) -> Coverage:
    """How well the vectors cover these texts. Downloads nothing and trains nothing."""
    if config.vectors == CORPUS_VECTORS:
        return Coverage(config.dim, 1, 1, [])
    path = _named_path(config.vectors) or catalogue.find(config.vectors)
    if path is None:
        raise UserError(
            "{name} is not on this computer yet. Download it with: textcnn fetch {name}",
            name=config.vectors,
        )
    words = commonest_words(corpus, config.vocabulary)
    table = _read(config, path, words, spare=0)
    _, found = _look_up(config, table, words)
    counts = dict(zip(corpus.words, word_counts(corpus).tolist(), strict=True))
    missing = [(words[at], counts[words[at]]) for at in np.flatnonzero(~found)]
    tokens = 1 - sum(count for _, count in missing) / sum(map(counts.__getitem__, words))
    return Coverage(table.dim, float(found.mean()), tokens, missing[:MISSING_SHOWN])


def further_texts(config: RunConfig) -> list[str]:
    """The lines of the file that the `unlabelled` setting names, if it names one."""
    files = gather(uploads.path_of(config.unlabelled)) if config.unlabelled else []
    return [line for file in files for line in decode(file).split("\n")]


def unlabelled_texts(config: RunConfig) -> list[Corpus]:
    return [Tokenizer(config).corpus(further_texts(config))] if config.unlabelled else []


def _named_path(setting: str) -> Path | None:
    path = uploads.path_of(setting)
    return path if setting and (uploads.is_upload(setting) or path.exists()) else None


def _name(config: RunConfig) -> str:
    """Without the folders, which mean nothing on another computer."""
    path = _named_path(config.vectors)
    return path.name if path else config.vectors


def _origin(path: Path) -> str:
    if path.is_dir():
        return hub.revision(path) or _origin(path / weights_name(path))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read(config: RunConfig, path: Path, words: Sequence[str], spare: int) -> VectorTable:
    read = read_model if path.is_dir() else read_file
    table = read(path, words, lowercase=config.lowercase, spare=spare)
    # Spare rows are stored in half precision, where a larger number would become infinite.
    most = np.finfo(np.float16).max
    usable = (table.vectors.max(axis=1) <= most) & (table.vectors.min(axis=1) >= -most)
    if not usable.all():
        raise UserError(
            'In {name}, the vector of "{word}" holds NaN or a huge number. '
            "Use another copy of the vectors.",
            name=_name(config),
            word=table.words[int(usable.argmin())],
        )
    return table


def _look_up(
    config: RunConfig, table: VectorTable, words: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    vectors, found = table.lookup(words)
    if not found.any():
        raise UserError(
            "{name} has a vector for none of the words in these texts. "
            "Choose vectors in their language, or train word2vec on the texts (corpus).",
            name=_name(config),
        )
    return vectors, found


def _spare(config: RunConfig, table: VectorTable, words: Sequence[str]) -> VectorTable:
    taken = {word for word in words if not is_han_character(word)}
    if config.hide_private:  # a user's own vectors may have been trained on private texts
        taken.update(word for word in table.words if hide_private(word) != word)
    rows = [row for row, word in enumerate(table.words) if word not in taken]
    return VectorTable([table.words[row] for row in rows], table.vectors[rows].astype(np.float16))
