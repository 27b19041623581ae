"""word2vec (Mikolov et al. 2013) on the training texts, and on unlabelled ones if there are any."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from textcnn.config import RunConfig
from textcnn.messages import UserError
from textcnn.text.corpus import Corpus
from textcnn.text.vocabulary import word_counts
from textcnn.vectors import gensim_build
from textcnn.vectors.table import SPARE_WORDS, VectorTable, usual_scale

# A small corpus is read many times and a large one once, so that each takes about this many steps.
_TOKENS_TO_READ = 2_000_000
_MOST_PASSES = 30
# gensim silently drops what a sentence has beyond this.
_LONGEST_SENTENCE = 10_000


def passes(tokens: int) -> int:
    return min(math.ceil(_TOKENS_TO_READ / tokens), _MOST_PASSES)


def train_word2vec(
    config: RunConfig,
    words: Sequence[str],
    corpora: Sequence[Corpus],
    should_stop: Callable[[], bool],
) -> VectorTable:
    """Vectors for `words` and for the commonest others, commonest first, the same for one seed.

    Told to stop, it gives the vectors as far as they have come.
    """
    if not gensim_build.is_installed():
        raise UserError(gensim_build.MISSING.template)
    from gensim.models import Word2Vec

    counts: Counter[str] = Counter()
    for corpus in corpora:
        counts += Counter(dict(zip(corpus.words, word_counts(corpus).tolist(), strict=True)))
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    wanted = {*words, *ranked[:SPARE_WORDS]}

    # More than one worker would make the result depend on the timing of threads.
    model = Word2Vec(
        vector_size=config.dim, sg=config.word2vec == "skip-gram", min_count=1, alpha=0.05,
        seed=config.seed, workers=1,
    )  # fmt: skip
    model.build_vocab_from_freq({word: counts[word] for word in ranked if word in wanted})
    sentences = _Sentences(corpora, should_stop)
    model.train(sentences, total_words=counts.total(), epochs=passes(counts.total()))
    # On little text all vectors lean the same way, which says nothing about any one word.
    vectors = model.wv.vectors - model.wv.vectors.mean(axis=0)
    return VectorTable(list(model.wv.index_to_key), vectors * usual_scale(vectors))


@dataclass(frozen=True)
class _Sentences:
    """Can be read again for each pass, without holding every token as a string."""

    corpora: Sequence[Corpus]
    should_stop: Callable[[], bool]

    def __iter__(self) -> Iterator[list[str]]:
        unasked = _LONGEST_SENTENCE  # tokens since the last question, which may go to the disk
        for corpus in self.corpora:
            for tokens in map(corpus.tokens, range(len(corpus))):
                for first in range(0, len(tokens), _LONGEST_SENTENCE):
                    if unasked >= _LONGEST_SENTENCE:
                        if self.should_stop():
                            return
                        unasked = 0
                    sentence = tokens[first : first + _LONGEST_SENTENCE]
                    unasked += len(sentence)
                    yield sentence
