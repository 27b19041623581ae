import numpy as np
import pytest

from textcnn.text import corpus
from textcnn.text.corpus import Corpus
from textcnn.text.vocabulary import commonest_words

TEXTS = [["b", "a", "b"], [], ["好", "c", "a"], ["d"], []]


def all_tokens(texts):
    return [texts.tokens(row) for row in range(len(texts))]


@pytest.mark.parametrize("rows", [[], [1], [3, 0, 0, 4, 2], np.arange(5)])
def test_take_gives_those_texts_with_the_same_words(rows, monkeypatch):
    monkeypatch.setattr(corpus, "_TOKENS_PER_SLAB", 2)
    whole = Corpus.from_tokens(TEXTS)
    taken = whole.take(rows)
    assert all_tokens(taken) == [TEXTS[row] for row in rows]
    assert taken.words is whole.words
    assert (taken.ids.dtype, taken.offsets.dtype) == (np.int32, np.int64)


@pytest.mark.parametrize("texts", [TEXTS, [], [[]]])
def test_a_saved_corpus_loads_as_it_was(texts, tmp_path):
    Corpus.from_tokens(texts).save(tmp_path / "tokens")
    assert all_tokens(Corpus.load(tmp_path / "tokens")) == texts


def test_the_vocabulary_has_only_words_that_occur_commonest_first():
    training = Corpus.from_tokens(TEXTS).take([0, 2])
    assert commonest_words(training, 10) == ["a", "b", "c", "好"]
    assert commonest_words(training, 1) == ["a"]
    assert commonest_words(training.take([]), 1) == []
