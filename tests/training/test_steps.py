"""Whole training steps against stock PyTorch, for every setting that is part of a step."""

import copy
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from tests.networks import PAIRS, WORDS, corpus_of, padded_ids, random_model, readable_logits
from textcnn.config import MODES, RunConfig
from textcnn.model.fast import dense, packed
from textcnn.training.fast.dense_steps import DenseSteps
from textcnn.training.fast.packed_steps import PackedSteps
from textcnn.training.objective import Objective
from textcnn.training.plain_steps import PlainSteps

needs_numba = pytest.mark.skipif(not packed.HAS_NUMBA, reason="numba is not installed")
PATHS = [
    pytest.param("packed", marks=needs_numba),
    "plain",
    "dense",
    pytest.param("cuda", marks=pytest.mark.gpu),
]
BATCH = 3
PLAIN = RunConfig(
    widths=(1, 3), filters=5, dim=4, optimizer="sgd", learning_rate=0.1, dropout=0,
    label_smoothing=0, averaging=0, balance=0, adversarial=0, vector_rate=1, fine_tuning=1,
)  # fmt: skip
SETTINGS = {
    "adadelta": {"optimizer": "adadelta", "learning_rate": 1},
    "adam": {"optimizer": "adam", "learning_rate": 0.01},
    "rate": {"learning_rate": 0.03},
    "rate of the vectors": {"vector_rate": 3, "l2": 0.2, "l2_covers": "all"},
    "decay": {"decay": 0.5, "decay_steps": 4},
    "l2 on the output": {"l2": 0.2, "l2_covers": "output"},
    "l2 on the layers": {"l2": 0.2, "l2_covers": "layers"},
    "l2 on all": {"l2": 0.2, "l2_covers": "all"},
    "l2 on all with decay": {"l2": 0.2, "l2_covers": "all", "decay": 0.5, "decay_steps": 4},
    "l2 with adam": {"l2": 0.2, "l2_covers": "layers", "optimizer": "adam", "learning_rate": 0.01},
    "norm cap": {"max_norm": 0.8},
    "label smoothing": {"label_smoothing": 0.3},
    "adversarial": {"adversarial": 0.3},
    "balance": {"balance": 0.7},
    "averaging": {"averaging": 0.4},
    "padding": {"padding": "valid"},
    **{f"{p} {a}": {"pooling": p, "activation": a, "adversarial": 0.3} for p, a in PAIRS},
}


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)


def examples(multi_label):
    """Each text draws on two words, so that most rows of the table lie idle in each step."""
    random = np.random.default_rng(1)
    pairs = [random.choice([*WORDS, "?"], 2) for _ in range(44)]
    texts = ["".join(random.choice(pair, random.choice([0, 1, 2, 4, 7, 19]))) for pair in pairs]
    if multi_label:
        return texts, random.random((44, 3)) < [0.6, 0.3, 0.1]
    return texts, random.choice(3, 44, p=[0.6, 0.3, 0.1])


def ours(config, path, multi_label=False):
    texts, targets = examples(multi_label)
    model, corpus = random_model(config), corpus_of(texts)
    device = torch.device("cuda" if path == "cuda" else "cpu")
    network = model.network.to(device).train()
    make = {"packed": PackedSteps, "plain": PlainSteps}.get(path, DenseSteps)
    objective = Objective(targets, 3, config, device)
    objective.advance(1000)
    steps = make(model, config, objective, corpus.offsets)
    steps.read(model.lexicon.rows(corpus.words).astype(np.int32)[corpus.ids])
    torch.manual_seed(0)
    for rows in np.split(np.arange(len(texts)), [7 * BATCH]):
        steps.learn(rows, BATCH)
        with steps.settled():
            weights = copy.deepcopy(network).cpu().state_dict()
    return weights


def stock_loss(config, logits, targets, all_targets):
    if targets.ndim > 1:
        counts = torch.tensor(all_targets.sum(0))
        wanted = targets * (1 - config.label_smoothing) + config.label_smoothing / 3
        weight = ((len(all_targets) - counts) / counts) ** config.balance
        losses = F.binary_cross_entropy_with_logits(
            logits, wanted, pos_weight=weight, reduction="none"
        )
        return losses.sum(1).mean()
    weight = torch.tensor(np.bincount(all_targets)).float() ** -config.balance
    losses = F.cross_entropy(
        logits, targets, label_smoothing=config.label_smoothing, reduction="none"
    )
    return (losses * weight[targets] / weight[all_targets].mean()).mean()


