"""With `unknown_scale`, a word that training never met is noise, as in Kim's code."""

import numpy as np
import pytest

import textcnn
from tests.recipes import SMALL
from textcnn.analysis.words import WordSpace
from textcnn.charts.playground import answer as playground
from textcnn.classifier import train_dataset
from textcnn.model.inference import Pooler
from textcnn.model.model import Lexicon, Noise
from textcnn.text.corpus import Corpus
from textcnn.vectors.table import VectorTable


@pytest.fixture(scope="module")
def noisy(reviews, tmp_path_factory):
    folder = tmp_path_factory.mktemp("noisy")
    train_dataset(reviews, folder, "default", SMALL | {"unknown_scale": 0.25})
    return textcnn.load(folder)


def test_noise_is_uniform_within_its_bound_and_depends_on_the_word_alone():
    words = [f"word{number}" for number in range(500)]
    vectors = Noise(40, 0.25).draw(words)
    counts, _ = np.histogram(vectors, 5, (-0.25, 0.25))
    assert counts.sum() == vectors.size
    assert counts == pytest.approx([vectors.size / 5] * 5, rel=0.05)
    assert len(np.unique(vectors, axis=0)) == len(words)
    assert np.array_equal(Noise(40, 0.25).draw(["好", "word7"])[1], vectors[7])


def test_only_words_with_no_vector_get_noise_and_they_stay_unknown():
    noise = Noise(2, 1)
    lexicon = Lexicon(["seen"], VectorTable(["spare"], np.float16([[3, 4]])), noise)
    lookup = lexicon.lookup(["seen", "spare", "new", ""])
    assert lookup.known.tolist() == [True, True, False, False]
    assert lookup.spare.tolist() == [[0, 0], [3, 4], *noise.draw(["new"]).tolist(), [0, 0]]


@pytest.mark.parametrize("repeats", [1, 1000], ids=["readable", "packed"])
def test_prediction_and_explanation_see_the_same_noise(noisy, repeats):
    texts = [["zebra"], ["yak"], ["really", "zebra", "good"]]
    logits = Pooler(noisy.model).logits(Corpus.from_tokens(texts * repeats))[:3]
    traces = [noisy.trace(" ".join(words)) for words in texts]
    np.testing.assert_allclose(logits, [each.logits for each in traces], atol=1e-4)
    assert not np.allclose(logits[0], logits[1], atol=1e-3)
    for each in traces:
        change = each.logits - each.baseline_logits
        np.testing.assert_allclose(each.word_shares.sum(0), change, atol=1e-4)


def test_an_unknown_word_shows_its_share_only_where_it_has_one(noisy, classifier):
    assert 'data-score="?"' in playground.answer(classifier.trace("zebra"), None, None)
    shown = playground.answer(noisy.trace("zebra"), None, None)
    assert "lab-word unknown" in shown
    assert 'data-score="?"' not in shown


def test_noise_gives_an_unknown_word_no_neighbours(noisy):
    space = WordSpace(noisy.model, noisy.model.vectors.numpy())
    assert not space.vectors(["zebra"]).any()
