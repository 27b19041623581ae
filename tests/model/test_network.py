import pytest
import torch

from tests.networks import padded_ids, random_model, readable_logits
from textcnn.config import RunConfig
from textcnn.model.network import TextCNN


def two_word_filter(padding):
    """One number per word (1, 2, -3), and one filter that computes first + 10 * second."""
    network = TextCNN(RunConfig(widths=(2,), filters=1, padding=padding), 3, 1, 2).eval()
    network.vectors.data[1:, 0] = torch.tensor([1.0, 2, -3])
    network.filters.data[:, 0, 0] = torch.tensor([1.0, 10])
    network.bias.data[:] = -1
    network.output.data[:, 0] = torch.tensor([2.0, -1])
    return network


@pytest.mark.parametrize(
    ("padding", "ids", "expected"),
    [
        ("valid", [1, 2, 3], [21, -28]),
        ("full", [1, 2, 3], [10, 21, -28, -3]),
        ("valid", [3], [-3]),
        ("full", [3], [-30, -3]),
    ],
)
def test_window_scores_worked_out_on_paper(padding, ids, expected):
    network = two_word_filter(padding)
    [scores] = network.window_scores(network.embed(torch.tensor([ids])), torch.tensor([len(ids)]))
    assert scores[0, 0, : len(expected)].tolist() == expected
    assert scores[0, 0, len(expected) :].isneginf().all()


def test_logits_worked_out_on_paper():
    network = two_word_filter("valid")
    vectors = network.embed(torch.tensor([[1, 2, 3], [3, 3, 0]]))
    assert network(vectors, torch.tensor([3, 2])).tolist() == [[40, -20], [0, 0]]


@pytest.mark.parametrize("padding", ["valid", "full"])
def test_a_long_neighbour_does_not_change_a_result(padding):
    model = random_model(RunConfig(widths=(1, 3, 5), filters=9, dim=4, padding=padding))
    for text in ["", "a", "abc", "abcdefg"]:
        together = readable_logits(model, [text, "gfe" * 30])[:1]
        torch.testing.assert_close(together, readable_logits(model, [text]))


def test_the_first_of_two_equal_windows_wins():
    model = random_model(RunConfig(widths=(2,), filters=20, dim=4, padding="valid"), eighths=True)
    ids, lengths = padded_ids(model, ["ababab"])
    _, winners = model.network.best_windows(model.network.embed(ids), lengths)
    assert set(winners[0].tolist()) == {0, 1}


def test_multichannel_adds_each_filters_response_to_both_channels():
    model = random_model(RunConfig(mode="multichannel", widths=(2,), filters=3, dim=4))
    ids, lengths = padded_ids(model, ["abcab"])
    vectors = model.network.embed(ids)
    [both], [trained], [frozen] = (
        model.network.window_scores(each, lengths) for each in (vectors, *vectors.split(1, 2))
    )
    assert not torch.allclose(trained, frozen)
    torch.testing.assert_close(both, trained + frozen)
