import random
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

from tests.encoders import write_tiny_bert
from tests.planted import SMALL, word_order
from textcnn.analysis import rivals
from textcnn.analysis.rivals import RIVALS, neural
from textcnn.analysis.rivals.bilstm import BiLSTM
from textcnn.config import configure
from textcnn.data.dataset import Dataset, Split
from textcnn.messages import UserError
from textcnn.runs.run import Run
from textcnn.text.corpus import Corpus
from textcnn.text.tokenizer import Tokenizer, cut_dataset
from textcnn.vectors import catalogue, encoder, hub
from textcnn.workspace.rivals import train_apart
from textcnn.workspace.workspace import Workspace


@pytest.fixture(scope="module")
def tiny_bert(tmp_path_factory):
    return write_tiny_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(autouse=True)
def small(monkeypatch, tiny_bert):
    monkeypatch.setattr(encoder, "find", lambda name: tiny_bert)
    monkeypatch.setattr(rivals, "texts_a_second", lambda classify: classify())
    monkeypatch.setattr(neural, "FEWEST_STEPS", 0)


def trained(name, dataset, corpus=None, **settings):
    config = configure(**SMALL | settings)
    return rivals.train_rival(name, dataset, corpus or cut_dataset(dataset, config, None), config)


def accuracy(outcome, dataset):
    return (outcome.decisions["test"] == dataset.targets[dataset.rows(Split.TEST)]).mean()


@pytest.fixture
def run(classifier, tmp_path):
    return Run(shutil.copytree(classifier.run.folder, tmp_path / "run"))


@pytest.mark.parametrize("name", RIVALS)
def test_each_learns_and_the_test_labels_change_nothing(name, reviews):
    flipped = np.where(reviews.split == Split.TEST, 1 - reviews.targets, reviews.targets)
    honest, misled = trained(name, reviews), trained(name, replace(reviews, targets=flipped))
    assert accuracy(honest, reviews) > 0.9
    assert (misled.decisions["test"] == honest.decisions["test"]).all()


@pytest.mark.parametrize("name", RIVALS)
def test_each_gives_several_labels_per_text_and_reads_a_text_with_no_words(name):
    chance = random.Random(0)
    labels = [chance.sample(["good", "bad", "film"], chance.randint(1, 2)) for _ in range(200)]
    texts = [" ".join([*each, f"w{number}"]) for number, each in enumerate(labels)]
    dataset = Dataset.from_texts("", ["the", *texts], [[], *labels])
    outcome = trained(name, dataset, stop_words=True)
    assert outcome.decisions["test"].dtype == bool
    assert accuracy(outcome, dataset) > 0.9


def test_the_bilstm_sees_the_order_of_words_and_their_average_does_not():
    dataset = word_order()
    assert accuracy(trained("averaged", dataset), dataset) < 0.65
    assert accuracy(trained("bilstm", dataset, dim=32), dataset) > 0.8


def test_a_long_neighbour_does_not_change_the_bilstms_answer():
    network, short = BiLSTM(torch.randn(5, 4), 2).eval(), torch.tensor([1, 2])
    assert torch.allclose(network([short])[0], network([short, torch.arange(5)])[0], atol=1e-6)


@pytest.mark.parametrize("stems", [("好", "坏"), ("wonder", "horri")])
def test_the_baseline_reads_words_that_training_never_saw_by_their_characters(stems):
    endings = [chr(0x4E00 + n) if stems[0] == "好" else f"x{n}" for n in range(200)]
    words = [stems[number % 2] + ending for number, ending in enumerate(endings)]
    dataset = Dataset.from_texts("", words, ["good", "bad"] * 100)
    assert accuracy(trained("tfidf", dataset, Corpus.from_tokens(zip(words))), dataset) == 1


def test_a_word_that_training_never_saw_keeps_its_given_vector(tmp_path):
    words = [f"w{number}" for number in range(200)]
    lines = (f"{word} {(-1) ** number} 0.5\n" for number, word in enumerate(words))
    (tmp_path / "given.txt").write_text("".join(lines))
    dataset = Dataset.from_texts("", words, ["good", "bad"] * 100)
    outcome = trained("averaged", dataset, vectors=str(tmp_path / "given.txt"))
    assert accuracy(outcome, dataset) == 1
    assert outcome.cost.size == 4 * (160 * 2 + 2 * 2 + 2)


def test_missing_vectors_are_not_downloaded(reviews, monkeypatch):
    monkeypatch.setattr(catalogue, "find", lambda name: None)
    monkeypatch.setattr(hub, "download", lambda *_: pytest.fail("downloaded"))
    with pytest.raises(UserError, match="all-MiniLM-L6-v2, are not here"):
        trained("averaged", reviews, vectors="all-MiniLM-L6-v2")


def test_large_data_is_sampled(reviews, monkeypatch):
    monkeypatch.setitem(RIVALS, "tfidf", RIVALS["tfidf"]._replace(most_tokens=800))
    outcome = trained("tfidf", reviews)
    assert 80 < outcome.cost.train_rows < 120  # a text has eight words on average
    assert accuracy(outcome, reviews) > 0.9


def test_an_outcome_is_made_once_and_a_baseline_without_characters_is_not_used(run, monkeypatch):
    old = (
        run.dataset_folder / "baselines" / f"linear-1-{Tokenizer(run.info.config).key}.safetensors"
    )
    old.parent.mkdir(exist_ok=True)
    save_file({"dev": np.zeros(40), "test": np.zeros(40), "facts": np.ones(2)}, old)
    first = rivals.outcome_of("tfidf", run)
    monkeypatch.setattr(rivals, "train_rival", lambda *_: pytest.fail("made again"))
    again = rivals.outcome_of("tfidf", run)
    assert (again.cost, again.cost.train_rows) == (first.cost, 320)
    assert accuracy(again, run.dataset()) == 1


def test_a_data_set_that_is_deleted_meanwhile_does_not_come_back(run):
    folder = run.dataset_folder
    rivals.outcome_of("tfidf", run, lambda done: shutil.rmtree(folder))
    assert not folder.exists()


def test_a_process_of_its_own_can_be_stopped_and_passes_on_its_error(run, tmp_path):
    def stop(done):
        raise KeyboardInterrupt

    workspace = Workspace(tmp_path, tmp_path)
    with pytest.raises(KeyboardInterrupt):
        train_apart(workspace, "bilstm", [run], stop)
    assert rivals.stored_outcome("bilstm", run) is None
    shutil.rmtree(run.dataset_folder)
    with pytest.raises(UserError, match="are not here"):
        train_apart(workspace, "bilstm", [run])
