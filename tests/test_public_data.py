"""Accuracy on public data. The bounds leave two standard errors of a 1,066-row test split."""

import pytest

from textcnn.classifier import train_dataset
from textcnn.data import catalogue


@pytest.mark.parametrize(("mode", "least"), [("rand", 0.735), ("non-static", 0.775)])
def test_kims_recipe_reaches_his_accuracy_on_movie_reviews(public_data, tmp_path, mode, least):
    vectors = public_data / "vectors" / "en-spacy-lg.300d.bin"
    if mode != "rand" and not vectors.exists():
        pytest.skip(f"needs English word vectors at {vectors}")
    settings = {"mode": mode, "vectors": vectors, "epochs": 8}
    run = train_dataset(catalogue.load("mr"), tmp_path, "kim2014", settings)
    assert run.status.test.accuracy > least
