from itertools import product

import numpy as np
import pytest
import torch
from torch import nn

from tests.networks import PAIRS, blank_model, corpus_of, random_model
from tests.paper import paper_model, paper_survey
from textcnn.analysis.filters import Survey
from textcnn.analysis.one_filter import FilterStudy, Match, best_words, find_threshold
from textcnn.analysis.switching import switch_off
from textcnn.config import MODES, configure
from textcnn.model.inference import Pooler
from textcnn.model.trace import trace
from textcnn.text.tokenizer import Token


def spelt(matches):
    return ["".join(word or "_" for word in match.words) for match in matches]


def test_top_ngrams_are_distinct_and_split_into_slot_scores():
    top = FilterStudy(paper_survey(), 0).top
    assert spelt(top) == ["ab", "bb", "ad"]
    assert [(match.slots, match.activation) for match in top] == [
        ((2, 3), 4),
        ((1, 3), 3),
        ((2, 1), 2),
    ]


def test_a_window_over_the_edge_keeps_its_word_in_the_right_slot():
    study = FilterStudy(paper_survey(["b", "a"], paper_model("full")), 0)
    assert study.top == [Match(0, -1, ("", "b"), (0, 3), 2), Match(1, 0, ("a", ""), (2, 0), 1)]


def test_the_threshold_is_the_lowest_activation_that_is_pure_enough():
    # From the top: 4 4 4 3 2, of which one 4 ("abcc") is called "no".
    assert FilterStudy(paper_survey(), 0).threshold == (2, 4 / 5, 5 / 8)
    assert FilterStudy(paper_survey(), 0, purity=0.9).threshold is None
    # 3 3 2 are called "no", and 1 ("cab") is not.
    assert FilterStudy(paper_survey(), 1, purity=0.8).threshold == (2, 1, 3 / 8)
    assert FilterStudy(paper_survey(), 1).threshold == (1, 3 / 4, 4 / 8)


def test_a_threshold_never_splits_a_tie_or_lets_zero_through():
    agrees = np.array([True, True, False, True])
    assert find_threshold(np.array([3.0, 2, 2, 0]), agrees, 0.75) == (3, 1, 1 / 4)


def test_bands_cover_the_range_with_their_shares_of_texts():
    bands = FilterStudy(paper_survey(), 0).bands(2)
    assert [band[:3] for band in bands] == [(2, 4, 4 / 8), (0, 2, 1 / 8)]
    assert [spelt(band.examples) for band in bands] == [["ab", "bb"], ["ad"]]


def test_best_words_for_each_slot():
    assert best_words(paper_model(), 0, 2) == [[("a", 2), ("b", 1)], [("b", 3), ("d", 1)]]


def test_a_negative_ngram_would_pass_but_for_one_word():
    # "a?" gives 1 and sets the threshold. "ac" would match it but for c; "bc" would reach only 0.
    study = FilterStudy(paper_survey(["ab", "a?", "bc", "dac"]), 0, purity=1)
    assert study.threshold.activation == 1
    assert study.negatives == [Match(3, 1, ("a", "c"), (2, -2), 0)]
    assert FilterStudy(paper_survey(), 0).negatives == []


def test_patterns_fill_different_slots():
    config = configure(widths=2, filters=1, padding="valid")
    model = blank_model(config, "abcdwxyzmn", 2, ("no", "yes"))
    strengths = torch.tensor([3.0, 3.1, 3.2, 3.3, 0, 0, 0, 0, 0, 0])
    model.vectors[1:] = torch.stack([strengths, strengths.roll(4) / 2], 1)
    model.layers.filters[:, 0] = torch.eye(2)
    model.layers.output[1] = 1
    early, late = ["am", "bm", "cm", "dn"], ["mw", "mx", "ny", "nz"]
    first, second = FilterStudy(paper_survey(early + late, model), 0).patterns
    assert (sorted(spelt(first.members)), sorted(spelt(second.members))) == (early, late)
    assert first.slots == pytest.approx((3.15, 0))
    assert second.slots == pytest.approx((0, 1.575))


@pytest.mark.parametrize(("pooling", "activation"), PAIRS)
def test_the_threshold_is_a_window_that_fires_and_the_bands_hold_all_that_is_heard(
    pooling, activation
):
    model = paper_model(pooling=pooling, activation=activation)
    study = FilterStudy(paper_survey(model=model), 0, purity=0.01)
    # The strongest windows score 4 4 3 2 -1 -3 4 0.
    assert study.threshold.activation == pytest.approx(model.activate(2.0))
    assert study.threshold.coverage == 5 / 8
    assert sum(band.share for band in study.bands()) == (5 / 8 if activation == "relu" else 1)


def test_a_dead_filter_and_one_that_is_off():
    dead = FilterStudy(paper_survey(), 3)
    assert (dead.top, dead.bands(), dead.patterns, dead.negatives) == ([], [], [], [])
    assert dead.threshold is None
    off = FilterStudy(paper_survey(model=switch_off(paper_model(), [1])), 1, purity=0.1)
    assert off.threshold is None
    assert spelt(off.top)[0] == "cc"


@pytest.mark.parametrize(
    "settings",
    [{"mode": mode, "padding": padding} for mode, padding in product(MODES, ["valid", "full"])]
    + [{"pooling": pooling, "activation": activation} for pooling, activation in PAIRS[1:]]
    + [{"pooling": "max", "activation": "gelu"}, {"pooling": "mean", "activation": "gelu"}],
)
def test_every_match_has_the_readable_networks_activation(settings):
    gelu = settings.get("activation") == "gelu"
    own = {"activation": None} if gelu else {}
    model = random_model(configure(widths=(1, 3), filters=2, dim=4, **settings | own))
    if gelu:
        model.network.activation = nn.GELU()
    model.layers.bias.abs_()  # so that even the empty text fires
    texts = ["", "a", "gb", "abcdefg", "g?fe", "ccc", "dbafge", "ea"]
    survey = Survey(Pooler(model), corpus_of(texts))
    for feature in range(4):
        study = FilterStudy(survey, feature, purity=0.3)
        weaker = [match for band in study.bands() for match in band.examples]
        assert study.top and weaker
        for match in study.top + weaker + study.negatives:
            tokens = [Token(word, 0, 0) for word in texts[match.row]]
            bank = trace(model, "", tokens).banks[feature // 2]
            assert any(match.words)
            expected = bank.maps[feature % 2, match.first + bank.margin]
            assert match.activation == pytest.approx(expected, abs=1e-5)
