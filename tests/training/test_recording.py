import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from textcnn.analysis.ngrams import top_ngrams
from textcnn.config import configure
from textcnn.data.dataset import Split
from textcnn.messages import UserError
from textcnn.model.fast import packed
from textcnn.model.inference import Pooler
from textcnn.model.layers import Layers
from textcnn.runs.archive import export_run, import_run
from textcnn.runs.recording import MOST_BYTES, RECORDING, load_recording, save_recording
from textcnn.runs.records import Epoch
from textcnn.runs.run import OWN_DATA, Run
from textcnn.text.corpus import Corpus
from textcnn.text.tokenizer import cut_dataset
from textcnn.training import recording
from textcnn.training.job import new_info, split_examples, train_run
from textcnn.training.phrase_sample import PhraseSample
from textcnn.training.start import untrained_model
from textcnn.training.trainer import Trainer

SMALL = {"dim": 8, "filters": 4, "epochs": 3, "patience": 0, "learning_rate": 0.02}


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(recording, "BUDGET", np.inf)


@pytest.fixture(params=["packed", "plain", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request, monkeypatch):
    if request.param == "plain":
        monkeypatch.setattr(packed, "HAS_NUMBA", False)
    return torch.device("cuda" if request.param == "cuda" else "cpu")


def prepared(dataset, device="cpu", **settings):
    config = configure("britz2015", **SMALL | settings)
    examples = split_examples(dataset, cut_dataset(dataset, config, None))
    train = examples[Split.TRAIN]
    model, _ = untrained_model(config, train.corpus, dataset.classes, dataset.multi_label)
    return Trainer(model, config, train, examples[Split.DEV], torch.device(device)), train


def recorded(trainer, train):
    recorder = recording.Recorder(trainer, train.corpus)
    for event in trainer.run():
        if isinstance(event, Epoch):
            recorder.after(event.epoch, event.seconds)
    return recorder.finish(trainer.best_model())


@pytest.mark.parametrize(
    "settings",
    [
        {"averaging": 0.9, "word_dropout": 0.2},
        {"optimizer": "sgd", "l2": 0.01, "l2_covers": "all"},
    ],
)
def test_recording_does_not_change_the_result(reviews, device, settings):
    watched, train = prepared(reviews, device, **settings)
    recorded(watched, train)
    alone, _ = prepared(reviews, device, **settings)
    list(alone.run())
    exactly = {"rtol": 0, "atol": 0 if device.type == "cpu" else 1e-3}
    for pair in ((watched.model, alone.model), (watched.best_model(), alone.best_model())):
        torch.testing.assert_close(*(model.network.state_dict() for model in pair), **exactly)


def test_norms_and_zeros_are_those_that_autograd_gives(reviews, device):
    # A rate of almost nothing, so that the third step has the gradient of the first.
    one_batch = {"batch_size": 1000, "dropout": 0, "optimizer": "sgd", "learning_rate": 1e-8}
    settings = one_batch | {"widths": (1, 3), "padding": "full", "vocabulary": 30}
    found = recorded(*prepared(reviews, device, **settings))

    trainer, (corpus, targets) = prepared(reviews, **settings)
    network, lexicon = trainer.model.network, trainer.model.lexicon
    texts = [torch.from_numpy(lexicon.rows(corpus.tokens(row))) for row in range(len(corpus))]
    ids = torch.nn.utils.rnn.pad_sequence(texts, batch_first=True)
    logits = network(ids, torch.from_numpy(corpus.lengths))
    F.cross_entropy(logits, torch.from_numpy(targets)).backward()
    parts = [(network.embedding.weight.data[1:], network.embedding.weight.grad[1:])]
    parts += [(bank.weight.data, bank.weight.grad) for bank in network.convolutions]
    gradients = Layers.gather({name: each.grad for name, each in network.named_parameters()})
    parts += list(zip(trainer.model.layers, gradients, strict=True))[1:]
    assert [layer.width for layer in found.layers] == [0, 1, 3, 0, 0, 0]
    for layer, (weights, gradient) in zip(found.layers, parts, strict=True):
        assert layer.size == weights.numel() == sum(layer.weights[0].counts)
        assert layer.weights[0].norm == pytest.approx(weights.norm().item(), rel=1e-4)
        assert layer.gradients[-1].norm == pytest.approx(gradient.norm().item(), rel=1e-2)
        zeros = (gradient == 0).float().mean().item()
        assert layer.gradients[-1].zeros == pytest.approx(zeros, abs=1e-4)


def test_a_histogram_on_paper():
    spread = recording._spread(np.array([[-4, 0, 0.01], [0, 4, 4]], np.float32), size=8)
    assert spread[:3] == pytest.approx((48**0.5, 0.5, 4), abs=1e-4)
    assert spread.counts == [1, *[0] * 14, 1, *[0] * 14, 2]


def test_frozen_vectors_have_no_gradients(reviews, tmp_path):
    (tmp_path / "v.txt").write_text("good 1 0\nbad 0 1\n", encoding="utf-8")
    found = recorded(*prepared(reviews, mode="static", vectors=str(tmp_path / "v.txt")))
    assert [len(layer.gradients) for layer in found.layers[:2]] == [0, 3]


def test_a_planted_phrase_emerges_from_noise(reviews):
    found = recorded(*prepared(reviews, widths=2, epochs=6))
    assert found.epochs == list(range(7))
    planted = {0: {"quite", "bad"}, 1: {"really", "good"}}

    def on_top(moment):
        return [bool(planted[f.label] & set(f.phrases[moment][0].words)) for f in found.filters]

    assert {each.label for each in found.filters[:2]} == {0, 1}
    assert all(on_top(-1)[:2])
    assert sum(on_top(0)) < sum(on_top(-1))


@pytest.mark.parametrize("padding", ["full", "valid"])
def test_the_top_phrase_is_the_one_that_the_network_pools(reviews, padding):
    model = prepared(reviews, widths=3, padding=padding, bias_start=9)[0].model
    corpus = Corpus.from_tokens([["good"], [], ["really", "good", "wba", "wca"], ["quite", "bad"]])
    sample = PhraseSample(corpus, model)
    vectors = model.embed(model.lexicon.lookup(sample.words)).sum(1)
    for feature, [best, *_] in enumerate(top_ngrams(Pooler(model), corpus.take([0, 2, 3]))):
        table = vectors @ model.layers.filters[model.slots(feature)].T
        [[phrase, *_]] = sample.top(table[..., None].numpy(), np.array([9.0]))
        assert phrase == (best.words, pytest.approx(best.activation, abs=1e-3))


def test_each_moment_names_the_class_that_its_filter_spoke_for_then(reviews):
    trainer, train = prepared(reviews, output_scale=0)
    recorder, then = recording.Recorder(trainer, train.corpus), [[-1] * 12]
    for event in trainer.run():
        if isinstance(event, Epoch):
            if event.epoch == 3:  # after the kept epoch was chosen, every filter changes sides
                trainer.model.layers.output.neg_()
            recorder.after(event.epoch, event.seconds)
            then.append(trainer.model.filter_classes.tolist())
    for followed in recorder.finish(trainer.best_model()).filters:
        assert followed.labels == [labels[followed.feature] for labels in then]
        assert followed.labels[-1] != followed.label


def test_with_no_time_to_spare_only_the_start_and_the_end_are_kept(reviews, monkeypatch):
    monkeypatch.setattr(recording, "BUDGET", -1)
    assert recorded(*prepared(reviews)).epochs == [0, 3]


def test_the_longest_run_of_the_most_banks_stays_small(reviews, tmp_path):
    trainer, train = prepared(reviews, widths="13 14 15 16 17 18 19 20")
    recorder = recording.Recorder(trainer, train.corpus)
    list(trainer.run())
    for epoch in range(1, 1001):
        recorder.after(epoch, 1)
    found = recorder.finish(trainer.best_model())
    save_recording(Run(tmp_path), found)
    assert len(found.epochs) <= 50
    assert found.epochs[:9] == list(range(9))
    assert found.epochs[-1] == 1000
    assert (tmp_path / RECORDING).stat().st_size < MOST_BYTES / 16


def test_a_run_that_keeps_no_weights_records_nothing(reviews, tmp_path):
    info = new_info(reviews, configure(**SMALL, device="cpu"), "")
    run = Run.create(tmp_path / "run", replace(info, keep_weights=False))
    reviews.save(run.folder / OWN_DATA)
    assert train_run(run).dev is not None
    assert load_recording(run) is None


def test_the_phrases_are_exported_only_with_the_texts(classifier, tmp_path):
    assert RECORDING not in zipfile.ZipFile(io.BytesIO(export_run(classifier.run))).namelist()
    brought = import_run("a.zip", export_run(classifier.run, with_texts=True), tmp_path / "run")
    assert load_recording(brought) == load_recording(classifier.run) is not None


@pytest.mark.parametrize("change", [{"epochs": [0]}, {"layers": 3}, {"filters": [[0, 7, []]]}])
def test_a_damaged_recording_is_a_clear_error(classifier, tmp_path, change):
    run = Run.create(tmp_path / "run", classifier.info)
    run.write_json(RECORDING, json.loads((classifier.run.folder / RECORDING).read_bytes()) | change)
    with pytest.raises(UserError, match="damaged"):
        load_recording(run)
