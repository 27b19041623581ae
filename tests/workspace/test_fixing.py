"""The worker's part is played in this process."""

from dataclasses import replace
from math import comb

import numpy as np
import pytest

from textcnn.classifier import Classifier
from textcnn.config import configure
from textcnn.data.dataset import Dataset, Split
from textcnn.messages import UserError
from textcnn.training.job import train_run
from textcnn.workspace import queue
from textcnn.workspace.corrections import fixing, label_check
from textcnn.workspace.workspace import Workspace

SMALL = configure(dim=16, filters=8, epochs=8, learning_rate=0.01, device="cpu")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(queue, "ensure_worker", lambda home: None)
    return Workspace(tmp_path, tmp_path)


def work(workspace):
    for run in queue.waiting(workspace.home):
        with run.lock():
            train_run(run)


def trained(workspace, dataset):
    run = workspace.submit(workspace.add_dataset(dataset), SMALL)
    work(workspace)
    return run


@pytest.mark.parametrize("multi_label", [False, True])
def test_planted_wrong_labels_are_found_and_nothing_is_left_over(workspace, reviews, multi_label):
    planted = [*reviews.rows(Split.TRAIN)[[3, 100, 250]], reviews.rows(Split.DEV)[7]]
    targets = reviews.targets.copy()
    targets[[*planted, reviews.rows(Split.TEST)[0]]] ^= 1
    dataset = replace(reviews, targets=np.eye(2, dtype=bool)[targets] if multi_label else targets)
    run = trained(workspace, dataset)

    label_check.start(workspace, run, dataset)
    label_check.start(workspace, run, dataset)
    folds = label_check.fold_runs(workspace, run)
    assert len(folds) == label_check.FOLDS
    assert workspace.listed_datasets() == {dataset.fingerprint: (dataset.name, len(dataset))}
    test_texts = {dataset.texts[row] for row in dataset.rows(Split.TEST)}
    assert test_texts.isdisjoint(folds[0].dataset().texts)
    label_check.collect(workspace)
    assert not label_check.is_checked(run)

    work(workspace)
    label_check.collect(workspace)
    found = label_check.answers(run, dataset)
    assert set(label_check.checked_rows(dataset)[found.order[:4]]) == set(planted)
    assert (workspace.runs(), workspace.dataset_ids()) == ([run], [dataset.fingerprint])


def test_a_check_that_is_stopped_cancelled_or_orphaned_is_cleared_away(workspace, reviews):
    run = workspace.submit(workspace.add_dataset(reviews), SMALL)
    label_check.start(workspace, run, reviews)
    for each in (folds := label_check.fold_runs(workspace, run)):
        assert label_check.failure(folds) is None
        workspace.stop(each)
    assert "interrupted" in str(label_check.failure(folds))
    label_check.cancel(workspace, run)
    assert workspace.runs() == [run]

    label_check.start(workspace, run, reviews)
    workspace.delete(run)
    workspace.delete_dataset(reviews.id)
    assert workspace.runs() == workspace.dataset_ids() == []


def test_too_few_texts_are_refused_before_anything_is_queued(workspace):
    dataset = Dataset.from_texts("tiny", list("abcdef"), "xyxyxy")
    run = workspace.submit(workspace.add_dataset(dataset), SMALL)
    with pytest.raises(UserError, match="too few different texts"):
        label_check.start(workspace, run, dataset)
    assert workspace.runs() == [run]


def test_retraining_keeps_settings_and_split_and_scores_both_runs_alike(workspace, reviews):
    # Half of the good reviews are called by a second name, which no model can tell apart.
    targets = np.where(np.arange(400) % 4 == 0, 2, reviews.targets)
    dataset = replace(reviews, classes=("negative", "positive", "pos"), targets=targets)
    run = trained(workspace, dataset)
    assert run.status.test.accuracy < 0.9
    wrong = int(next(row for row in dataset.rows(Split.DEV) if targets[row] == 0))

    fixing.correct(workspace, dataset, lambda now: now.rename(dataset, ["pos"], "positive"))
    fixing.correct(workspace, dataset, lambda now: now.relabel(dataset, wrong, [1]))
    (run.dataset_folder / "encodings-1.npz").write_bytes(b"slow to make")
    child = fixing.retrain(workspace, run, dataset)
    assert (child.dataset_folder / "encodings-1.npz").read_bytes() == b"slow to make"
    assert fixing.retrain(workspace, run, dataset) == child
    work(workspace)

    assert (child.info.config, child.info.parent) == (run.info.config, run.id)
    np.testing.assert_array_equal(child.dataset().split, dataset.split)
    np.testing.assert_array_equal(run.dataset().targets, targets)
    assert fixing.retrained_pair(workspace, run) == (run, child)
    assert fixing.retrained_pair(workspace, child) == (run, child)
    dev, test = fixing.before_and_after(Classifier(run), Classifier(child))
    assert (dev.after, test.after) == (child.status.dev, child.status.test)
    assert (dev.before.accuracy, test.before.accuracy) == (39 / 40, 1)
    assert fixing.applied_corrections(child) == fixing.stored_corrections(workspace, dataset)


@pytest.mark.parametrize(
    ("gained", "lost"), [(0, 0), (23, 22), (4, 0), (5, 0), (6, 0), (30, 16), (2, 12)]
)
def test_a_difference_is_beyond_chance_when_mcnemars_test_says_so(gained, lost):
    result = fixing.BeforeAfter(Split.TEST, None, None, gained, lost)
    as_uneven = 2 * sum(comb(gained + lost, few) for few in range(min(gained, lost) + 1))
    assert result.beyond_chance == (as_uneven / 2 ** (gained + lost) < 0.05)
