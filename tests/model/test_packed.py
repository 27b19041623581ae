"""The fast path against the readable network."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.networks import WORDS, corpus_of, padded_ids, random_model, readable_logits
from textcnn.config import MODES, RunConfig
from textcnn.model import inference as pooling
from textcnn.model.fast import packed

pytestmark = pytest.mark.skipif(not packed.AVAILABLE, reason="numba is not installed")

configs = st.builds(
    RunConfig,
    widths=st.lists(st.integers(1, 6), min_size=1, max_size=3),
    filters=st.sampled_from([1, 3, 17, 40]),
    dim=st.sampled_from([1, 5, 33]),
)
batches = st.lists(st.text([*WORDS, "?"], max_size=12), min_size=1, max_size=6)


@pytest.mark.parametrize("padding", ["valid", "full"])
@pytest.mark.parametrize("mode", MODES)
@given(config=configs, texts=batches, seed=st.integers(0, 1000))
def test_values_and_gradients_are_the_readable_networks(mode, padding, config, texts, seed):
    config = RunConfig(**config.to_json() | {"mode": mode, "padding": padding})
    model = random_model(config, seed=seed, eighths=True)
    network = model.network
    ids, lengths = padded_ids(model, texts)
    expected, expected_winners = network.best_windows(network.embed(ids), lengths)
    to_best = (
        torch.randint(-2, 3, expected.shape, generator=torch.Generator().manual_seed(seed)) / 2
    )
    expected.backward(to_best)

    corpus, path = corpus_of(texts), packed.Packed(network)
    flat = model.lexicon.rows(corpus.words).astype(np.int32)[corpus.ids]
    distinct, batch = path.pack(flat, corpus.offsets, np.arange(len(texts)))
    vectors = network.embed(distinct).sum(1).detach()
    best, winners = path.best_windows(packed.slot_scores(vectors, network.filters), batch)
    to_filters = torch.full_like(network.filters, torch.nan)
    to_vectors = path.backward(to_best, winners, batch, vectors, to_filters)

    assert torch.equal(best, expected)
    assert torch.equal(winners.long(), expected_winners)
    assert torch.equal(to_filters, network.filters.grad)
    if mode == "static":
        assert len(to_vectors) == 0
    else:
        table = torch.zeros_like(network.vectors).index_add_(0, distinct, to_vectors)
        assert torch.equal(table, network.vectors.grad)


def many_texts(seed):
    random = np.random.default_rng(seed)
    letters = random.choice([*WORDS, "?"], 5, replace=False)
    return ["".join(random.choice(letters, random.integers(0, 12))) for _ in range(600)]


@pytest.mark.parametrize("table_bytes", [2**20, 700, 1])
@pytest.mark.parametrize("mode", ["rand", "multichannel"])
def test_the_word_table_gives_the_readable_logits_however_small(monkeypatch, mode, table_bytes):
    monkeypatch.setattr(pooling, "TABLE_BYTES", table_bytes)
    model = random_model(RunConfig(mode=mode, widths=(2, 3), filters=6, dim=4))
    pooler = pooling.Pooler(model)
    for texts in map(many_texts, range(3)):
        expected = readable_logits(model, texts).detach()
        np.testing.assert_allclose(pooler.logits(corpus_of(texts)), expected, atol=1e-5)


def test_threads_that_share_a_table_get_their_own_answers(monkeypatch):
    monkeypatch.setattr(pooling, "TABLE_BYTES", 700)
    model = random_model(RunConfig(widths=(2, 3), filters=6, dim=4))
    pooler, jobs = pooling.Pooler(model), [many_texts(seed) for seed in range(16)]
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(pooler.logits, map(corpus_of, jobs)))
    for texts, logits in zip(jobs, answers, strict=True):
        np.testing.assert_allclose(logits, readable_logits(model, texts).detach(), atol=1e-5)
