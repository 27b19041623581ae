import numpy as np
import pytest
import torch
import torch.nn.functional as F

from tests.networks import blank_model
from textcnn.analysis import probes
from textcnn.analysis.words import WordSpace
from textcnn.config import configure
from textcnn.model.inference import Pooler
from textcnn.model.trace import trace
from textcnn.text.corpus import Corpus
from textcnn.text.tokenizer import Token


@pytest.fixture
def model():
    """One number a word. Filter 0 copies it and speaks for "yes"; filter 1 negates it."""
    config = configure("diagram", widths=1, filters=2)
    model = blank_model(config, ["a", "b", "mark"], 1, ("no", "yes"))
    model.vectors[1:, 0] = torch.tensor([1.0, 2, 9])
    model.layers.filters[0, :, 0] = torch.tensor([1.0, -1])
    model.layers.output[:] = torch.tensor([[0.0, 1], [1, 0]])
    return model


def test_a_gradient_reaches_only_the_winning_window_of_an_open_filter(model):
    back = probes.backward(model, ["a", "b", "a", "b"], label=0)
    yes = np.exp(2) / (1 + np.exp(2))
    assert back.loss == pytest.approx(-np.log(1 - yes))
    assert back.logit_gradients == pytest.approx([-yes, yes])
    assert back.pooled_gradients == pytest.approx([yes, -yes])
    assert back.map_gradients[0] == pytest.approx(np.array([[0, yes, 0, 0], [0, 0, 0, 0]]))
    assert back.zeros == 7 / 8


@pytest.mark.parametrize("shape", [(7, 2, 0, 1), (7, 3, 2, 2), (8, 3, 0, 4), (1, 3, 1, 1)])
def test_the_calculator_counts_as_a_convolution_does(shape):
    length, width, padding, stride = shape
    out = F.conv1d(torch.ones(1, length), torch.ones(1, 1, width), None, stride, padding)
    assert len(probes.window_starts(*shape)) == out.shape[1]


def test_dropout_scales_what_it_keeps_so_that_the_mean_is_the_test_time_logit(model):
    masks = probes.dropout_masks(trace(model, "b", [Token("b", 0, 1)]), 1, rate=0.75, count=20_000)
    assert set(masks.logits.tolist()) == {0, 8}
    assert masks.logits.mean() == pytest.approx(2, abs=0.1)


def test_the_filter_that_a_marker_raises_is_the_cheat(model):
    texts = [["a"], ["b"]]
    plain, marked = map(Corpus.from_tokens, (texts, [[*words, "mark"] for words in texts]))
    effects = probes.marker_effects(Pooler(model), plain, marked)
    assert effects == pytest.approx([7.5 / 0.5, 0])
    assert probes.cheating_filters(model, effects, label=1) == [0]
    assert probes.cheating_filters(model, effects, label=0) == []


def test_neighbours_of_the_same_kind(model):
    space = WordSpace(model, model.vectors.numpy())
    assert probes.kept_together(space, {"letters": ["a", "b"]}) == 0.5


def test_moving_and_parting_a_pair():
    assert "".join(probes.moved_pair(list("ABxyz"), 2)) == "xyABz"
    assert "".join(probes.parted_pair(list("ABxyz"))) == "AxyzB"
