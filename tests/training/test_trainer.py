from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.networks import DEVICES, corpus_of
from tests.paper import paper_model
from textcnn import metrics
from textcnn.config import PRESETS, configure
from textcnn.data import catalogue
from textcnn.data.dataset import Dataset, Split
from textcnn.model.inference import Pooler
from textcnn.runs.records import Epoch
from textcnn.text.corpus import Corpus
from textcnn.text.tokenizer import cut_dataset
from textcnn.training.calibration import rare_class_shift
from textcnn.training.epochs import EpochJudge
from textcnn.training.focus import filters_needed
from textcnn.training.job import split_examples
from textcnn.training.objective import Objective, class_weights, prior_logits
from textcnn.training.start import untrained_model
from textcnn.training.trainer import Trainer

SMALL = {"dim": 16, "filters": 8, "epochs": 4, "learning_rate": 0.01}


def prepare(dataset, preset="default", device="cpu", **settings):
    config = configure(preset, **SMALL | settings)
    examples = split_examples(dataset, cut_dataset(dataset, config, None))
    train, dev = examples[Split.TRAIN], examples[Split.DEV]
    model, _ = untrained_model(config, train.corpus, dataset.classes, dataset.multi_label)
    return Trainer(model, config, train, dev, torch.device(device)), examples


def trained(dataset, **settings):
    trainer, examples = prepare(dataset, **settings)
    epochs = [event for event in trainer.run() if isinstance(event, Epoch)]
    return trainer.best_model(), epochs, examples


def scored(model, examples):
    decisions = metrics.decide(Pooler(model).logits(examples.corpus), model.thresholds)
    return metrics.score(decisions, examples.targets, len(model.classes))


@pytest.fixture(scope="module")
def noise(reviews):
    return replace(reviews, targets=np.random.default_rng(0).integers(2, size=len(reviews)))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_learns_a_planted_phrase(reviews, preset, device):
    rate = PRESETS[preset].config.learning_rate
    model, _, examples = trained(
        reviews, preset=preset, device=device, epochs=40, learning_rate=rate
    )
    assert model.vectors.is_cpu
    assert scored(model, examples[Split.TEST]).accuracy >= 0.9


def test_the_same_seed_gives_the_same_run_and_another_seed_another(reviews):
    first, again, other = (trained(reviews, seed=seed)[0].network for seed in (3, 3, 4))
    torch.testing.assert_close(first.state_dict(), again.state_dict(), rtol=0, atol=0)
    assert not torch.equal(first.output.weight, other.output.weight)


@pytest.mark.parametrize("device", DEVICES)
def test_the_best_epoch_is_kept_and_patience_ends_the_run(noise, device):
    model, epochs, examples = trained(noise, epochs=60, patience=5, least_steps=0, device=device)
    accuracies = [epoch.dev_accuracy for epoch in epochs]
    assert 5 < len(epochs) < 60
    assert max(accuracies[:-5]) == max(accuracies)
    assert scored(model, examples[Split.DEV]).accuracy == max(accuracies)


def test_on_few_rows_patience_waits_for_the_floor_and_dev_alone_does_not_choose(noise):
    _, epochs, _ = trained(noise, epochs=60, patience=2)
    assert 800 <= epochs[-1].step < 1200
    assert trained(noise, epochs=60, patience=2, least_steps=0)[1][-1].step < 400
    assert epochs[-1].best
    assert epochs[-1].dev_accuracy < max(epoch.dev_accuracy for epoch in epochs)


def test_a_small_dev_split_vetoes_an_epoch_that_is_clearly_worse():
    judge, right = EpochJudge(configure(), few_rows=True), np.arange(20) < 18
    assert judge.keeps(100, 0.9, 0.3, right)
    assert judge.keeps(200, 0.8, 0.4, np.arange(20) < 16)
    assert not judge.keeps(300, 0.5, 0.7, np.arange(20) < 10)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("multi_label", [False, True])
def test_focus_lets_a_few_filters_carry_an_answer(reviews, multi_label, device):
    labels = [[word for word in ("good", "wba") if word in text] for text in reviews.texts]
    dataset = Dataset.from_texts("", reviews.texts, labels) if multi_label else reviews
    needed = []
    for focus in (0, None):
        settings = {"focus": focus, "filters": 32, "epochs": 14, "learning_rate": 0.003}
        model, _, examples = trained(dataset, preset="legible", device=device, **settings)
        assert scored(model, examples[Split.TEST]).macro_f1 > 0.9
        needed.append(filters_needed(Pooler(model), examples[Split.DEV].corpus))
    assert needed[1] <= 10 < 20 <= needed[0]


def test_filters_needed_on_paper():
    """The shares of "ab" are 4 and 2, of "cc" 6 alone, and of "abcc" 4, 6 and 2."""
    pooler = Pooler(paper_model())
    assert [filters_needed(pooler, corpus_of([text])) for text in ("ab", "cc", "abcc")] == [2, 1, 2]


def test_a_rare_class_is_given_as_often_as_it_occurs():
    logits = np.stack([np.zeros(100), np.linspace(-8, -1, 100)], 1).astype(np.float32)
    shift = rare_class_shift(logits, np.array([0.95, 0.05]))
    assert 4 <= (logits + shift).argmax(1).sum() <= 6
    assert not rare_class_shift(logits + np.float32([0, 1.5]), np.array([0.95, 0.05])).any()


def test_no_patience_runs_every_epoch(noise):
    assert len(trained(noise, epochs=30, patience=0)[1]) == 30


