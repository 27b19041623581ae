import random
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from textcnn.analysis import baselines
from textcnn.config import RunConfig
from textcnn.data.dataset import Dataset, Split
from textcnn.data.samples import load_sample
from textcnn.text.corpus import Corpus
from textcnn.text.tokenizer import cut_dataset


def fitted(dataset):
    return baselines.linear_baseline(dataset, cut_dataset(dataset, RunConfig(), None))


def truth(dataset):
    return dataset.targets[dataset.rows(Split.TEST)]


def test_it_decides_as_scikit_learn_does_from_strings():
    dataset = load_sample("opinions-en")
    corpus = cut_dataset(dataset, RunConfig(), None)
    linear = baselines.linear_baseline(dataset, corpus)

    def texts(split):
        return [" ".join(corpus.tokens(row)) for row in dataset.rows(split)]

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\S+")
    matrix = words.fit_transform(texts(Split.TRAIN))
    machine = LinearSVC(C=linear.cost).fit(matrix, dataset.targets[dataset.rows(Split.TRAIN)])
    expected = machine.predict(words.transform(texts(Split.TEST)))
    assert (linear.decisions["test"] == expected).mean() > 0.99


def test_the_test_labels_change_nothing(reviews):
    flipped = np.where(reviews.split == Split.TEST, 1 - reviews.targets, reviews.targets)
    honest, misled = fitted(reviews), fitted(replace(reviews, targets=flipped))
    assert (honest.decisions["test"] == truth(reviews)).all()
    assert (misled.decisions["test"] == honest.decisions["test"]).all()


def test_chinese_words_that_training_never_saw_are_read_by_their_characters():
    words = [f"{'好坏'[number % 2]}{chr(0x4E00 + number)}" for number in range(200)]
    dataset = Dataset.from_texts("", words, ["good", "bad"] * 100)
    linear = baselines.linear_baseline(dataset, Corpus.from_tokens([word] for word in words))
    assert (linear.decisions["test"] == truth(dataset)).all()


def test_several_labels_per_text():
    chance = random.Random(0)
    labels = [chance.sample(["red", "green", "blue"], chance.randint(1, 2)) for _ in range(300)]
    texts = [" ".join([*each, f"w{number}"]) for number, each in enumerate(labels)]
    dataset = Dataset.from_texts("", texts, labels)
    assert (fitted(dataset).decisions["test"] == truth(dataset)).all()


def test_large_data_is_sampled(reviews, monkeypatch):
    monkeypatch.setattr(baselines, "MOST_TOKENS", 800)
    linear = fitted(reviews)
    assert 80 < linear.train_rows < 120  # a text has eight words on average
    assert (linear.decisions["test"] == truth(reviews)).mean() > 0.9


def test_a_runs_baseline_is_made_once(classifier, monkeypatch):
    first = baselines.baseline_of(classifier.run)
    monkeypatch.setattr(baselines, "linear_baseline", lambda *_: pytest.fail("made again"))
    again = baselines.baseline_of(classifier.run)
    assert (again.cost, again.train_rows) == (first.cost, 320)
    assert (again.decisions["dev"] == first.decisions["dev"]).all()
