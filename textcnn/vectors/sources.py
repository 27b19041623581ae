"""From the `vectors` setting to the rows that a run starts with."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from textcnn.config import CORPUS_VECTORS, RunConfig
from textcnn.text.corpus import Corpus
from textcnn.vectors.selection import read_table
from textcnn.vectors.table import VectorTable
from textcnn.vectors.word2vec import train_word2vec


@dataclass(frozen=True, eq=False)
class WordVectors:
    name: str
    origin: str  # a content hash, or a hub revision
    pretrained: bool
    vectors: np.ndarray  # float32 [word, dim], zero where not found
    found: np.ndarray  # bool [word]
    spare: VectorTable  # float16, for words that training never met


def load_vectors(config: RunConfig, words: Sequence[str], training: Corpus) -> WordVectors:
    pretrained = config.vectors != CORPUS_VECTORS
    if pretrained:
        path = Path(config.vectors)
        table = read_table(path, path.name, words, lowercase=config.lowercase)
        name, origin = path.name, hashlib.sha256(path.read_bytes()).hexdigest()
    else:
        table, name, origin = train_word2vec(config, training), CORPUS_VECTORS, ""
    spare = VectorTable(table.words, table.vectors.astype(np.float16))
    return WordVectors(name, origin, pretrained, *table.lookup(words), spare)