def stock(config, multi_label=False):
    texts, targets = examples(multi_label)
    model = random_model(config)
    net = model.network.train()
    vectors, output, rate = net.embedding.weight, net.output.weight, config.learning_rate
    layers = [*net.convolutions.parameters(), *net.output.parameters()]
    filters = [bank.weight for bank in net.convolutions]
    for_layers, for_vectors = {
        "sgd": [torch.optim.SGD] * 2,
        "adadelta": [partial(torch.optim.Adadelta, rho=0.95, eps=1e-6)] * 2,
        "adam": [torch.optim.Adam, torch.optim.SparseAdam],
    }[config.optimizer]
    optimizers = [for_layers(layers, rate), for_vectors([vectors], rate * config.vector_rate)]
    stairs = [
        torch.optim.lr_scheduler.StepLR(o, config.decay_steps, config.decay) for o in optimizers
    ]
    penalised = {
        "output": [output, net.output.bias],
        "layers": [*filters, output],
        "all": [*filters, output, vectors],
    }[config.l2_covers]
    averages = [layer.detach().clone() for layer in layers]

    torch.manual_seed(0)
    for step, first in enumerate(range(0, len(texts), BATCH)):
        batch, wanted = texts[first : first + BATCH], torch.tensor(targets[first : first + BATCH])
        loss = stock_loss(config, readable_logits(model, batch), wanted, targets)
        if config.adversarial and config.mode != "static":
            [slope] = torch.autograd.grad(loss, vectors, retain_graph=True)
            sizes = model.summed_vectors().norm(dim=1, keepdim=True)
            ids, lengths = padded_ids(model, batch)
            pushed = net(ids, lengths, (config.adversarial * sizes * F.normalize(slope))[ids])
            loss = (loss + stock_loss(config, pushed, wanted, targets)) / 2
        net.zero_grad()
        (loss + config.l2 * sum(w.square().sum() for w in penalised) / 2).backward()
        if config.optimizer == "adam" and vectors.grad is not None:
            used = torch.from_numpy(model.lexicon.rows(sorted(set("".join(batch)) - {"?"})))
            vectors.grad = torch.sparse_coo_tensor(
                used[None], vectors.grad[used], vectors.shape, check_invariants=True
            )
        for each in (*optimizers, *stairs):
            each.step()
        if config.max_norm:
            output.data *= (config.max_norm / output.data.norm(dim=1, keepdim=True)).clamp(max=1)
        kept = min(config.averaging, (1 + step) / (10 + step))
        averages = [kept * a + (1 - kept) * w.data for a, w in zip(averages, layers, strict=True)]
    for layer, average in zip(layers, averages, strict=True):
        layer.data = average
    return net.state_dict()


def assert_same(weights, expected):
    torch.testing.assert_close(weights, expected, atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("setting", SETTINGS)
def test_a_setting_changes_training_as_it_does_in_stock_pytorch(setting, path):
    config = replace(PLAIN, **SETTINGS[setting])
    expected, without = stock(config), stock(PLAIN)
    assert max((expected[name] - without[name]).abs().max() for name in expected) > 0.01
    assert_same(ours(config, path), expected)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(("mode", "factor"), [("rand", 1), ("non-static", 0.25)])
def test_fine_tuning_scales_the_rate_and_the_push_of_given_vectors_only(mode, factor, path):
    config = replace(PLAIN, mode=mode, vector_rate=4, adversarial=0.4)
    expected = stock(replace(config, vector_rate=4 * factor, adversarial=0.4 * factor))
    assert_same(ours(replace(config, fine_tuning=0.25), path), expected)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("setting", ["adadelta", "adam", "l2 on all", "adversarial"])
@pytest.mark.parametrize("mode", MODES[1:])
def test_every_mode_trains_as_in_stock_pytorch_and_leaves_frozen_vectors_alone(mode, setting, path):
    config = replace(PLAIN, mode=mode, **SETTINGS[setting])
    weights, start = ours(config, path), random_model(config)
    assert_same(weights, stock(config))
    assert not weights["embedding.weight"][0].any()
    assert torch.equal(weights["embedding.weight"], start.vectors) == (mode == "static")
    if mode == "multichannel":
        assert torch.equal(weights["frozen.weight"], start.frozen)


@pytest.mark.parametrize("path", PATHS)
def test_several_labels_train_as_in_stock_pytorch(path):
    config = replace(PLAIN, balance=0.5, label_smoothing=0.1)
    assert_same(ours(config, path, multi_label=True), stock(config, multi_label=True))


@pytest.mark.parametrize("path", PATHS[:3])
def test_dropout_hides_the_features_that_stock_pytorch_hides(path):
    config = replace(PLAIN, dropout=0.5)
    assert not torch.allclose(
        stock(config)["output.weight"], stock(PLAIN)["output.weight"], atol=0.01
    )
    assert_same(ours(config, path), stock(config))


@pytest.mark.parametrize("path", [PATHS[0], *PATHS[2:]])
@pytest.mark.parametrize("multi_label", [False, True])
def test_focus_trains_on_every_path_as_on_the_plain_one(path, multi_label):
    config = replace(PLAIN, focus=1, adversarial=0.3)
    expected, without = (ours(replace(config, focus=f), "plain", multi_label) for f in (1, 0))
    assert (expected["output.weight"] - without["output.weight"]).abs().max() > 0.01
    assert_same(ours(config, path, multi_label), expected)


@pytest.mark.gpu
def test_a_replayed_step_draws_a_new_dropout_mask():
    config = replace(PLAIN, dropout=0.5, filters=50, learning_rate=1e-8)
    model = random_model(config)
    model.network.cuda().train()
    objective = Objective(np.zeros(1, np.int64), 3, config, torch.device("cuda"))
    steps = DenseSteps(model, config, objective, np.array([0, 3]))
    steps.read(np.array([1, 2, 3], np.int32))
    logits = steps.learn(np.zeros(8, np.int64), 1)
    assert len(np.unique(logits.round(3), axis=0)) == 8


@pytest.mark.parametrize("path", PATHS[2:])
def test_a_batch_too_large_to_pad_trains_the_same_in_groups(monkeypatch, path):
    monkeypatch.setattr(dense, "MOST_POSITIONS", 20)
    config = replace(PLAIN, **SETTINGS["adadelta"])
    assert_same(ours(config, path), stock(config))