def test_stop_within_the_first_epoch_still_gives_a_model(reviews):
    trainer, _ = prepare(reviews)
    *_, last = trainer.run(should_stop=lambda: True)
    assert isinstance(last, Epoch)
    assert 0 < last.epoch < 1
    assert trainer.best_model() is not None


@pytest.mark.parametrize(("batch_size", "steps"), [(0, 40), (32, 10), (50, 7), (1000, 1)])
def test_an_epoch_has_one_step_per_batch(reviews, batch_size, steps):
    assert trained(reviews, epochs=1, batch_size=batch_size)[1][0].step == steps


def test_word_dropout_hides_that_share_of_words_anew_in_each_epoch(reviews, monkeypatch):
    trainer, _ = prepare(reviews, word_dropout=0.3, epochs=2)
    read, hidden = trainer.steps.read, []
    monkeypatch.setattr(trainer.steps, "read", lambda ids: (hidden.append(ids == 0), read(ids)))
    list(trainer.run())
    assert [each.mean() for each in hidden] == pytest.approx([0.3, 0.3], abs=0.03)
    assert (hidden[0] & hidden[1]).mean() == pytest.approx(0.09, abs=0.03)


def test_the_saved_output_layer_is_centred_and_calibrated(noise):
    model, _, examples = trained(noise, epochs=8, output_scale=1)
    assert model.layers.output.sum(0).abs().max() < 1e-5
    dev = examples[Split.DEV]
    logits = Pooler(model).logits(dev.corpus)
    assert metrics.loss(logits, dev.targets) < metrics.loss(2 * logits, dev.targets)


def test_only_training_words_get_a_row():
    texts = [f"common only{n}x" for n in range(60)]
    dataset = Dataset.from_texts("", texts, ["a", "b"] * 30)
    trainer, _ = prepare(dataset)
    training = {word for row in dataset.rows(Split.TRAIN) for word in texts[row].split()}
    assert set(trainer.model.lexicon.words) == training
    assert prepare(dataset, vocabulary=1)[0].model.lexicon.words == ["common"]


def test_a_rare_class_is_learnt_and_chosen_by_macro_f1(reviews):
    rows = [row for row in range(len(reviews)) if row % 2 == 0 or row < 40]
    texts, labels = [reviews.texts[r] for r in rows], [reviews.labels(r)[0] for r in rows]
    dataset = Dataset.from_texts("", texts, labels)
    assert prepare(dataset)[0].by_f1
    assert not prepare(reviews)[0].by_f1
    model, _, examples = trained(dataset, epochs=25)
    assert scored(model, examples[Split.TEST]).macro_f1 == 1


@pytest.mark.parametrize("device", DEVICES)
def test_several_labels_are_learnt_independently(reviews, device):
    labels = [[word for word in ("good", "wba", "wca") if word in text] for text in reviews.texts]
    dataset = Dataset.from_texts("", reviews.texts, labels)
    model, _, examples = trained(dataset, epochs=25, device=device)
    assert scored(model, examples[Split.TEST]).macro_f1 > 0.9


@pytest.mark.parametrize("part", ["vector", "filter", "output"])
@pytest.mark.parametrize(
    ("shape", "bound", "deviation"),
    [
        ("uniform", 0.5, 0.5 / 3**0.5),
        ("normal", None, 0.5),
        ("truncated", 1, 0.44),
        ("xavier", None, None),
    ],
)
def test_starting_weights_follow_their_distribution(part, shape, bound, deviation):
    settings = {f"{part}_start": shape, f"{part}_scale": 0.5, "bias_start": 0.25}
    config = configure(widths=[3], filters=200, dim=50, spelling_start=False, **settings)
    corpus = Corpus.from_tokens([[f"w{n}" for n in range(149)]])
    model = untrained_model(config, corpus, tuple(map(str, range(40))), False)[0]
    weights, fans = {
        "vector": (model.vectors[1:], 150 + 50),
        "filter": (model.layers.filters, 3 * 50 + 3 * 200),
        "output": (model.layers.output, 200 + 40),
    }[part]
    assert weights.std().item() == pytest.approx(deviation or 0.5 * (2 / fans) ** 0.5, rel=0.04)
    assert bound is None or weights.abs().max().item() == pytest.approx(bound, rel=0.02)
    assert set(model.layers.bias.tolist()) == set(model.layers.output_bias.tolist()) == {0.25}
    assert not model.vectors[0].any()


@pytest.mark.parametrize("balance", [0, 0.5])
@pytest.mark.parametrize("multi_label", [False, True])
def test_the_prior_start_is_the_best_answer_to_a_text_that_says_nothing(multi_label, balance):
    random, shares = np.random.default_rng(0), [0.6, 0.3, 0.1]
    targets = random.random((200, 3)) < shares if multi_label else random.choice(3, 200, p=shares)
    config = configure(balance=balance, label_smoothing=0)
    prior = torch.from_numpy(prior_logits(targets, class_weights(targets, 3, balance)))
    objective = Objective(targets, 3, config, torch.device("cpu"))

    def slope(logits):
        loss = objective.loss(logits.requires_grad_().expand(200, 3), torch.arange(200), None, None)
        return torch.autograd.grad(loss, logits)[0].abs().max()

    assert slope(prior.float()) < 1e-6 < 0.05 < slope(torch.zeros(3))


def test_by_default_a_text_with_no_known_word_gets_the_commonest_class(public_data):
    """In MPQA's short phrases, the words alone can carry the large class's lead."""
    dataset = catalogue.load("mpqa")
    model, *_ = trained(dataset, dim=None, filters=None, learning_rate=None, epochs=3)
    logits = Pooler(model).logits(Corpus.from_tokens([["zzzz"]]))
    assert logits.argmax() == dataset.class_counts().argmax()
