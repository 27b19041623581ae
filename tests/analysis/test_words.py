from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.networks import WORDS, blank_model, random_model
from tests.paper import paper_model
from textcnn.analysis.words import WordChange, WordMap, WordSpace, leanings
from textcnn.config import configure
from textcnn.model.inference import Pooler
from textcnn.model.model import Lexicon
from textcnn.vectors.table import VectorTable

#                 padding   good    bad     fine    the
START = np.array([[0, 0], [3, 4], [4, 3], [0, 2], [-1, 0]], np.float32)
LAST = np.array([[0, 0], [-3, 4], [4, 0], [0, 2], [-1, 0]], np.float32)


def change(mode="non-static"):
    spare = VectorTable(["great"], np.array([[0, 5]], np.float16))
    model = blank_model(configure(mode=mode), ["good", "bad", "fine", "the"], 2, "ab", spare=spare)
    model.vectors[:] = torch.from_numpy(LAST)
    if model.frozen is not None:
        model.frozen[:] = torch.from_numpy(START)
    return WordChange(model, START)


@pytest.mark.parametrize("mode", ["non-static", "multichannel"])
def test_good_leaves_bad(mode):
    before, after = change(mode).before, change(mode).after
    assert dict(before.neighbours("good", 2)) == pytest.approx({"bad": 24 / 25, "fine": 4 / 5})
    assert dict(after.neighbours("good", 2)) == pytest.approx({"fine": 4 / 5, "the": 3 / 5})
    assert after.similarity("good", "bad") == pytest.approx(-3 / 5)
    assert [each.word for each in after.neighbours("good", among=2)] == ["bad"]


def test_the_words_that_moved_most():
    moves = change().moved_most()
    assert moves == [("good", 6, pytest.approx(7 / 25)), ("bad", 3, pytest.approx(4 / 5))]


def test_spare_words_have_neighbours_and_unknown_ones_have_none():
    words = change()
    assert words.after.neighbours("great", 1) == [("fine", pytest.approx(1))]
    assert words.move("great").distance == 0
    assert words.after.neighbours("zzz") == []
    assert words.after.similarity("zzz", "good") == 0


def test_rounding_of_the_stored_start_is_not_movement():
    model = random_model(configure(mode="static", dim=8))
    stored = model.vectors.half().float().numpy()
    assert (stored != model.vectors.numpy()).any()
    words = WordChange(model, stored)
    assert not words.moved
    assert words.moved_most() == []
    assert words.before.neighbours("a") == words.after.neighbours("a")


def test_a_word_leans_to_the_class_whose_logit_it_raises():
    labels, strengths = leanings(Pooler(paper_model("full")), ["b", "c", "?"])
    assert labels[:2].tolist() == [1, 0]
    assert strengths.tolist() == pytest.approx([2 + 4 / 4, 2 * 2, 0])
    assert leanings(Pooler(paper_model()), [])[0].size == 0


def test_a_flat_space_is_mapped_without_loss():
    space = change().before
    layout = WordMap(space, space.words)
    good, bad, fine, great = layout.place(space, ["good", "bad", "fine", "great"])
    assert layout.kept == pytest.approx(1)
    assert np.linalg.norm(good - bad) == pytest.approx(2**0.5 / 5)
    assert great == pytest.approx(fine)


@pytest.mark.parametrize("method", ["pca", "t-sne"])
def test_one_dimension_and_few_words_still_give_a_map(method):
    model = random_model(configure(dim=1))
    space = WordSpace(model, model.vectors.numpy())
    points = WordMap(space, WORDS, method).place(space, WORDS)
    assert points.shape == (7, 2)
    assert np.ptp(points, axis=0) == pytest.approx([2, 0])  # the only directions are 1 and -1


def test_tsne_keeps_groups_apart_and_puts_a_further_word_in_its_group():
    noise = np.random.default_rng(0).normal(0, 0.05, (42, 6))
    table = (np.eye(6)[np.arange(42) % 2] + noise).astype(np.float32)
    words = [f"w{row}" for row in range(1, 42)]
    space = WordSpace(replace(paper_model(), lexicon=Lexicon(words)), table)
    points = WordMap(space, words[:40], "t-sne").place(space, words)
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 1e9 * np.eye(41)
    assert (distances.argmin(1) % 2 == np.arange(41) % 2).all()
