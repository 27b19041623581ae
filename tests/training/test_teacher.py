from dataclasses import replace

import numpy as np
import pytest

import textcnn
from tests.encoders import write_tiny_bert
from tests.recipes import SMALL
from textcnn.classifier import train_dataset
from textcnn.config import configure
from textcnn.data.dataset import Dataset, Split, Unlabelled
from textcnn.messages import UserError
from textcnn.runs.records import State
from textcnn.runs.run import OWN_DATA, Run
from textcnn.training import teacher
from textcnn.training.job import new_info, train_run
from textcnn.vectors.encoder import Encoder

MEANING = {"good": 0, "superb": 0, "bad": 1, "dire": 1}
EXTRA = [f"{word} thing{'s' * number}" for number in range(40) for word in ("superb", "dire")]


def with_unlabelled(dataset, texts):
    rows = np.arange(len(texts))
    return replace(dataset, unlabelled=Unlabelled(texts, rows + 10**6, np.int32(rows * 0), rows))


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return str(write_tiny_bert(tmp_path_factory.mktemp("bert")))


@pytest.fixture
def encoded(monkeypatch):
    """An encoder that knows two synonyms. The list has every text that it was given."""
    seen = []

    def run(self, texts):
        seen.extend(texts)
        meanings = [[MEANING.get(word) for word in text.split()] for text in texts]
        return np.float16([[0 in each, 1 in each] for each in meanings])

    monkeypatch.setattr(Encoder, "_run", run)
    return seen


@pytest.mark.parametrize("multi_label", [False, True])
def test_the_run_learns_words_that_no_labelled_text_has(
    reviews, bert, encoded, tmp_path, multi_label, idle_home
):
    labels = [reviews.labels(row) for row in range(len(reviews))]
    dataset = Dataset.from_texts("", reviews.texts, labels) if multi_label else reviews
    held_out = [dataset.texts[row] for row in np.flatnonzero(dataset.split != Split.TRAIN)]
    dataset = with_unlabelled(dataset, [*EXTRA, *EXTRA, *(text.upper() for text in held_out)])
    settings, heard = SMALL | {"teacher": bert, "patience": 0}, []
    run = train_dataset(dataset, tmp_path / "a", "default", settings, heard.append)

    assert 0 < heard[0].done < heard[0].total == len(encoded)

    assert run.status.teacher["texts"] == len(EXTRA)
    assert not set(held_out) & {text.lower() for text in encoded}
    assert not [path for path in run.folder.rglob("*") if path.name.startswith("encodings")]
    assert b"superb" not in (run.folder / "recording.json").read_bytes()
    answers = textcnn.load(run.folder).predict(["superb", "dire"])
    assert [each.labels for each in answers] == [["positive"], ["negative"]]

    encoded.clear()
    train_dataset(dataset, tmp_path / "b", "default", SMALL | {"teacher": bert, "epochs": 1})
    assert not encoded


def test_texts_come_from_the_unlabelled_file_too(reviews, bert, tmp_path):
    (tmp_path / "more.txt").write_text(f"one\n\ntwo\n{reviews.texts[0]}\nOne\n", encoding="utf-8")
    config = configure(teacher=bert, unlabelled=str(tmp_path / "more.txt"))
    taught = teacher.teach(with_unlabelled(reviews, ["three"]), config, "cpu")
    assert taught.texts == ["three", "one", "two"]
    np.testing.assert_allclose(taught.probabilities.sum(1), 1, atol=1e-5)


def test_a_teacher_with_nothing_to_label_is_a_clear_error(reviews, bert, tmp_path):
    with pytest.raises(UserError, match="has none that are new"):
        train_dataset(reviews, tmp_path, "default", SMALL | {"teacher": bert})


@pytest.mark.parametrize("slow", ["teacher", "word2vec"])
def test_stop_before_the_first_step_keeps_no_model(reviews, bert, tmp_path, slow):
    config = configure(**SMALL, **{"teacher": bert} if slow == "teacher" else {"vectors": "corpus"})
    run = Run.create(tmp_path / "run", new_info(reviews, config, ""))
    reviews.save(run.folder / OWN_DATA)
    status = train_run(run, None, lambda: True, dataset=with_unlabelled(reviews, EXTRA))
    assert (status.state, status.epochs, run.has_model) == (State.STOPPED, 0, False)


@pytest.mark.parametrize(
    ("unit", "tokens"), [("auto", list("非常好吃")), ("words", ["非常", "好吃"])]
)
def test_few_chinese_texts_are_cut_into_characters(unit, tokens, tmp_path):
    texts = [f"{word}{number}" for number in range(20) for word in ("非常好吃", "非常难吃")]
    dataset = Dataset.from_texts("", texts, ["好评", "差评"] * 20)
    train_dataset(dataset, tmp_path, "default", SMALL | {"unit": unit, "epochs": 1})
    assert textcnn.load(tmp_path).explain("非常好吃").tokens == tokens
