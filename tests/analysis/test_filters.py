import numpy as np
import pytest

from tests.networks import PAIRS, corpus_of
from tests.paper import TEXTS, paper_model, paper_survey
from textcnn.analysis import filters
from textcnn.analysis.switching import switch_off
from textcnn.data.dataset import Split
from textcnn.model.trace import trace
from textcnn.text.tokenizer import Token


def traced(model, letters):
    return trace(model, letters, [Token(each, at, at + 1) for at, each in enumerate(letters)])


def test_activations_firing_rates_and_dead_filters():
    survey = paper_survey()
    assert survey.activations[:, 0].tolist() == [4, 4, 3, 2, 0, 0, 4, 0]
    assert survey.activations[:, 1].tolist() == [0, 1, 0, 0, 2, 3, 3, 0]
    assert survey.firing_rate.tolist() == [5 / 8, 4 / 8, 5 / 8, 0]
    assert survey.peaks.tolist() == [4, 3, 8, 0]
    assert survey.dead.tolist() == [False, False, False, True]
    assert survey.predicted[:, 1].tolist() == [True] * 4 + [False] * 4


@pytest.mark.parametrize(
    ("phrase", "count"), [("a", 5), ("ab", 3), ("ba", 2), ("aba", 2), ("bc", 1), ("cb", 0)]
)
def test_occurrences_of_a_phrase(phrase, count):
    survey = paper_survey(["ababa", "dabcd", "da"])
    assert survey.occurrences([survey.corpus.words.index(each) for each in phrase]) == count


def test_importance_is_how_much_a_share_varies_so_a_large_idle_weight_has_none():
    survey = paper_survey()
    first, second = (61 / 8 - (17 / 8) ** 2) ** 0.5, (23 / 8 - (9 / 8) ** 2) ** 0.5
    assert survey.importance == pytest.approx([first, 2 * second, first / 2, 0])
    assert survey.ranking.tolist() == [1, 0, 2, 3]


@pytest.mark.parametrize("block", [1, 3, 512])
def test_the_less_important_of_two_twins_is_the_duplicate(monkeypatch, block):
    monkeypatch.setattr(filters, "_FILTERS_PER_BLOCK", block)
    survey = paper_survey()
    assert survey.duplicate_of.tolist() == [-1, -1, 0, -1]
    assert survey.similar(0) == [(2, pytest.approx(1))]
    assert survey.similar(3) == []


@pytest.mark.parametrize(("pooling", "activation"), PAIRS)
def test_every_pair_has_the_traces_activations_and_fires_on_the_same_windows(pooling, activation):
    model = paper_model(pooling=pooling, activation=activation)
    survey = paper_survey(model=model)
    pooled = np.array([traced(model, text).pooled for text in TEXTS])
    assert survey.activations == pytest.approx(pooled, abs=1e-6)
    assert survey.firing_rate.tolist() == [5 / 8, 4 / 8, 5 / 8, 0]
    assert survey.importance == pytest.approx(pooled.std(0) * [1, 2, 0.25, 5], abs=1e-5)
    assert survey.ngrams[0][0][:2] == (("a", "b"), pytest.approx(model.activate(4.0)))
    # Filter 3 scores -9 or -8: nothing to ReLU, next to nothing to tanh, but a signal to identity.
    assert survey.dead.tolist() == [False, False, False, activation != "identity"]
    assert [each.words[0] for each in survey.ngrams[3][:1]] == (
        [] if activation == "relu" else ["a"]
    )


def test_a_filter_that_fires_alike_on_every_text_is_dead():
    model = paper_model(activation="tanh")
    model.layers.bias[3] = 30
    survey = paper_survey(model=model)
    assert (survey.firing_rate[3], survey.dead[3]) == (1, True)


def test_a_large_corpus_is_sampled_but_a_filter_that_fires_once_is_not_dead(monkeypatch):
    monkeypatch.setattr(filters, "MOST_ACTIVATIONS", 4 * 10)
    survey = paper_survey(["dd"] * 500 + ["cc"])
    assert survey.activations.shape == (10, 4)
    assert survey.firing_rate[1] == 0
    assert survey.dead.tolist() == [True, False, True, True]
    assert len(filters.sample_rows(corpus_of(["abcd"] * 50), 50, most_tokens=22)) == 5


def test_the_grid_groups_texts_and_filters_by_class():
    targets = np.array([1, 1, 1, 1, 0, 0, 0, 0])
    grid = filters.activation_grid(paper_survey(), targets, texts=6, filters=3)
    assert grid.text_classes.tolist() == targets[grid.rows].tolist() == [0, 0, 0, 1, 1, 1]
    assert grid.features.tolist() == [1, 0, 2]
    assert grid.activations[:, 1].tolist() == [[4, 4, 3, 2, 0, 0, 4, 0][row] for row in grid.rows]

    edited = paper_survey(model=switch_off(paper_model(), [0]))
    labels = np.array([[text.endswith("c"), text.startswith("a")] for text in TEXTS])
    grid = filters.activation_grid(edited, labels, texts=20, filters=9)
    assert grid.features.tolist() == [1, 3, 2]
    assert sorted(grid.rows[grid.text_classes == 1]) == [0, 3, 4, 6]


def test_a_planted_phrase_is_the_top_ngram_of_the_most_important_filter(classifier):
    training = classifier.corpus.take(classifier.dataset.rows(Split.TRAIN))
    survey = filters.Survey(classifier.pooler, training)
    feature = survey.ranking[0]
    label = classifier.classes[classifier.model.filter_classes[feature]]
    planted = {"positive": "really good", "negative": "quite bad"}[label]
    assert planted in " ".join(survey.ngrams[feature][0].words)
