import json

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from textcnn.messages import UserError
from textcnn.vectors import embeddings


def test_a_word_is_its_centred_pieces_over_root_n_scaled(make_model, load, tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "_ROWS_PER_BLOCK", 3)
    piece = make_model(tmp_path / "model")
    given = load(tmp_path / "model", ["playing", "😡", "good"])
    unscaled = np.array([(piece["play"] + piece["##ing"]) / 2**0.5, piece["good"]])
    scale = 0.3 / unscaled.std()
    assert given.found.tolist() == [True, False, True]
    assert given.vectors[given.found] == pytest.approx(unscaled * scale, abs=1e-5)
    assert given.spare.words == ["play", "film", "好", "吃"]
    assert given.spare.vectors[1] == pytest.approx(piece["film"] * scale, abs=1e-3)


def test_a_bare_space_piece_is_left_out(make_model, load, tmp_path):
    piece = make_model(tmp_path / "model", "unigram")
    given = load(tmp_path / "model", ["好吃", "good", "😡"])
    unscaled = np.array([(piece["好"] + piece["吃"]) / 2**0.5, piece["▁good"]])
    assert given.found.tolist() == [True, True, False]
    assert given.vectors[:2] == pytest.approx(unscaled * 0.3 / unscaled.std(), abs=1e-5)
    assert given.spare.words == ["play", "film", "好", "吃", "手机"]


def test_a_split_model_in_bfloat16(make_model, load, tmp_path):
    import torch
    from safetensors.torch import save_file

    make_model(folder := tmp_path / "model")
    expected = load(folder, ["good", "film"]).vectors
    table = load_file(folder / "model.safetensors")["bert.embeddings.word_embeddings.weight"]
    save_file(
        {"model.embed_tokens.weight": torch.tensor(table).bfloat16()}, folder / "2.safetensors"
    )
    index = {"lm_head.weight": "1.safetensors", "model.embed_tokens.weight": "2.safetensors"}
    (folder / embeddings.INDEX).write_text(json.dumps({"weight_map": index}), encoding="utf-8")
    (folder / "model.safetensors").write_bytes(b"")
    assert load(folder, ["good", "film"]).vectors == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "tokenizer.json").unlink(),
        lambda folder: (folder / "model.safetensors").unlink(),
        lambda folder: (folder / "model.safetensors").write_bytes(b"version https"),
        lambda folder: save_file({"other": np.ones((9, 2))}, folder / "model.safetensors"),
        lambda folder: save_file({"wte.weight": np.ones((2, 2))}, folder / "model.safetensors"),
    ],
)
def test_a_damaged_folder_is_refused(damage, make_model, load, tmp_path):
    make_model(tmp_path / "model")
    damage(tmp_path / "model")
    with pytest.raises(UserError, match="No input embeddings can be read from"):
        load(tmp_path / "model", ["good"])


def test_a_model_that_knows_no_word_is_refused(make_model, load, tmp_path):
    make_model(tmp_path / "model")
    with pytest.raises(UserError, match="a vector for none of the words"):
        load(tmp_path / "model", ["привет"])
