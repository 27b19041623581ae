"""word2vec on the training texts, and on unlabelled ones if there are any."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from textcnn.config import RunConfig
from textcnn.text.corpus import Corpus
from textcnn.vectors.table import VectorTable


@dataclass(frozen=True)
class _Sentences:
    corpora: Sequence[Corpus]

    def __iter__(self) -> Iterator[list[str]]:
        for corpus in self.corpora:
            yield from map(corpus.tokens, range(len(corpus)))


def train_word2vec(config: RunConfig, training: Corpus) -> VectorTable:
    from gensim.models import Word2Vec

    model = Word2Vec(
        _Sentences([training]), vector_size=config.dim, sg=config.word2vec == "skip-gram",
        min_count=1, seed=config.seed, workers=1,
    )  # fmt: skip
    return VectorTable(list(model.wv.index_to_key), model.wv.vectors)
