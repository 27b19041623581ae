import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from textcnn.analysis.filters import switched_off
from textcnn.charts.filters.source import Source
from textcnn.charts.filters.switching import effects
from textcnn.classifier import Classifier, train_dataset
from textcnn.data.dataset import Dataset
from textcnn.messages import UserError
from textcnn.runs.records import State, Status
from textcnn.runs.run import Run
from textcnn.runs.weights import load_start_vectors
from textcnn.workspace import editing
from textcnn.workspace.editing import save_without
from textcnn.workspace.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "home", tmp_path / "home")


def positive_filters(classifier):
    return np.flatnonzero(classifier.model.filter_classes == 1).tolist()


@pytest.fixture(scope="module")
def topics(tmp_path_factory):
    """A model with several labels per text."""
    pairs = [(row % 4, row // 4 % 4) for row in range(320)]
    texts = [f"t{first} and t{second} n{row}" for row, (first, second) in enumerate(pairs)]
    labels = [sorted({f"c{first}", f"c{second}"}) for first, second in pairs]
    small = {"dim": 16, "filters": 12, "epochs": 15, "learning_rate": 0.02, "device": "cpu"}
    dataset = Dataset.from_texts("topics", texts, labels)
    return Classifier(train_dataset(dataset, tmp_path_factory.mktemp("topics"), "default", small))


@pytest.mark.parametrize("refit", [False, True])
@pytest.mark.parametrize(
    ("model", "text"), [("classifier", "really good"), ("topics", "t1 and t3")]
)
def test_the_preview_is_what_is_saved(request, workspace, model, text, refit):
    parent = request.getfixturevalue(model)
    off = positive_filters(parent)
    preview = Source(parent).preview(frozenset(off), refit)
    child = Classifier(save_without(workspace, parent, off, refit=refit))
    assert (preview.dev.before, preview.dev.after) == (parent.run.status.dev, child.run.status.dev)

    shown, [saved] = effects(parent.trace(text), preview), child.predict(text)
    rows = re.findall(r'title="(\w+)".*?class="score">([\d.]+)%', shown)
    assert len(rows) > 1
    for label, percent in rows:
        assert float(percent) == pytest.approx(100 * saved.probabilities[label], abs=0.051)
    assert f"Answer now: {', '.join(saved.labels) or '–'}<" in shown


def test_the_saved_run_is_whole_and_its_parent_untouched(workspace, classifier):
    off = positive_filters(classifier)
    run = save_without(workspace, classifier, off)
    child = Classifier(run)
    assert workspace.runs() == [run]
    assert run.status.state is State.FINISHED
    assert run.status.dev.accuracy < classifier.run.status.dev.accuracy
    assert run.info.parent == classifier.run.id
    assert f"without filters {off[0]}, {off[1]}" in str(run.info.edit)
    assert np.flatnonzero(switched_off(child.model)).tolist() == off
    assert child.dataset.fingerprint == classifier.dataset.fingerprint
    assert (load_start_vectors(run) == load_start_vectors(classifier.run)).all()
    assert not switched_off(classifier.model).any()


def test_a_refit_restores_the_score_and_earlier_edits_stay(workspace, classifier):
    off = positive_filters(classifier)
    child = Classifier(save_without(workspace, classifier, off[1:], "Edited"))
    run = save_without(workspace, child, off[:1], " Edited ", refit=True)
    layers = Classifier(run).model.layers
    assert run.info.name == "Edited (2)"
    assert "refitted" in str(run.info.edit)
    assert run.status.dev.accuracy == run.status.test.accuracy == 1
    assert not layers.output[:, off].any()
    assert torch.equal(layers.filters, classifier.model.layers.filters)


@pytest.mark.parametrize("refit", [False, True])
def test_several_labels_per_text(workspace, topics, refit):
    child = Classifier(save_without(workspace, topics, [0], refit=refit))
    assert child.run.status.dev.macro_f1 > 0.95
    assert child.predict("t1 and t3")[0].labels == ["c1", "c3"]


@pytest.mark.parametrize(
    ("off", "message"), [([], "from 0 to 23"), ([24], "from 0 to 23"), (range(24), "at least one")]
)
def test_an_impossible_edit_is_refused(workspace, classifier, off, message):
    with pytest.raises(UserError, match=message):
        save_without(workspace, classifier, off)
    assert workspace.runs() == []


def test_a_run_that_is_not_finished_is_refused(workspace, classifier, tmp_path):
    run = Run(shutil.copytree(classifier.run.folder, tmp_path / "copy"))
    run.write_status(replace(Status(), state=State.QUEUED))
    with pytest.raises(UserError, match="still training"):
        save_without(workspace, Classifier(run), [0])


def test_a_failure_leaves_no_half_run(workspace, classifier, monkeypatch):
    def full_disk(*_):
        raise OSError

    monkeypatch.setattr(editing, "score_run", full_disk)
    with pytest.raises(OSError):
        save_without(workspace, classifier, [0])
    assert list((workspace.folder / "runs").iterdir()) == []
