import random
import sys

import numpy as np
import pytest

from textcnn.config import configure
from textcnn.messages import UserError
from textcnn.text.corpus import Corpus
from textcnn.vectors.sources import load_vectors

TOPICS = [[f"{topic}{number}" for number in range(30)] for topic in ("food", "film")]
WORDS = TOPICS[0] + TOPICS[1]


def train(texts=None, words=WORDS, **settings):
    chance = random.Random(0)
    texts = texts or [chance.choices(TOPICS[row % 2], k=10) for row in range(300)]
    config = configure(vectors="corpus", dim=8, **settings)
    return load_vectors(config, words, Corpus.from_tokens(texts))


@pytest.mark.parametrize("method", ["skip-gram", "cbow"])
def test_words_of_one_topic_end_up_together(method):
    given = train(word2vec=method)
    assert not given.pretrained and given.found.all()
    alike = given.vectors @ given.vectors.T > 0
    assert np.array_equal(alike, np.kron(np.eye(2), np.ones((30, 30))))


def test_without_gensim_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(UserError, match="textcnn install-gensim"):
        train()


def test_the_seed_and_the_method_fix_the_vectors():
    first = train().vectors
    assert np.array_equal(first, train().vectors)
    assert not np.array_equal(first, train(seed=1).vectors)
    assert not np.array_equal(first, train(word2vec="cbow").vectors)


def test_unlabelled_text_in_any_encoding_brings_spare_words(tmp_path):
    (tmp_path / "more.txt").write_text("Tasty food1\r\n\r\nfilm2 Dull\r\n", encoding="utf-16")
    assert sorted(train(unlabelled=str(tmp_path / "more.txt")).spare.words) == ["dull", "tasty"]
    with pytest.raises(UserError, match=r"absent\.txt"):
        train(unlabelled=str(tmp_path / "absent.txt"))


def test_it_stops_soon_after_it_is_told_to(monkeypatch):
    corpus, read = Corpus.from_tokens([WORDS] * 1000), []
    monkeypatch.setattr(Corpus, "tokens", lambda _, row: read.append(row) or WORDS)
    config = configure(vectors="corpus", dim=8)
    given = load_vectors(config, WORDS, corpus, should_stop=lambda: len(read) > 100)
    assert 100 < len(read) < 300  # of 30 passes over 1,000 texts
    assert np.isfinite(given.vectors).all()


def test_one_word_is_enough_and_none_is_not():
    assert np.isfinite(train([["good"]], ["good"]).vectors).all()
    with pytest.raises(UserError, match="no words"):
        train([[]], [])
