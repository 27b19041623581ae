import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from textcnn.data.checks import check
from textcnn.data.dataset import Dataset, stored_summary
from textcnn.data.draft import Draft
from textcnn.data.reading import ReadOptions, Upload, assemble, read_dataset
from textcnn.data.samples import SAMPLES, load_sample
from textcnn.messages import UserError

INPUTS = Path(__file__).parent / "inputs"


@pytest.mark.parametrize("name", ["labels-like-values.csv", "several-labels.csv"])
def test_a_saved_data_set_comes_back_whole(name, tmp_path):
    dataset = read_dataset([INPUTS / name])
    dataset.save(tmp_path / "set")
    loaded = Dataset.load(tmp_path / "set")
    for was, now in (dataset, loaded), (dataset.unlabelled, loaded.unlabelled):
        for field in was.__dataclass_fields__.keys() - {"unlabelled"}:
            before, after = getattr(was, field), getattr(now, field)
            is_array = isinstance(before, np.ndarray)
            assert np.array_equal(before, after) if is_array else before == after
    assert loaded.id == dataset.id
    assert stored_summary(tmp_path / "set") == (dataset.name, len(dataset))


def test_a_damaged_or_newer_folder_is_named(reviews, tmp_path):
    reviews.save(tmp_path)
    (tmp_path / "rows.parquet").write_bytes(b"PAR1")
    with pytest.raises(UserError, match="damaged"):
        Dataset.load(tmp_path)
    (tmp_path / "dataset.json").write_text(json.dumps({"format": 99}), encoding="utf-8")
    with pytest.raises(UserError, match="newer"):
        Dataset.load(tmp_path)


def test_taken_rows_keep_their_id_line_and_columns():
    part = read_dataset([INPUTS / "title-rows.csv"]).take([3, 1])
    assert part.ids.tolist() == [3, 1]
    assert part.origin(0) == ("title-rows.csv", 7)
    assert part.columns["id"].to_pylist() == ["4", "2"]


def test_the_fingerprint_follows_content_and_split_but_not_the_name(reviews):
    changes = [
        {"texts": reviews.texts[::-1]},
        {"targets": 1 - reviews.targets},
        {"split": reviews.split[::-1]},
        {"classes": ("a", "b")},
    ]
    assert all(replace(reviews, **each).fingerprint != reviews.fingerprint for each in changes)
    assert replace(reviews, name="other").fingerprint == reviews.fingerprint


@pytest.mark.parametrize(("name", "classes"), list(zip(SAMPLES, (2, 2, 4), strict=True)))
def test_a_sample_is_the_same_as_its_file_uploaded(name, classes):
    sample = load_sample(name)
    assert len(sample.classes) == classes
    assert sample.fingerprint == read_dataset([SAMPLES[name].path]).fingerprint


def test_checks_give_their_rows(reviews):
    texts = ["Twice", "both", "twice ", "Both", "alone", *(f"text {n}" for n in range(40))]
    dataset = Dataset.from_texts("set", texts, [*"aaabc", *"ab" * 20])
    split = np.zeros(45, np.int8)
    split[[2, 4]] = 2
    assert {each.kind: each.rows.tolist() for each in check(replace(dataset, split=split))} == {
        "conflicts": [1, 3],
        "duplicates": [0, 2, 1, 3],
        "leaks": [0, 2],
        "unseen": [4],
        "rare": [4],
        "imbalance": [4],
    }
    assert check(reviews) == []


def test_a_draft_keeps_its_files_and_choices_inside_its_folder(tmp_path):
    draft = Draft.new(tmp_path)
    draft = draft.with_files("train", [Upload("old.csv", b"old")])
    draft = draft.with_files("train", [Upload("../a.csv", b"text,b,c\nso good,1,x\nso bad,2,z\n")])
    replace(draft, options=ReadOptions(label=("c",))).save()
    loaded = Draft.find(tmp_path, draft.folder.name)
    assert assemble(loaded.open(), loaded.options).classes == ("x", "z")
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 2
