import json
import shutil

import pytest

from tests.recipes import SMALL
from textcnn.classifier import train_dataset
from textcnn.data.dataset import Dataset
from textcnn.runs.archive import export_run

# The last label is wrong, so a model that has learnt the task gets 9 of 10.
ROWS = [
    *(f"w{c}a really good,positive" for c in "bcdfg"),
    *(f"w{c}e quite bad,negative" for c in "bcdf"),
]
HIDDEN = "\n".join(["text,label", *ROWS, "wka really good,negative"])


@pytest.fixture
def hidden(tmp_path):
    (path := tmp_path / "hidden.csv").write_text(HIDDEN)
    return path


def test_folders_and_zips_are_scored_in_order_past_bad_ones(textcnn, classifier, hidden, tmp_path):
    good, broken, forged = tmp_path / "ada.zip", tmp_path / "bob.zip", tmp_path / "cy"
    good.write_bytes(export_run(classifier.run))
    broken.write_bytes(good.read_bytes()[:500])
    shutil.copytree(classifier.run.folder, forged)
    (forged / "words.json").write_text(json.dumps({"words": [1, 2], "spare": []}))
    runs = [broken, good, forged, tmp_path / "absent.zip", classifier.run.folder]
    before = {path: path.read_bytes() for path in classifier.run.folder.rglob("*.json")}

    rows = textcnn("evaluate", *runs, "--file", hidden, "--json").json
    assert [row["run"] for row in rows] == list(map(str, runs))
    assert [(row["rows"], row["accuracy"]) for row in rows] == [
        (0, None), (10, 0.9), (0, None), (0, None), (10, 0.9),
    ]  # fmt: skip
    assert rows[1]["macro_f1"] == pytest.approx((10 / 11 + 8 / 9) / 2)
    assert rows[1]["accuracy_interval"] == pytest.approx([0.596, 0.982], abs=1e-3)
    assert "not a zip" in rows[0]["error"]
    assert "words.json is damaged" in rows[2]["error"]
    assert before == {path: path.read_bytes() for path in before}

    table = textcnn("evaluate", *runs, "--file", hidden)
    assert "90.0% (59.6% to 98.2%)" in table.out
    assert table.out.count("Not scored") == 3
    assert '"label"' in table.err
    assert textcnn("evaluate", broken, "--file", hidden).code == 1


def test_labels_that_a_run_never_learnt_are_named(textcnn, classifier, hidden):
    hidden.write_text(HIDDEN.replace("negative", "neg"))
    [row] = textcnn("evaluate", classifier.run.folder, "--file", hidden, "--json").json
    assert row["accuracy"] == 0.5
    assert '"neg"' in row["note"]


def test_a_model_of_one_label_is_not_scored_on_several(textcnn, classifier, reviews, tmp_path):
    tags = [["good", "nice"] if "good" in text else ["bad"] for text in reviews.texts]
    dataset = Dataset.from_texts("tags", reviews.texts, tags)
    several = train_dataset(dataset, tmp_path / "several", "default", SMALL)
    lines = (json.dumps({"text": reviews.texts[at], "labels": tags[at]}) for at in range(20))
    (path := tmp_path / "hidden.jsonl").write_text("\n".join(lines))
    runs = classifier.run.folder, several.folder
    first, second = textcnn("evaluate", *runs, "--file", path, "--json").json
    assert "one label" in first["error"]
    assert (second["rows"], second["accuracy"]) == (20, 1)


def test_no_single_run_chooses_the_columns_for_all(textcnn, classifier, tmp_path):
    path = tmp_path / "hidden.csv"
    path.write_text("\n".join(["hint,text,label", *(f"quite bad,{row}" for row in ROWS)]))
    other = shutil.copytree(classifier.run.folder, tmp_path / "other")
    info = json.loads((other / "run.json").read_bytes())
    (other / "run.json").write_text(json.dumps(info | {"text_columns": ["hint"]}))

    def accuracies(*runs):
        return [
            row["accuracy"] for row in textcnn("evaluate", *runs, "--file", path, "--json").json
        ]

    assert accuracies(other) == [4 / 9]
    assert accuracies(other, classifier.run.folder) == [1, 1]
