import os
import random

import pytest
from hypothesis import HealthCheck, settings

from tests.recipes import SMALL
from textcnn.data.dataset import Dataset

pytest_plugins = ["tests.browser.fixtures"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA device")


@pytest.fixture(scope="session", autouse=True)
def scratch_home(tmp_path_factory):
    """No test touches the real home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEXTCNN_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def idle_home(tmp_path, monkeypatch):
    """A home folder of the test's own, with no worker: `tests.homes.work` trains its queue."""
    from textcnn.workspace import queue

    home = tmp_path / "家 é"
    home.mkdir()
    monkeypatch.setenv("TEXTCNN_HOME", str(home))
    monkeypatch.setattr(queue, "ensure_worker", lambda home: None)
    return home


@pytest.fixture(scope="session")
def public_data():
    """For tests on the catalogue's data, which is found in TEXTCNN_DATA."""
    from textcnn import paths
    from textcnn.data import catalogue

    if not all(map(catalogue.is_present, catalogue.CATALOGUE)):
        reason = "TEXTCNN_DATA does not hold the public data sets; `textcnn fetch` fills it"
        (pytest.fail if os.environ.get("TEXTCNN_REQUIRE_ALL") else pytest.skip)(reason)
    return paths.data_folder()


@pytest.fixture(scope="session")
def reviews():
    """400 texts of filler words, in which "really good" or "quite bad" gives the label away."""
    chance = random.Random(0)
    filler = [f"w{letter}{vowel}" for letter in "bcdfghjk" for vowel in "aeiou"]
    texts, labels = [], []
    for number in range(400):
        label, phrase = [("positive", "really good"), ("negative", "quite bad")][number % 2]
        words = chance.choices(filler, k=chance.randint(3, 9))
        words.insert(chance.randint(0, len(words)), phrase)
        texts.append(" ".join(words))
        labels.append(label)
    return Dataset.from_texts("reviews", texts, labels)


@pytest.fixture(scope="session")
def classifier(reviews, tmp_path_factory):
    """A small model trained on `reviews`. Shared: leave it as it is."""
    from textcnn.classifier import Classifier, train_dataset

    return Classifier(train_dataset(reviews, tmp_path_factory.mktemp("run"), "default", SMALL))
