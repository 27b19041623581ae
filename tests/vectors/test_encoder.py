import json
import shutil

import numpy as np
import pytest

from tests.encoders import write_tiny_bert
from tests.networks import DEVICES
from textcnn.messages import UserError
from textcnn.vectors import catalogue, encoder
from textcnn.vectors.encoder import Encoder

TEXTS = [f"film {number} " + "good " * (number % 7) for number in range(100)]
MINILM = "all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return write_tiny_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the network."""
    texts, run = [], Encoder._run
    monkeypatch.setattr(
        Encoder, "_run", lambda self, batch: texts.extend(batch) or run(self, batch)
    )
    return texts


@pytest.mark.parametrize("device", DEVICES)
def test_an_encoding_is_the_mean_of_the_last_layer_whatever_its_neighbours(bert, device):
    import torch
    from tokenizers import Tokenizer
    from transformers import BertModel

    ids = Tokenizer.from_file(str(bert / "tokenizer.json")).encode("really good").ids
    states = BertModel.from_pretrained(bert)(torch.tensor([ids])).last_hidden_state
    mean = states[0].mean(0).detach().numpy()
    texts = ["", "really good", "bad " * 500, "好吃\ud800", "really good"]
    rows = Encoder(str(bert), device).encode(texts)
    assert rows[1] == pytest.approx(mean / np.linalg.norm(mean), abs=1e-3)
    assert np.array_equal(rows[1], rows[4]) and np.isfinite(rows).all()
    assert Encoder(str(bert)).encode([]).shape == (0, 32)


def test_a_stopped_job_resumes_and_only_new_texts_are_encoded(bert, tmp_path, encoded):
    assert Encoder(str(bert)).encode(TEXTS, tmp_path, should_stop=lambda: bool(encoded)) is None
    reports = []
    rows = Encoder(str(bert)).encode(TEXTS, tmp_path, lambda *report: reports.append(report))
    assert sorted(encoded) == sorted(TEXTS) and reports == [(64, 100), (96, 100), (100, 100)]

    encoded.clear()
    again = Encoder(str(bert)).encode([*TEXTS[::-1], "bad"], tmp_path)
    assert encoded == ["bad"] and np.array_equal(again[:-1], rows[::-1])


def test_a_changed_model_or_a_damaged_cache_is_not_used(bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "model")
    first = Encoder(str(folder)).encode(["good"], tmp_path)
    next(tmp_path.glob("encodings-*.npz")).write_bytes(b"PK")
    assert np.array_equal(Encoder(str(folder)).encode(["good"], tmp_path), first)
    write_tiny_bert(folder, seed=1)
    assert not np.allclose(Encoder(str(folder)).encode(["good"], tmp_path), first, atol=0.1)


def test_the_cache_does_not_bring_back_a_deleted_folder(bert, tmp_path):
    Encoder(str(bert)).encode(["good"], tmp_path / "gone")
    assert not (tmp_path / "gone").exists()


def test_it_is_downloaded_only_when_asked_and_travels_in_the_data_folder(bert, web, tmp_path):
    web.publish(f"sentence-transformers/{MINILM}", lambda to: shutil.copytree(bert, to))
    with pytest.raises(UserError, match=f"textcnn fetch {MINILM}"):
        Encoder(MINILM)
    assert not encoder.is_present(MINILM) and not web.requests

    assert Encoder(str(encoder.obtain(MINILM))).key == Encoder(str(bert)).key
    catalogue.fetch(MINILM)
    shutil.rmtree(tmp_path / "cache")
    assert Encoder(MINILM).encode(["good"]).shape == (1, 32)


def test_fetch_completes_a_model_that_was_fetched_for_its_word_vectors(bert, web, data):
    web.publish(f"sentence-transformers/{MINILM}", lambda to: shutil.copytree(bert, to))
    folder = shutil.copytree(bert, data / f"sentence-transformers--{MINILM}")
    (folder / "config.json").unlink()
    assert catalogue.is_present(MINILM) and not encoder.is_present(MINILM)
    catalogue.fetch(MINILM)
    assert encoder.find(MINILM) == folder


@pytest.mark.parametrize(
    "changes",
    [
        {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}},
        {"num_hidden_layers": 2},
    ],
    ids=["code of its own", "weights missing"],
)
def test_a_model_that_cannot_run_as_it_is_is_refused(changes, bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "model")
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | changes))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(UserError, match="not a sentence encoder"):
        Encoder(str(folder)).encode(["good"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["", "nothing", "glove-twitter-100"])
def test_other_names_are_refused_without_a_download(name, web):
    for use in (Encoder, encoder.obtain):
        with pytest.raises(UserError, match="not a sentence encoder"):
            use(name)
    assert not web.requests
