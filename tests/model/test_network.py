import ast
from pathlib import Path

import pytest
import torch

from tests.networks import PAIRS, blank_model, padded_ids, random_model, readable_logits
from textcnn.config import SETTINGS, RunConfig
from textcnn.model import network


def two_word_filter(**settings):
    """One number per word (1, 2, -3), and one filter that computes first + 10 * second - 1."""
    model = blank_model(RunConfig(widths=(2,), filters=1, **settings), "abc", 1, "xy")
    model.vectors[1:, 0] = torch.tensor([1.0, 2, -3])
    model.layers.filters[:, 0, 0] = torch.tensor([1.0, 10])
    model.layers.bias[:] = -1
    model.layers.output[:, 0] = torch.tensor([2.0, -1])
    return model.network


# The windows of "abc" score 20 and -29, and with full padding also 9 and -4; that of "c", -4.
@pytest.mark.parametrize(
    ("padding", "pooling", "activation", "pooled"),
    [
        ("valid", "max", "relu", [20, 0]),
        ("valid", "max", "identity", [20, -4]),
        ("valid", "mean", "relu", [10, 0]),
        ("valid", "mean", "identity", [-4.5, -4]),
        ("valid", "mean", "tanh", [0, -0.9993]),
        ("full", "mean", "relu", [7.25, 0]),
        ("full", "mean", "identity", [-1, -17.5]),
    ],
)
def test_logits_worked_out_on_paper(padding, pooling, activation, pooled):
    net = two_word_filter(padding=padding, pooling=pooling, activation=activation)
    expected = torch.tensor(pooled)[:, None] * torch.tensor([2.0, -1])
    torch.testing.assert_close(
        net(torch.tensor([[1, 2, 3], [3, 0, 0]])), expected, atol=1e-3, rtol=0
    )


@pytest.mark.parametrize(("pooling", "activation"), PAIRS)
@pytest.mark.parametrize("padding", ["valid", "full"])
def test_a_long_neighbour_does_not_change_a_result(padding, pooling, activation):
    settings = {"padding": padding, "pooling": pooling, "activation": activation}
    model = random_model(RunConfig(widths=(1, 3, 5), filters=9, dim=4, **settings))
    for text in ["", "a", "abc", "abcdefg"]:
        together = readable_logits(model, [text, "gfe" * 30])[:1]
        torch.testing.assert_close(together, readable_logits(model, [text]))


def test_the_first_of_two_equal_windows_takes_the_whole_gradient():
    model = random_model(RunConfig(widths=(2,), filters=20, dim=4, padding="valid"), eighths=True)
    extra = torch.zeros(1, 6, 4, requires_grad=True)
    model.network(*padded_ids(model, ["ababab"]), extra).sum().backward()
    assert extra.grad[0].any(1).tolist() == [True, True, True, False, False, False]


def test_multichannel_adds_each_filters_response_to_both_channels():
    config = RunConfig(mode="multichannel", pooling="mean", activation="identity", filters=3, dim=4)
    model = random_model(config)
    model.layers.bias.zero_()
    model.layers.output_bias.zero_()
    channels = model.embed(model.lexicon.lookup("abcab"))[None].split(1, 2)
    trained, frozen = (model.forward(each, torch.tensor([5])) for each in channels)
    assert not torch.allclose(trained, frozen)
    torch.testing.assert_close(readable_logits(model, ["abcab"]), trained + frozen)


def test_the_file_is_short_needs_only_torch_and_names_its_layers():
    source = Path(network.__file__).read_text(encoding="utf-8")
    assert source.count("\n") < 100
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert getattr(node, "module", node.names[0].name).split(".")[0] == "torch"
    shown = str(network.TextCNN(torch.zeros(9, 4), classes=2))
    assert all(name in shown for name in ("Embedding", "Conv1d", "ReLU", "Dropout", "Linear"))
    assert SETTINGS["activation"].choices == tuple(network.ACTIVATIONS)
    assert SETTINGS["pooling"].choices == tuple(network.POOLINGS)
