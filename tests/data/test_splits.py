from dataclasses import replace

import numpy as np
import pytest

from textcnn.data.dataset import Dataset, Split
from textcnn.data.splits import copy_groups, fold, hold_out, require_trainable
from textcnn.messages import UserError


def numbered(labels):
    return Dataset.from_texts("set", [f"text {n}" for n in range(len(labels))], labels)


def counts(dataset):
    return [dataset.class_counts(dataset.rows(split)).tolist() for split in Split]


def with_copies():
    texts = [form.format(n) for n in range(100) for form in ("Ab c{}", "ab\u3000C {}", "ABC{} ")]
    return Dataset.from_texts("set", texts, ["xy"[n % 2] for n in range(300)])


def test_a_tenth_of_each_class_is_held_out_twice():
    assert counts(numbered("a" * 200 + "b" * 50)) == [[160, 40], [20, 5], [20, 5]]


def test_a_rare_label_among_several_reaches_every_split():
    dataset = numbered([["a", "rare"]] * 20 + [["a"]] * 160 + [[]] * 20)
    assert counts(dataset) == [[144, 16], [18, 2], [18, 2]]


def test_copies_ignore_case_and_spacing_only():
    texts = ["So good", "so  GOOD", "so\u00a0good", "so good!", "ÉTÉ", "été", "ete"]
    assert copy_groups(texts).tolist() == [0, 0, 0, 3, 4, 4, 6]


@pytest.mark.parametrize("make", [lambda d: d, lambda d: fold(d, 5, 2)])
def test_copies_stay_on_one_side(make):
    split = make(with_copies()).split.reshape(100, 3)
    assert (split == split[:, :1]).all()
    assert set(split.ravel()) == set(Split)


def test_a_text_with_very_many_copies_stays_in_training():
    texts = ["same"] * 100 + [f"text {n}" for n in range(100)]
    unsplit = replace(Dataset.from_texts("set", texts, "ab" * 100), split=np.zeros(200, np.int8))
    for seed in range(10):
        assert (hold_out(unsplit, seed=seed).split[:100] == Split.TRAIN).all()


def test_one_row_classes_stay_in_training():
    dataset = numbered([*"cdefghijkl", *"ab" * 20])
    assert (dataset.split[:10] == Split.TRAIN).all()
    require_trainable(dataset)


def test_the_seed_alone_decides_the_split():
    dataset = numbered("ab" * 100)
    unsplit = replace(dataset, split=np.zeros(200, np.int8))
    assert (hold_out(unsplit).split == dataset.split).all()
    assert (hold_out(unsplit, seed=1).split != dataset.split).any()


def test_every_row_is_tested_in_exactly_one_fold():
    folds = [fold(numbered("a" * 100 + "b" * 25), 5, index) for index in range(5)]
    assert (sum(each.split == Split.TEST for each in folds) == 1).all()
    assert all(counts(each) == [[72, 18], [8, 2], [20, 5]] for each in folds)


def test_published_folds_may_part_copies():
    split = fold(with_copies(), 5, 0, group_copies=False).split.reshape(100, 3)
    assert (split != split[:, :1]).any()


@pytest.mark.parametrize(
    ("dataset", "words"),
    [
        (numbered("a" * 50), 'only one class, "a"'),
        (numbered("abab"), "too few rows"),
        (numbered("abcdefgh"), "too few rows"),
        (Dataset.from_texts("set", "xy" * 20, "ab" * 20), "2 different texts"),
    ],
)
def test_what_cannot_be_trained_says_why(dataset, words):
    with pytest.raises(UserError, match=words):
        require_trainable(dataset)
