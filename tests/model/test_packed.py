"""The fast path against the readable network."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.networks import PAIRS, WORDS, corpus_of, random_model, readable_logits
from textcnn.config import MODES, RunConfig
from textcnn.model import inference
from textcnn.model.fast import packed
from textcnn.model.layers import Layers
from textcnn.model.trace import trace
from textcnn.text.tokenizer import Token

pytestmark = pytest.mark.skipif(not packed.HAS_NUMBA, reason="numba is not installed")

configs = st.builds(
    RunConfig,
    widths=st.lists(st.integers(1, 6), min_size=1, max_size=3),
    filters=st.sampled_from([1, 3, 17, 40]),
    dim=st.sampled_from([1, 5, 33]),
    pooling=st.sampled_from(["max", "mean"]),
    activation=st.sampled_from(["relu", "tanh", "identity"]),
)
batches = st.lists(st.text([*WORDS, "?"], max_size=12), min_size=1, max_size=6)


@pytest.mark.parametrize("padding", ["valid", "full"])
@pytest.mark.parametrize("mode", MODES)
@given(config=configs, texts=batches, seed=st.integers(0, 1000))
def test_values_and_gradients_are_the_readable_networks(mode, padding, config, texts, seed):
    config = RunConfig(**config.to_json() | {"mode": mode, "padding": padding})
    model = random_model(config, seed=seed, eighths=True)
    network, layers = model.network, model.layers
    expected = readable_logits(model, texts)
    slopes = torch.randint(-2, 3, expected.shape, generator=torch.Generator().manual_seed(seed)) / 2
    expected.backward(slopes)
    wanted = Layers.gather({name: each.grad for name, each in network.named_parameters()})

    corpus, path = corpus_of(texts), packed.PATHS[config.pooling](network)
    flat = model.lexicon.rows(corpus.words).astype(np.int32)[corpus.ids]
    distinct, batch = path.pack(flat, corpus.offsets, np.arange(len(texts)))
    vectors = model.summed_vectors()[distinct]
    scores = path.scores(packed.slot_scores(vectors, layers.filters), batch).requires_grad_()
    logits = model.classify(path.pool(scores, layers.bias))
    logits.backward(slopes)
    by_filters = torch.full_like(layers.filters, torch.nan)
    by_vectors = path.backward(scores.grad, batch, vectors, by_filters)

    exact = config.pooling == "max" and config.activation != "tanh"
    same = partial(torch.testing.assert_close, rtol=0, atol=0 if exact else 1e-4)
    same(logits, expected)
    same(by_filters, wanted.filters)
    if mode == "static":
        assert len(by_vectors) == 0
    else:
        table = torch.zeros_like(model.vectors).index_add_(0, distinct, by_vectors)
        same(table, network.embedding.weight.grad)


@pytest.mark.parametrize(("pooling", "activation"), PAIRS)
@pytest.mark.parametrize("count", [20, 600], ids=["dense", "packed"])
def test_every_path_finds_the_traces_features(pooling, activation, count):
    config = RunConfig(widths=(1, 3), filters=200, dim=4, pooling=pooling, activation=activation)
    model, texts, seen = random_model(config, eighths=True), many_texts(0)[:count], []
    assert model.can_pack

    def compare(rows, found):
        seen.extend(rows.tolist())
        for at in (0, -1):
            one = trace(model, "", [Token(word, 0, 0) for word in texts[rows[at]]])
            np.testing.assert_allclose(found.pooled[at], one.pooled, atol=1e-5)
            assert found.scores[at].tolist() == one.scores.tolist()
            assert found.winners[at].tolist() == one.winners.tolist()

    inference.Pooler(model).visit(corpus_of(texts), compare)
    assert sorted(seen) == list(range(count))


def many_texts(seed):
    random = np.random.default_rng(seed)
    letters = random.choice([*WORDS, "?"], 5, replace=False)
    return ["".join(random.choice(letters, random.integers(0, 12))) for _ in range(600)]


@pytest.mark.parametrize("table_bytes", [2**20, 700, 1])
@pytest.mark.parametrize("mode", ["rand", "multichannel"])
def test_the_word_table_gives_the_readable_logits_however_small(monkeypatch, mode, table_bytes):
    monkeypatch.setattr(inference, "TABLE_BYTES", table_bytes)
    model = random_model(RunConfig(mode=mode, widths=(2, 3), filters=6, dim=4))
    pooler = inference.Pooler(model)
    for texts in map(many_texts, range(3)):
        expected = readable_logits(model, texts).detach()
        for count in (1, len(texts), 30):  # a few go one by one, through the same table
            found = pooler.logits(corpus_of(texts[:count]))
            np.testing.assert_allclose(found, expected[:count], atol=1e-5)


def test_many_texts_of_unknown_words_alone_get_the_readable_logits():
    model, texts = random_model(RunConfig(widths=(2, 3), filters=6, dim=4)), ["?????"] * 600
    expected = readable_logits(model, texts).detach()
    np.testing.assert_allclose(
        inference.Pooler(model).logits(corpus_of(texts)), expected, atol=1e-5
    )


def test_threads_that_share_a_table_get_their_own_answers(monkeypatch):
    monkeypatch.setattr(inference, "TABLE_BYTES", 700)
    model = random_model(RunConfig(widths=(2, 3), filters=6, dim=4))
    pooler, jobs = inference.Pooler(model), [many_texts(seed) for seed in range(16)]
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(pooler.logits, map(corpus_of, jobs)))
    for texts, logits in zip(jobs, answers, strict=True):
        np.testing.assert_allclose(logits, readable_logits(model, texts).detach(), atol=1e-5)
