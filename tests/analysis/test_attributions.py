from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from tests.anatomy.traces import trace_of, with_gelu
from tests.networks import PAIRS, random_model
from textcnn.analysis import attributions
from textcnn.analysis.attributions import METHODS, Target, attribute
from textcnn.config import RunConfig
from textcnn.messages import UserError

captum = pytest.importorskip("captum.attr")


def traced(text, multi_label=False, **settings):
    config = RunConfig(widths=(1, 2, 4), filters=5, dim=3, **settings)
    return trace_of(random_model(config, multi_label=multi_label), text)


def direct_call(result, method, label):
    """Captum as its manual has it, on the network itself."""
    network, tokens = result.model.forward, len(result.tokens)
    vectors = torch.tensor(result.vectors)[None].requires_grad_()
    given = {"target": label, "additional_forward_args": torch.tensor([tokens])}
    if method == "occlusion":
        shape = (1, *vectors.shape[2:])
        numbers = captum.Occlusion(network).attribute(vectors, shape, **given).mean((2, 3))
    elif method == "shapley-sampling":
        mask = torch.arange(tokens).view(1, -1, 1, 1)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            sampling = captum.ShapleyValueSampling(network)
            numbers = sampling.attribute(vectors, feature_mask=mask, **given).mean((2, 3))
    else:
        kind = {
            "integrated-gradients": captum.IntegratedGradients,
            "saliency": captum.Saliency,
            "input-x-gradient": captum.InputXGradient,
        }[method]
        numbers = kind(network).attribute(vectors, **given).sum((2, 3))
    return numbers[0].detach().numpy()


@pytest.mark.parametrize("method", list(METHODS)[1:])
@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("abc?abd", {}),
        ("a", {"padding": "valid"}),
        ("gabab", {"mode": "multichannel", "multi_label": True}),
    ],
)
def test_each_method_matches_a_direct_captum_call(method, text, settings):
    result = traced(text, **settings)
    expected = direct_call(result, method, 1)
    assert np.abs(expected).max() > 0.01
    np.testing.assert_allclose(attribute(result, 1, method).scores, expected, atol=1e-5)


@pytest.mark.parametrize("method", [name for name in METHODS if METHODS[name].signed])
def test_one_class_against_another_is_the_difference_of_the_two(method):
    result = traced("abcde")
    first, second = (attribute(result, label, method).scores for label in (0, 2))
    found = attribute(result, Target(0, 2), method).scores
    np.testing.assert_allclose(found, first - second, atol=1e-5)


def test_convergence_error_is_what_the_scores_leave_unexplained():
    result = traced("abcde")
    errors = {name: attribute(result, 1, name).convergence_error for name in METHODS}
    _, delta = captum.IntegratedGradients(result.model.forward).attribute(
        torch.tensor(result.vectors)[None],
        target=1,
        additional_forward_args=torch.tensor([5]),
        return_convergence_delta=True,
    )
    assert errors["integrated-gradients"] == pytest.approx(delta.item(), abs=1e-5)
    assert errors["exact"] == pytest.approx(0, abs=1e-5)
    assert errors["shapley-sampling"] == pytest.approx(0, abs=1e-5)
    unexplained = direct_call(result, "occlusion", 1).sum() - result.word_shares[:, 1].sum()
    assert errors["occlusion"] == pytest.approx(unexplained, rel=0.01)
    assert errors["saliency"] is None


def test_eight_threads_get_the_same_numbers_as_one(classifier):
    texts = ["really good wba", "wbe quite bad wca", "wda wde really good", "bad"]
    questions = [(text, None, method) for method in METHODS for text in texts]
    alone = [classifier.explain(*question) for question in questions]
    with ThreadPoolExecutor(8) as threads:
        together = list(threads.map(lambda question: classifier.explain(*question), questions))
    assert together == alone


def test_shapley_sampling_leaves_the_global_generator_alone():
    result, before = traced("abcde"), torch.get_rng_state()
    attribute(result, 0, "shapley-sampling")
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize("method", ["integrated-gradients", "occlusion", "shapley-sampling"])
def test_a_long_text_goes_in_small_batches_with_progress(method, monkeypatch):
    result, sizes, progress = traced("abcdefg"), [], []
    whole = attribute(result, 0, method).scores
    monkeypatch.setattr(attributions, "_NUMBERS_PER_BATCH", 3 * 7 * 15)
    result.model.network.register_forward_pre_hook(lambda _, given: sizes.append(len(given[0])))
    in_parts = attribute(result, 0, method, progress.append).scores

    np.testing.assert_allclose(in_parts, whole, atol=1e-5)
    assert max(sizes) == 3
    assert progress == sorted(progress)
    assert progress[0] == 0
    assert 0.8 < progress[-1] <= 1


@pytest.mark.parametrize("method", METHODS)
def test_a_blank_text_has_no_scores(method):
    assert attribute(traced(""), 0, method).scores.shape == (0,)


def test_a_text_past_a_methods_limit_and_an_unknown_method_are_refused():
    with pytest.raises(UserError, match="up to 600 tokens, and the text has 601"):
        attribute(traced("a" * 601), 0, "shapley-sampling")
    with pytest.raises(UserError, match="Choose from: exact, integrated-gradients, saliency"):
        attribute(traced("a"), 0, "lime")


@pytest.mark.parametrize("padding", ["full", "valid"])
@pytest.mark.parametrize(("pooling", "activation"), [*PAIRS, ("max", "gelu"), ("mean", "gelu")])
def test_integrated_gradients_converges_to_the_exact_shares(
    pooling, activation, padding, monkeypatch
):
    result = traced(
        "abc?abd", pooling=pooling, activation=activation.replace("gelu", "relu"), padding=padding
    )
    if activation == "gelu":
        result = trace_of(with_gelu(result.model), result.text)
    exact = attribute(result, Target(0, 2), "exact")
    assert exact.convergence_error == pytest.approx(0, abs=1e-5)
    monkeypatch.setattr(attributions, "STEPS", 600)
    found = attribute(result, Target(0, 2), "integrated-gradients").scores
    assert np.abs(exact.scores).max() > 0.05
    # ReLU's gradient jumps on the way, so more steps close in on it only slowly.
    assert found == pytest.approx(exact.scores, abs=3e-3 if activation == "relu" else 1e-5)
