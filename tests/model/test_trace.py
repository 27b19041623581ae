import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.networks import PAIRS, WORDS, random_model, readable_logits
from textcnn.config import MODES, RunConfig
from textcnn.model.trace import trace
from textcnn.text.tokenizer import Token


def traced(text, *, seed=0, eighths=False, **settings):
    config = RunConfig(widths=(1, 2, 4), filters=5, dim=3, **settings)
    tokens = [Token(letter, at, at + 1) for at, letter in enumerate(text)]
    return trace(random_model(config, seed=seed, eighths=eighths), text, tokens)


@given(
    text=st.text([*WORDS, "?"], max_size=10),
    mode=st.sampled_from(MODES),
    padding=st.sampled_from(["valid", "full"]),
    seed=st.integers(0, 1000),
    eighths=st.booleans(),
    pair=st.sampled_from(PAIRS),
)
def test_shares_add_up_to_the_readable_networks_logits(text, mode, padding, seed, eighths, pair):
    settings = {"mode": mode, "padding": padding, "pooling": pair[0], "activation": pair[1]}
    result = traced(text, seed=seed, eighths=eighths, **settings)
    logits = readable_logits(result.model, [text])[0].detach().numpy()
    baseline = readable_logits(result.model, ["?" * len(text)])[0].detach().numpy()
    bias = result.model.layers.output_bias.numpy()

    np.testing.assert_allclose(result.logits, logits, atol=1e-5)
    np.testing.assert_allclose(result.baseline_logits, baseline, atol=1e-5)
    np.testing.assert_allclose(result.filter_shares.sum(0) + bias, logits, atol=1e-5)
    np.testing.assert_allclose(result.word_shares.sum(0), logits - baseline, atol=1e-5)


@pytest.mark.parametrize(("pooling", "activation"), PAIRS)
@pytest.mark.parametrize(("mode", "padding"), [("rand", "full"), ("multichannel", "valid")])
@pytest.mark.parametrize("text", ["ab", "abc?abcabd"])
def test_captums_integrated_gradients_converge_to_the_exact_shares(
    text, padding, mode, pooling, activation
):
    captum = pytest.importorskip("captum.attr")
    result = traced(text, mode=mode, padding=padding, pooling=pooling, activation=activation)
    numbers = captum.IntegratedGradients(result.model.forward).attribute(
        torch.from_numpy(result.vectors)[None],
        target=1,
        additional_forward_args=torch.tensor([len(text)]),
        n_steps=3000,
        method="riemann_middle",
    )
    size = np.abs(result.word_shares[:, 1]).max()
    assert size > 0.01
    np.testing.assert_allclose(
        numbers[0].sum((1, 2)).detach(), result.word_shares[:, 1], atol=min(size / 50, 1e-3)
    )


@pytest.mark.parametrize(("padding", "windows"), [("valid", [3, 2, 1]), ("full", [3, 4, 6])])
def test_feature_maps_have_one_cell_per_window_and_pool_to_their_maximum(padding, windows):
    result = traced("abc", padding=padding)
    assert [bank.maps.shape[1] for bank in result.banks] == windows
    maxima = np.concatenate([bank.maps.max(1) for bank in result.banks])
    np.testing.assert_allclose(result.pooled, maxima)


def test_an_unknown_word_keeps_its_place_and_has_no_share():
    result = traced("a?b")
    assert result.known.tolist() == [True, False, True]
    assert not result.word_shares[1].any()
