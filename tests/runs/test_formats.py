"""Runs and data sets stored in every format so far must load, and predict as they did."""

import json
import shutil
from pathlib import Path

import pytest

import textcnn
from tests.fixtures import make_data
from tests.fixtures.make import answers
from tests.homes import submit
from textcnn import paths
from textcnn.analysis.corrections import corrected
from textcnn.data import dataset
from textcnn.data.options import Upload
from textcnn.data.reading import read_dataset
from textcnn.data.sheets import sheet
from textcnn.messages import UserError
from textcnn.runs import run as runs
from textcnn.runs.recording import load_recording
from textcnn.runs.records import State
from textcnn.runs.weights import load_start_vectors
from textcnn.workspace.corrections import fixing
from textcnn.workspace.workspace import Workspace

FIXTURES = Path(__file__).parents[1] / "fixtures"
STORED = [
    f"format-{version}/{name}"
    for version in range(1, runs.FORMAT + 1)
    for name in ("english", "chinese")
]


@pytest.fixture(params=STORED)
def stored(request, tmp_path):
    """A copy of the run, and what it said when it was stored."""
    expected = json.loads((FIXTURES / f"{request.param}.json").read_bytes())
    return runs.Run(shutil.copytree(FIXTURES / request.param, tmp_path / "模型 é")), expected


def test_it_predicts_the_same_and_has_the_same_rows(stored):
    run, expected = stored
    found = answers(run.folder, [each["text"] for each in expected["predictions"]])
    for now, then in zip(found.pop("predictions"), expected.pop("predictions"), strict=True):
        assert now["labels"] == then["labels"]
        assert now["probabilities"] == pytest.approx(then["probabilities"], abs=1e-5)
    assert found == expected


def test_every_file_of_it_opens(stored):
    run, _ = stored
    assert run.status.state is State.FINISHED
    assert len(run.events()[1]) == run.status.epochs == load_recording(run).epochs[-1]
    assert len(run.decisions()["test"]) == run.status.test.rows
    model = textcnn.load(run.folder).model
    assert load_start_vectors(run).shape == model.vectors.shape
    assert (model.lexicon.spare is None) == model.multi_label


def test_settings_that_format_1_lacks_have_the_values_that_it_trained_with(tmp_path):
    folder = shutil.copytree(FIXTURES / "format-1" / "english", tmp_path / "run")
    config = runs.Run(folder).info.config
    assert (config.fine_tuning, config.unknown_scale, config.prior_start) == (1, 0, False)
    assert not config.spelling_start


def test_a_newer_format_is_refused(stored):
    run, _ = stored
    for path in (run.folder / "data" / "dataset.json", run.folder / "run.json"):
        path.write_text('{"format": 99, "all else": "has changed"}', encoding="utf-8")
    with pytest.raises(UserError, match=r"format 99.*Upgrade"):
        textcnn.load(run.folder)
    assert "Upgrade" in str(run.status.error)
    with pytest.raises(UserError, match="newer TextCNN Lab"):
        dataset.Dataset.load(run.folder / "data")


def test_a_damaged_cache_of_tokens_is_made_again(stored):
    run, _ = stored
    tokens = run.corpus(run.dataset()).tokens(0)
    [cache] = run.dataset_folder.glob("tokens-*.npz")
    for damaged in (cache.read_bytes()[:100], b""):
        cache.write_bytes(damaged)
        assert run.corpus(run.dataset()).tokens(0) == tokens


def test_the_formats_are_published(classifier):
    published = (paths.ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
    folder = classifier.run.folder
    names = [path.name for path in folder.glob("*.*")]
    for file in ("run.json", "status.json", "data/dataset.json"):
        names += json.loads((folder / file).read_bytes())
    assert [name for name in names if f"`{name}`" not in published] == []


@pytest.fixture(params=range(1, dataset.FORMAT + 1))
def old_home(request, tmp_path):
    home = shutil.copytree(FIXTURES / f"data-format-{request.param}", tmp_path / "home")
    return Workspace(home, home), request.param


def test_a_stored_data_set_opens_whole_with_its_corrections(old_home):
    workspace, version = old_home
    [dataset_id] = workspace.dataset_ids()
    date = workspace.dataset_date(dataset_id)
    workspace.rename_dataset(dataset_id, "商店")
    stored = workspace.dataset(dataset_id)
    assert (stored.name, workspace.dataset_date(dataset_id)) == ("商店", date)
    assert dataset_id.startswith(stored.fingerprint)
    assert workspace.add_dataset(stored) == dataset_id
    fixed = corrected(stored, fixing.stored_corrections(workspace, stored))
    wanted = [row.replace("unsure", "一般").split(",") for row in make_data.ROWS]
    wanted[:2] = [[wanted[0][0], "disliked", wanted[0][2]]]
    wanted += [[make_data.UNLABELLED, "liked", "bus@example.com"]] * (version > 1)
    assert [list(row.values()) for row in sheet(fixed).to_pylist()] == wanted


def test_the_same_texts_without_their_other_columns_are_another_data_set(old_home):
    workspace, _version = old_home
    [old] = workspace.dataset_ids()
    lines = ["text,label", *(row.rpartition(",")[0] for row in make_data.ROWS)]
    new = workspace.add_dataset(read_dataset(Upload("shop.csv", "\n".join(lines).encode())))
    assert workspace.dataset(new).columns.column_names == ["text", "label"]
    assert workspace.dataset(new).fingerprint == workspace.dataset(old).fingerprint


def test_a_run_of_an_activation_that_this_copy_lacks_is_listed_with_the_reason(idle_home, reviews):
    run = submit(workspace := Workspace.default(), reviews)
    stored = json.loads((run.folder / runs.INFO).read_bytes())
    stored["config"]["activation"] = "swish"
    run.write_json(runs.INFO, stored)
    assert workspace.runs() == [run]
    assert "activation" in str(run.status.error)
